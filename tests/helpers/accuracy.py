"""Error measures for profiles of the simulated user."""

import numpy as np

from helpers.samples import VALIDATION_POINTS, compute_error_px


def compute_mean_error_px(profile, observations):
    """Return the mean error on one observation for each of VALIDATION_POINTS."""
    pairs = zip(observations, VALIDATION_POINTS, strict=True)
    return np.mean([compute_error_px(profile.locate(frame), target) for frame, target in pairs])
