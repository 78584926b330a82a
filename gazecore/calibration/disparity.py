"""Detects a deviating eye from the disparity between the two eyes' screen points."""

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import norm

# A Gaussian process over the gaze position. All three are angles at the eye.
_AMPLITUDE_RAD = 0.1
_LENGTH_SCALE_RAD = 0.3
_NOISE_RAD = 0.05
_RAYLEIGH_MEDIAN = 1.177  # of the length of a 2D standard normal vector
_MAX_NORMAL_SIGMAS = 2.5
# Either eye may be the one that fixates, and the fused point lies about halfway between them.
_EXCESS_SIGMA_GAIN = 0.5


class DisparityModel:
    """The disparity that the network gives this person at each position while the eyes agree.

    Arrays have one row for each frame. Positions and disparities are (x, y) angles at the eye.
    """

    def __init__(self, targets_rad: Array, disparities_rad: Array, eye_sigma: Array) -> None:
        self._targets_rad, indices = np.unique(targets_rad, axis=0, return_inverse=True)
        medians_rad = np.array(
            [np.median(disparities_rad[indices == index], axis=0) for index in np.unique(indices)]
        )
        noise = _NOISE_RAD**2 * np.eye(len(medians_rad))
        precision = np.linalg.inv(self._compute_kernel(self._targets_rad) + noise)
        self._weights = precision @ medians_rad
        held_out_rad = medians_rad - self._weights / precision.diagonal()[:, None]
        ratios = norm(disparities_rad - held_out_rad[indices]) / _compute_noise_level(eye_sigma)
        self._scale = float(np.median(ratios)) / _RAYLEIGH_MEDIAN

    def compute_variance(
        self, points_rad: Array, disparities_rad: Array, eye_sigma: Array
    ) -> Array:
        """Return the angular variance that covers a deviating eye: 0 for a normal disparity."""
        residuals_rad = norm(disparities_rad - self._compute_kernel(points_rad) @ self._weights)
        limits_rad = _MAX_NORMAL_SIGMAS * self._scale * _compute_noise_level(eye_sigma)
        variance = _EXCESS_SIGMA_GAIN**2 * (residuals_rad**2 - limits_rad**2)
        if variance.max() <= 0:
            return np.zeros(len(variance))
        # An eye that is closed, hidden or not selected has no point to disagree with.
        return np.where(eye_sigma.max(axis=1) < 3 * eye_sigma.min(axis=1), variance.clip(0), 0.0)

    def _compute_kernel(self, points_rad: Array) -> Array:
        squares = np.square(points_rad[:, :, None] - self._targets_rad.T)
        squared_distances = squares[:, 0] + squares[:, 1]
        return _AMPLITUDE_RAD**2 * np.exp(squared_distances / (-2 * _LENGTH_SCALE_RAD**2))


def _compute_noise_level(eye_sigma: Array) -> Array:
    """The eyes share much of their error, so the disparity grows more slowly than their σ̂."""
    return np.sqrt(norm(eye_sigma))
