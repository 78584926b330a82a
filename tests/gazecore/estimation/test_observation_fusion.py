import math

import numpy as np
import pytest

from gazecore.estimation import fuse_sigmas
from gazecore.sources import occlude_eye
from helpers.samples import VALIDATION_POINTS, compute_error_px


@pytest.mark.parametrize(("correlation", "expected"), [(0.0, 0.1 / math.sqrt(2)), (1.0, 0.1)])
def test_fused_sigma_depends_on_correlation(correlation, expected):
    assert fuse_sigmas(np.array([0.1, 0.1]), correlation) == pytest.approx(expected)


@pytest.mark.parametrize("position", VALIDATION_POINTS)
def test_error_is_within_radius_with_one_eye_occluded(tracker, user, profile, position):
    image = user.render_frame(position)
    occluded = occlude_eye(image, tracker.observe(image).views.eyes_px, 1)
    point = profile.locate(tracker.observe(occluded))
    assert compute_error_px(point, position) < point.radius_px()
