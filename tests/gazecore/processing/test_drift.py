import math

from hypothesis import given
from hypothesis import strategies as st

from gazecore import DriftCorrector
from gazecore.geometry import Rect
from gazecore.processing.drift import MAX_OFFSET_RAD
from helpers.samples import create_point

POINTS = st.builds(create_point, st.floats(-3000, 3000), st.floats(-3000, 3000), st.floats(1, 3000))


def test_selections_remove_most_of_constant_offset():
    corrector = DriftCorrector()
    target = Rect(400, 400, 200, 200)
    point = create_point(560, 470, 40)
    for _ in range(25):
        corrector.add_selection(corrector.apply(point), target)
    corrected = corrector.apply(point)
    assert math.dist((corrected.x, corrected.y), target.centre) < 15
    assert corrected.sigma == 40


@given(st.lists(POINTS, max_size=200))
def test_offset_is_bounded_for_any_selections(points):
    corrector = DriftCorrector()
    for point in points * 5:
        corrector.add_selection(point, Rect(0, 0, 10, 10))
        origin = corrector.apply(create_point(0, 0))
        assert math.hypot(origin.x, origin.y) <= MAX_OFFSET_RAD * origin.distance_px + 1e-6
