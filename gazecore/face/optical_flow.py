"""Propagates landmarks from the last mesh to later frames, at a tenth of the mesh's cost."""

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.face.flow_roi import FlowRoi
from gazecore.face.landmarks import (
    ANCHOR_ROWS,
    EYE_MARK_COUNT,
    EYE_MARK_ROWS,
    FLOW_ROWS,
    FaceLandmarks,
)

# In interocular distances, of which 0.016 is a millimetre.
_MAX_TRANSLATION = 0.15
_MAX_ANCHOR_RESIDUAL = 0.008
_MAX_EYE_MARK_RESIDUAL = 0.02

_MAX_ROTATION_RAD = 0.04  # also limits the relative change of scale
_MAX_INTENSITY_RESIDUAL = 0.12  # over the patch's mean grey level


class LandmarkFlowTracker:
    """Fits a small rigid motion of the head to the optical flow from one reference frame."""

    def __init__(self, frame_bgr: Image, face: FaceLandmarks) -> None:
        self._face = face
        self._roi = FlowRoi.from_face(frame_bgr, face)
        self._reference_patch = self._roi.crop_patch(frame_bgr)
        self._max_intensity_residual = _MAX_INTENSITY_RESIDUAL * cv2.mean(self._reference_patch)[0]
        self._jacobian = _build_motion_jacobian(face)
        self._pseudoinverse = np.linalg.pinv(self._jacobian[ANCHOR_ROWS, :2].reshape(-1, 6))

    def track_landmarks(self, frame_bgr: Image) -> tuple[FaceLandmarks, bool]:
        """Return the landmarks, and whether they are reliable; after a saccade they are not."""
        patch = self._roi.crop_patch(frame_bgr)
        flow_px, intensity_residuals = self._roi.compute_flow(self._reference_patch, patch)
        intensity_residual = intensity_residuals.max()
        if intensity_residual == np.inf:
            return self._face, False

        interocular_px = self._face.interocular_px
        motion = self._pseudoinverse @ flow_px[EYE_MARK_COUNT:].ravel()
        displacements_px = self._jacobian @ motion
        residuals_px = flow_px - displacements_px[FLOW_ROWS, :2]
        anchor_residual_px = np.sqrt(np.mean(residuals_px[EYE_MARK_COUNT:] ** 2))
        if anchor_residual_px > _MAX_ANCHOR_RESIDUAL * interocular_px:
            return self._face, False

        displacements_px[EYE_MARK_ROWS, :2] = flow_px[:EYE_MARK_COUNT]
        is_reliable = (
            abs(motion[:2]).max() < _MAX_TRANSLATION
            and abs(motion[2:]).max() < _MAX_ROTATION_RAD
            and abs(residuals_px[:EYE_MARK_COUNT]).max() < _MAX_EYE_MARK_RESIDUAL * interocular_px
            and intensity_residual < self._max_intensity_residual
        )
        return FaceLandmarks(self._face.points_px + displacements_px), bool(is_reliable)


def _build_motion_jacobian(face: FaceLandmarks) -> Array:
    """Return (point, xyz, parameter) for x and y translation, scale, and three rotations."""
    x, y, z = (face.points_px - face.points_px[ANCHOR_ROWS].mean(axis=0)).T
    zero = np.zeros_like(x)
    unit = np.full_like(x, face.interocular_px)
    rows = [
        [unit, zero, x, zero, z, -y],
        [zero, unit, y, -z, zero, x],
        [zero, zero, z, y, -x, zero],
    ]
    return np.array(rows).transpose(2, 0, 1)
