"""A Kalman filter that smooths fixations and follows saccades without delay."""

import math
from dataclasses import replace

from gazecore.geometry import GazePoint

_PROCESS_NOISE_RAD_PER_SQRT_S = 0.05
_MAX_GAP_S = 0.5
_SIGMA_DECAY_S = 0.1

# Much of σ̂ is a constant bias. Only the rest, the jitter, can be mistaken for a saccade.
_INITIAL_JITTER_FRACTION = 0.5
_MIN_JITTER_FRACTION = 0.1
_JITTER_LEARNING_RATE = 0.05
_SACCADE_JITTER_RATIO = 3.5
_MAX_SACCADE_SIGMA_RATIO = 2.0


class GazeFilter:
    """A Kalman filter on the gaze position, with σ̂ as its measurement noise.

    The errors of consecutive frames are strongly correlated, so averaging does not reduce the
    uncertainty: the output's σ̂ is never less than the input's.
    """

    def __init__(self) -> None:
        self._estimate: GazePoint | None = None
        self._t_s = 0.0
        self._variance_px2 = 0.0
        self._jitter_fraction = _INITIAL_JITTER_FRACTION

    def update(self, point: GazePoint, t_s: float) -> GazePoint:
        """Filter the point of one frame.

        Parameters
        ----------
        point
            The measured point, in pixels.
        t_s
            The frame's time in seconds. The filter restarts if it has decreased, or has increased
            by more than 0.5 s.

        Returns
        -------
        GazePoint
            The smoothed point.
        """
        previous = self._estimate
        elapsed_s = t_s - self._t_s
        self._t_s = t_s
        if previous is None or not 0 <= elapsed_s <= _MAX_GAP_S:
            self._estimate = point
            self._variance_px2 = point.sigma**2
            return point

        innovation_sigmas = math.hypot(point.x - previous.x, point.y - previous.y) / point.sigma
        saccade_sigmas = _SACCADE_JITTER_RATIO * self._jitter_fraction
        self._update_jitter(min(innovation_sigmas, saccade_sigmas))

        # A jump that comes with a much larger σ̂, as in a blink, is measurement error.
        is_saccade = (
            innovation_sigmas > saccade_sigmas
            and point.sigma < _MAX_SACCADE_SIGMA_RATIO * previous.sigma
        )
        process_noise_px = _PROCESS_NOISE_RAD_PER_SQRT_S * point.distance_px
        prior_variance_px2 = self._variance_px2 + process_noise_px**2 * elapsed_s
        gain = 1.0 if is_saccade else prior_variance_px2 / (prior_variance_px2 + point.sigma**2)
        self._variance_px2 = gain * point.sigma**2

        sigma_decay = math.exp(-elapsed_s / _SIGMA_DECAY_S)
        sigma_factor = max(previous.sigma / point.sigma, 1.0) ** sigma_decay
        self._estimate = replace(
            point,
            x=previous.x + gain * (point.x - previous.x),
            y=previous.y + gain * (point.y - previous.y),
            sigma=point.sigma * sigma_factor,
        )
        return self._estimate

    def _update_jitter(self, innovation_sigmas: float) -> None:
        """Update the moving per-axis RMS of the innovation, as a fraction of σ̂."""
        variance = (1 - _JITTER_LEARNING_RATE) * self._jitter_fraction**2
        variance += _JITTER_LEARNING_RATE * innovation_sigmas**2 / 2
        self._jitter_fraction = min(max(math.sqrt(variance), _MIN_JITTER_FRACTION), 1.0)
