from itertools import islice

import numpy as np
import pytest

from gazedemo.demo import SimulatedUser, create_demo_profile
from helpers.samples import SCREEN, VALIDATION_POINTS, compute_error_px


def test_demo_profile_locates_rendered_gaze(tracker, user):
    profile = create_demo_profile(tracker, SCREEN)
    for position in VALIDATION_POINTS:
        point = profile.locate(tracker.observe(user.render_frame(position)))
        assert compute_error_px(point, position) < 80


def test_position_off_screen_is_clipped(user):
    assert np.array_equal(user.render_frame((-3, 9)), user.render_frame((0, 1)))


@pytest.mark.parametrize(("t_s", "is_blink"), [(4.5, False), (4.9, True)])
def test_user_blinks_periodically(tracker, t_s, is_blink):
    image = SimulatedUser().render_degraded_frame(t_s, np.random.default_rng(0))
    assert tracker.observe(image).eyes_closed == is_blink


def test_random_fixations_are_reproducible():
    first, second = (
        next(islice(SimulatedUser().generate_random_fixations(), 13, None)) for _ in range(2)
    )
    assert np.array_equal(first.image_bgr, second.image_bgr)
