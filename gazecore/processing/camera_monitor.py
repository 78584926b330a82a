"""Accumulates evidence over a stream that the camera has zoomed, panned or been mirrored."""

import math
from dataclasses import dataclass

from gazecore.calibration import MIRRORED_SCORE, Profile, is_readable
from gazecore.estimation import (
    NO_CAMERA_CHANGE,
    Background,
    CameraChange,
    Observation,
    measure_camera_change,
)

_MIRROR_TIME_CONSTANT_S = 0.3
_UNMIRRORED_SCORE = 0.25  # releases the latch
_MIRRORED_FRAME_SCORE = -0.3  # blocks a single frame, before the mean has followed
_MAX_FRAME_INTERVAL_S = 1.0
_ANCHOR_DELAY_S = 1.0
_RECENTRING_DELAY_S = 2.0
_RECENTRING_ZOOM_UNCERTAINTY = 0.05


@dataclass(frozen=True)
class CameraState:
    """What is known about the camera in one frame, relative to the calibration."""

    change: CameraChange | None  # None if it cannot be measured
    is_mirroring_suspected: bool = False
    needs_recentring: bool = False


class CameraMonitor:
    """Tracks the camera's state for one profile.

    If the profile's background is missing or does not match, as in another room, a background of
    this stream serves as the anchor instead. It is adopted once the face has been at its
    calibrated size for most of the time.
    """

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._anchor: tuple[Background | None, CameraChange] = None, NO_CAMERA_CHANGE
        self._previous_t_s = -math.inf
        self._mean_mirror_score: float | None = None
        self._is_mirror_latched = False
        self._net_calibrated_size_s = 0.0
        self._uncertain_zoom_s = 0.0

    def update(self, observation: Observation, t_s: float) -> CameraState:
        """Add the frame at `t_s`, and return the camera's state in it."""
        elapsed_s = min(abs(t_s - self._previous_t_s), _MAX_FRAME_INTERVAL_S)
        is_first_frame = math.isinf(self._previous_t_s)
        self._previous_t_s = t_s
        if change := self._measure_change(observation.background):
            self._mean_mirror_score = None
            self._is_mirror_latched = False
            self._uncertain_zoom_s = self._net_calibrated_size_s = 0.0
            return CameraState(change)

        is_mirroring_suspected = self._update_mirroring(observation, elapsed_s)
        zoom_uncertainty = self.profile.compute_zoom_uncertainty(observation)
        if is_first_frame:
            elapsed_s = 0.0
        if zoom_uncertainty or is_mirroring_suspected:
            self._net_calibrated_size_s -= elapsed_s
        else:
            self._net_calibrated_size_s += elapsed_s
            if self._net_calibrated_size_s >= _ANCHOR_DELAY_S:
                self._anchor = observation.background, NO_CAMERA_CHANGE
        if zoom_uncertainty > _RECENTRING_ZOOM_UNCERTAINTY:
            self._uncertain_zoom_s += elapsed_s
        elif not zoom_uncertainty:
            self._uncertain_zoom_s = 0.0
        return CameraState(
            None, is_mirroring_suspected, self._uncertain_zoom_s >= _RECENTRING_DELAY_S
        )

    def _measure_change(self, background: Background | None) -> CameraChange | None:
        if change := measure_camera_change(self.profile.background, background):
            self._anchor = background, change
            return change
        anchor_background, anchor_change = self._anchor
        change = measure_camera_change(anchor_background, background)
        return change and change.compose(anchor_change)

    def _update_mirroring(self, observation: Observation, elapsed_s: float) -> bool:
        if not is_readable(observation):
            return self._is_mirror_latched
        score = self.profile.score_mirroring(observation)
        previous = score if self._mean_mirror_score is None else self._mean_mirror_score
        mean = score + (previous - score) * math.exp(-elapsed_s / _MIRROR_TIME_CONSTANT_S)
        self._mean_mirror_score = mean
        threshold = _UNMIRRORED_SCORE if self._is_mirror_latched else MIRRORED_SCORE
        self._is_mirror_latched = mean < threshold
        return self._is_mirror_latched or score < _MIRRORED_FRAME_SCORE
