"""The image region and the Lucas-Kanade call that landmark tracking and liveness share."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.face.landmarks import FLOW_ROWS, FaceLandmarks

_SIDE_INTEROCULAR = 2.4  # in interocular distances
_MAX_PATCH_INTEROCULAR_PX = 64  # more than in the face mesh's own input
_WINDOW_SIZE_PX = (11, 11)
_MAX_PYRAMID_LEVEL = 2
_MIN_EIGENVALUE = 1e-5  # OpenCV's default rejects smooth, denoised skin


@dataclass(frozen=True)
class FlowRoi:
    """An axis-aligned region around a face, downscaled to a bounded resolution."""

    corner_px: Array  # top left, in the frame
    size_px: Array  # in the frame
    patch_size_px: Array
    patch_points_px: Array  # the face's `FLOW_ROWS`, in the patch

    @classmethod
    def from_face(cls, frame_bgr: Image, face: FaceLandmarks) -> Self:
        """Create a square around `face`, shifted or clipped to lie inside the frame."""
        frame_size_px = np.array(frame_bgr.shape[1::-1])
        size_px = np.minimum(round(_SIDE_INTEROCULAR * face.interocular_px), frame_size_px)
        corner_px = np.clip(np.rint(face.centre_px - size_px / 2), 0, frame_size_px - size_px)
        scale = min(_MAX_PATCH_INTEROCULAR_PX / face.interocular_px, 1.0)
        patch_size_px = np.ceil(size_px * scale)
        offsets_px = face.points_px[FLOW_ROWS, :2] - corner_px + 0.5
        patch_points_px = (offsets_px / (size_px / patch_size_px) - 0.5).astype(np.float32)
        return cls(corner_px.astype(int), size_px, patch_size_px.astype(int), patch_points_px)

    def crop_patch(self, frame_bgr: Image) -> Image:
        """Return the region as a downscaled greyscale image."""
        left, top = self.corner_px
        right, bottom = self.corner_px + self.size_px
        grey = cv2.cvtColor(frame_bgr[top:bottom, left:right], cv2.COLOR_BGR2GRAY)
        return np.asarray(cv2.resize(grey, self.patch_size_px.tolist()), np.uint8)

    def compute_flow(self, reference_patch: Image, patch: Image) -> tuple[Array, Array]:
        """Return each point's displacement in frame pixels, and its mean grey-level residual.

        The residual of a point that could not be tracked is infinite.
        """
        points_px, is_tracked, residuals = cv2.calcOpticalFlowPyrLK(
            reference_patch,
            patch,
            self.patch_points_px,
            None,
            winSize=_WINDOW_SIZE_PX,
            maxLevel=_MAX_PYRAMID_LEVEL,
            minEigThreshold=_MIN_EIGENVALUE,
        )
        displacements_px = (points_px - self.patch_points_px) * (self.size_px / self.patch_size_px)
        return np.asarray(displacements_px, float), np.where(is_tracked, residuals, np.inf).ravel()
