"""Detects from the eye crops that the camera's mirroring was switched after the calibration.

A flip swaps the two crops, so it negates their difference. A symmetric face in symmetric light
shows nothing.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from gazecore.arrays import Array
from gazecore.estimation import Observation

MIRRORED_SCORE = -0.1
_THUMBNAIL_SIZE_PX = (16, 10)
_BLACK_OFFSET = 8.0  # grey levels; keeps the logarithm of dark pixels from amplifying noise
_PIXEL_NOISE = 0.03
_MIN_SEPARATION_SIGMAS = 4.0


class MirrorDetector:
    """A linear discriminant between the calibration's frames and their mirror images."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        asymmetries = np.array([_measure_asymmetry(observation) for observation in observations])
        mean = asymmetries.mean(axis=0)
        covariance = np.cov(asymmetries, rowvar=False) + _PIXEL_NOISE**2 * np.eye(len(mean))
        weights = np.linalg.solve(covariance, mean)
        squared_separation = float(weights @ mean)
        is_separable = squared_separation > _MIN_SEPARATION_SIGMAS**2
        self._weights = weights / squared_separation if is_separable else None

    def score_observation(self, observation: Observation) -> float:
        """Return about 1 for a frame oriented as in the calibration, and about -1 if flipped."""
        if self._weights is None:
            return 1.0
        return float(_measure_asymmetry(observation) @ self._weights)


def _measure_asymmetry(observation: Observation) -> Array:
    right, left = (
        cv2.resize(crop, _THUMBNAIL_SIZE_PX, interpolation=cv2.INTER_AREA) + _BLACK_OFFSET
        for crop in observation.views.crops
    )
    log_ratio = np.log(right / left).ravel()
    return np.asarray(log_ratio - log_ratio.mean())
