"""Distinguishes a person from a portrait, by optical flow at the landmarks.

Head motion is weak evidence, because a camera shake also moves a portrait. Motion of both eyes
relative to the rest of the face is strong evidence.
"""

import math

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.face.flow_roi import FlowRoi
from gazecore.face.landmarks import EYE_MARK_COUNT, FaceLandmarks
from gazecore.geometry import norm

# The time without motion after which a face is static, by its number of eye movements.
_STATIC_TIMEOUTS_S = (3.0, 10.0, 60.0, 600.0)
_MAX_EYE_MOVEMENT_COUNT = len(_STATIC_TIMEOUTS_S) - 1
_MIN_MOTION_COUNT = 3  # equals one eye movement, for a face that has never been static
_SUSPENSION_S = 60.0  # measurement pauses for this long at the maximum count

# In interocular distances, of which 0.016 is a millimetre.
_MIN_HEAD_MOTION = 0.002
_MIN_EYE_MOTION = 0.008
_MAX_SCATTER = 0.03
# Over the scatter of the anchors' flow, which measures the noise.
_MIN_HEAD_MOTION_RATIO = 1.5
_MIN_EYE_MOTION_RATIO = 4.0
# A blink changes the appearance of the eyes more than their position.
_MIN_EYE_INTENSITY_RESIDUAL = 5.0  # grey levels
_MIN_EYE_INTENSITY_RATIO = 3.0  # over the anchors' median

_ILLUMINATION_KERNEL_PX = (15, 15)


class LivenessMonitor:
    """Accumulates the evidence that one face belongs to a person.

    Attributes
    ----------
    is_static : bool
        Whether the face had been motionless for its whole timeout at the last update.
    is_portrait : bool
        Whether the face has been static at any time since its last eye movement.
    """

    def __init__(self) -> None:
        self.is_static = False
        self.is_portrait = False
        self._reference: tuple[FlowRoi, Image] | None = None
        self._reference_t_s = -math.inf
        self._previous_motion_t_s = -math.inf
        self._latest_motion_t_s = -math.inf
        self._motion_count = 0
        self._eye_movement_count = 0

    def update(self, frame_bgr: Image, face: FaceLandmarks, t_s: float) -> None:
        """Compare `face` with the reference frame, which is replaced after each motion."""
        motionless_s = t_s - self._reference_t_s
        if self._eye_movement_count == _MAX_EYE_MOVEMENT_COUNT and motionless_s < _SUSPENSION_S:
            return
        if self._reference is not None:
            has_head_moved, have_eyes_moved = _detect_motion(*self._reference, frame_bgr, face)
            if not (has_head_moved or have_eyes_moved):
                if motionless_s >= self._get_static_timeout_s():
                    self.is_static = True
                    self.is_portrait = True
                    self._eye_movement_count = 0
                return
            self._record_motion(t_s, have_eyes_moved)
        roi = FlowRoi.from_face(frame_bgr, face)
        self._reference = roi, _crop_normalised_patch(roi, frame_bgr)
        self._reference_t_s = t_s

    def is_active(self, since_s: float) -> bool:
        """Return whether the face has shown eye movement, or has moved twice after `since_s`."""
        return self._eye_movement_count > 0 or self._previous_motion_t_s > since_s

    def _get_static_timeout_s(self) -> float:
        if self._motion_count >= _MIN_MOTION_COUNT and not self.is_portrait:
            return _STATIC_TIMEOUTS_S[max(self._eye_movement_count, 1)]
        return _STATIC_TIMEOUTS_S[self._eye_movement_count]

    def _record_motion(self, t_s: float, have_eyes_moved: bool) -> None:
        self._motion_count += 1
        self.is_static = False
        self._previous_motion_t_s = self._latest_motion_t_s
        self._latest_motion_t_s = t_s
        if have_eyes_moved:
            self.is_portrait = False
            self._eye_movement_count = min(self._eye_movement_count + 1, _MAX_EYE_MOVEMENT_COUNT)


def _crop_normalised_patch(roi: FlowRoi, frame_bgr: Image) -> Image:
    """Return the patch over its local mean, which cancels exposure changes and soft shadows."""
    patch = roi.crop_patch(frame_bgr)
    illumination = cv2.blur(patch, _ILLUMINATION_KERNEL_PX)
    return np.asarray(cv2.divide(patch, illumination, scale=128), np.uint8)


def _detect_motion(
    roi: FlowRoi, reference_patch: Image, frame_bgr: Image, face: FaceLandmarks
) -> tuple[bool, bool]:
    """Return whether the head, and whether both eyes, have moved since `reference_patch`."""
    patch = _crop_normalised_patch(roi, frame_bgr)
    flow_px, intensity_residuals = roi.compute_flow(reference_patch, patch)
    flow = flow_px / face.interocular_px
    # Medians ignore the anchors that another object occludes.
    head_flow = np.median(flow[EYE_MARK_COUNT:], axis=0)
    residuals = norm(flow - head_flow)
    scatter = float(np.median(residuals[EYE_MARK_COUNT:]))
    if scatter > _MAX_SCATTER:  # a large motion or an occlusion, which hides any eye movement
        return True, False
    min_head_motion = max(_MIN_HEAD_MOTION, _MIN_HEAD_MOTION_RATIO * scatter)
    has_head_moved = norm(head_flow) > min_head_motion
    have_eyes_moved = _do_eyes_exceed_anchors(residuals, _MIN_EYE_MOTION, _MIN_EYE_MOTION_RATIO)
    has_blinked = _do_eyes_exceed_anchors(
        intensity_residuals, _MIN_EYE_INTENSITY_RESIDUAL, _MIN_EYE_INTENSITY_RATIO
    )
    return bool(has_head_moved), have_eyes_moved or has_blinked


def _do_eyes_exceed_anchors(values: Array, min_value: float, min_ratio: float) -> bool:
    """Return whether each eye has a mark above `min_value` and `min_ratio` × the anchors'."""
    eye_values = values[:EYE_MARK_COUNT].reshape(3, 2).max(axis=0)
    anchor_value = float(np.median(values[EYE_MARK_COUNT:]))
    return bool(eye_values.min() > max(min_value, min_ratio * anchor_value))
