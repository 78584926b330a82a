"""Decides whether the gaze is on one target: at rest, or oscillating about a fixed centre.

The gaze of a person with nystagmus or head tremor never rests, but its envelope is constant.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from gazecore.arrays import Array
from gazecore.estimation import Observation
from gazecore.geometry import intersect_screen_mm, norm

_MIN_TOLERANCE_RAD = 0.05
_TOLERANCE_PER_SIGMA = 1.5
_SETTLING_DURATION_S = 0.2

_SEGMENT_DURATION_S = 0.5  # one cycle of the slowest oscillation, 2 Hz
_SEGMENT_COUNT = 3  # a single glance away can affect two
_MIN_SEGMENT_FRAME_COUNT = 3
_MIN_CROSSING_COUNT = 4  # of the mean; slower alternation is a series of fixations
_MIN_OSCILLATION_RAD = 0.03  # an interquartile range that noise does not reach
_MAX_PEAK_TO_PEAK_RAD = 0.45
_MAX_ENVELOPE_VARIATION = 0.35  # as a fraction of the peak-to-peak amplitude


class RestDetector:
    """Tests whether the gaze has stayed near its running median for 0.2 s."""

    def __init__(self) -> None:
        self._gazes_rad: list[Array] = []
        self._start_s = 0.0

    def update(self, observation: Observation | None, t_s: float) -> bool:
        """Add one frame, None if it is unusable, and return whether the gaze is at rest."""
        gazes_rad = self._gazes_rad
        if observation is None:
            gazes_rad.clear()
            return False
        gaze_rad = compute_gaze_rad(observation)
        sigma = observation.network_output.min_sigma
        tolerance_rad = max(_MIN_TOLERANCE_RAD, _TOLERANCE_PER_SIGMA * sigma)
        if gazes_rad and norm(gaze_rad - np.median(gazes_rad, axis=0)) > tolerance_rad:
            gazes_rad.clear()
        if not gazes_rad:
            self._start_s = t_s
        gazes_rad.append(gaze_rad)
        return t_s - self._start_s >= _SETTLING_DURATION_S


class OscillationDetector:
    """Tests whether the gaze had the same minimum and maximum in three consecutive segments."""

    def __init__(self) -> None:
        # The clock stops while the eyes are closed, so a blink does not discard the history.
        self._clock_s = 0.0
        self._history: deque[tuple[float, Array]] = deque()
        self._open_since_s: float | None = None
        self._previous_t_s = 0.0

    def update(self, observation: Observation | None, t_s: float) -> bool:
        """Add one frame, None without a face, and return whether the envelope is constant."""
        if observation is None or observation.eyes_closed:
            self._open_since_s = None
            return False
        if self._open_since_s is None:
            self._open_since_s = t_s
        else:
            self._clock_s += t_s - self._previous_t_s
        self._previous_t_s = t_s
        self._history.append((self._clock_s, compute_gaze_rad(observation)))
        window_start_s = self._clock_s - _SEGMENT_COUNT * _SEGMENT_DURATION_S
        while self._history[0][0] <= window_start_s:
            self._history.popleft()
        has_settled = t_s - self._open_since_s >= _SETTLING_DURATION_S
        return has_settled and window_start_s >= 0 and self._has_constant_envelope()

    def compute_centre_rad(self) -> Array:
        """Return the mean gaze of the history, tapered so that an incomplete cycle adds no bias."""
        gazes_rad = [gaze_rad for _, gaze_rad in self._history]
        return np.average(gazes_rad, axis=0, weights=np.hamming(len(gazes_rad)))

    def _has_constant_envelope(self) -> bool:
        times_s, gazes_rad = map(np.array, zip(*self._history, strict=True))
        segment_indices = (self._clock_s - times_s) // _SEGMENT_DURATION_S
        segments = [gazes_rad[segment_indices == index] for index in range(_SEGMENT_COUNT)]
        if min(map(len, segments)) < _MIN_SEGMENT_FRAME_COUNT:
            return False
        if _count_mean_crossings(gazes_rad) < _MIN_CROSSING_COUNT:
            return False
        minima_rad = np.array([segment.min(axis=0) for segment in segments])
        maxima_rad = np.array([segment.max(axis=0) for segment in segments])
        peak_to_peak_rad = np.median((maxima_rad - minima_rad).max(axis=1))
        variation_rad = np.ptp([minima_rad, maxima_rad], axis=1).max()
        tolerance_rad = max(_MIN_TOLERANCE_RAD, _MAX_ENVELOPE_VARIATION * peak_to_peak_rad)
        return bool(peak_to_peak_rad < _MAX_PEAK_TO_PEAK_RAD and variation_rad < tolerance_rad)


def find_oscillation_centre_rad(observations: Sequence[Observation]) -> Array | None:
    """Return the mean gaze of one fixation's frames if it oscillates, and otherwise None."""
    gazes_rad = np.array([compute_gaze_rad(observation) for observation in observations])
    interquartile_rad = np.ptp(np.quantile(gazes_rad, (0.25, 0.75), axis=0), axis=0).max()
    if interquartile_rad < _MIN_OSCILLATION_RAD:
        return None
    if _count_mean_crossings(gazes_rad) < _MIN_CROSSING_COUNT:
        return None
    return np.asarray(gazes_rad.mean(axis=0))


def _count_mean_crossings(gazes_rad: Array) -> int:
    """Count along the axis that has the larger variance."""
    values_rad = gazes_rad[:, gazes_rad.var(axis=0).argmax()]
    return int(np.count_nonzero(np.diff(values_rad > values_rad.mean())))


def compute_gaze_rad(observation: Observation) -> Array:
    """Return the camera-plane gaze point over the eye distance, which ignores head sway."""
    point_mm = intersect_screen_mm(observation.origin_mm, observation.direction)
    return np.asarray(point_mm / observation.origin_mm[2])


def select_central_indices(
    observations: Sequence[Observation], centre_rad: Array, max_count: int
) -> list[int]:
    """Return the sorted indices of observations whose gaze is near, and averages to, `centre_rad`.

    Evenly spaced frames could all fall on one phase of an oscillation.
    """
    offsets_rad = {
        index: compute_gaze_rad(observation) - centre_rad
        for index, observation in enumerate(observations)
    }
    selected_indices: list[int] = []
    total_rad = np.zeros(2)
    while offsets_rad and len(selected_indices) < max_count:
        best_index = min(offsets_rad, key=lambda index: float(norm(total_rad + offsets_rad[index])))
        total_rad += offsets_rad.pop(best_index)
        selected_indices.append(best_index)
    return sorted(selected_indices)
