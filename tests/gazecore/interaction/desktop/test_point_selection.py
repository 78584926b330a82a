import pytest

from gazecore import DwellConfig
from gazecore.geometry import Rect
from gazecore.interaction.desktop.point_selection import PointSelector
from gazecore.interaction.desktop.pointing_input import PointingInput
from gazecore.interaction.desktop.position_selection import PositionSelector, SelectionOptions
from helpers.gaze_traces import FPS, add_nystagmus, expand_segments, insert_outliers
from helpers.samples import create_point

SCREEN = Rect(0, 0, 1920, 1080)
POINT = create_point(600, 300, 40)
OUTLIER = create_point(800, 300, 40)


@pytest.fixture
def selector():
    """A selector for controls that are so large that nothing is magnified."""
    return PointSelector(SCREEN, SCREEN.height, DwellConfig())


def select_positions(selector, points):
    results = [
        selector.update(PointingInput(point, index / FPS)) for index, point in enumerate(points)
    ]
    return [result.position_px for result in results if result.position_px]


def test_outliers_neither_restart_nor_shift_selection(selector):
    points = insert_outliers(expand_segments((POINT, 1.4)), OUTLIER, period=10)
    assert select_positions(selector, points) == [(600, 300)]


def test_nystagmus_selects_centre_of_oscillation(selector):
    points = [add_nystagmus(create_point(600, 300, 100), index / FPS) for index in range(2 * FPS)]
    first_position_px, *_ = select_positions(selector, points)
    assert first_position_px == pytest.approx((600, 300), abs=40)


def test_short_fixations_select_nothing(selector):
    assert select_positions(selector, expand_segments((POINT, 0.9), (OUTLIER, 0.2)) * 10) == []


def test_fixations_within_dispersion_radius_are_not_merged(selector):
    points = expand_segments(
        *((create_point(600 + 55 * index, 300, 40), 0.6) for index in range(9))
    )
    assert select_positions(selector, points) == []


def test_fixation_off_screen_selects_nothing(selector):
    assert select_positions(selector, expand_segments((create_point(-200, 300, 40), 3))) == []


def test_outlier_does_not_end_refractory_state():
    selector = PositionSelector(SelectionOptions(SCREEN, SCREEN.height, DwellConfig()))
    selector.block_fixation(POINT, 0.0)
    points = expand_segments((POINT, 0.5), (OUTLIER, 1 / FPS), (POINT, 3))
    assert select_positions(selector, points) == []
