import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import GazeFilter
from helpers.samples import create_point

JITTER_PX = 15
POINTS = st.builds(create_point, st.floats(-3000, 3000), st.floats(-3000, 3000), st.floats(1, 3000))


def filter_fixation(gaze_filter):
    """Return the output for 3 s of jitter around (500, 500), with a σ̂ of 50 px."""
    positions_px = np.random.default_rng(0).normal(500, JITTER_PX, (90, 2))
    return [
        gaze_filter.update(create_point(x, y, 50), index / 30)
        for index, (x, y) in enumerate(positions_px)
    ]


@pytest.fixture
def settled_filter():
    gaze_filter = GazeFilter()
    filter_fixation(gaze_filter)
    return gaze_filter


def test_fixation_is_smoothed_with_unchanged_sigma():
    points = filter_fixation(GazeFilter())
    assert np.std([point.x for point in points[20:]]) < 0.6 * JITTER_PX
    assert {point.sigma for point in points} == {50}


def test_saccade_is_followed_in_one_frame(settled_filter):
    assert settled_filter.update(create_point(800, 500, 50), 3.0).x == 800


def test_blink_does_not_move_point(settled_filter):
    point = settled_filter.update(create_point(500, 1400, 2500), 3.0)
    assert point.y == pytest.approx(500, abs=25)
    assert point.sigma == 2500


@given(st.lists(st.tuples(POINTS, st.floats(-0.1, 1)), min_size=1))
def test_output_is_finite_and_sigma_never_shrinks(steps):
    gaze_filter = GazeFilter()
    t_s = 0.0
    for point, elapsed_s in steps:
        t_s += elapsed_s
        filtered = gaze_filter.update(point, t_s)
        assert filtered.sigma >= point.sigma
        assert math.isfinite(filtered.x + filtered.y + filtered.sigma)
