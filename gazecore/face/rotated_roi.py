"""The rotated square region of a frame that is the input of a face network."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.face.landmarks import OUTLINE_ROWS, FaceLandmarks

_FACE_SCALE = 1.5  # the region's side over the face's, as in the mesh's training
# The detector's box relative to the landmarks' outline, as a mean over 68 people. The mesh's output
# depends on its region, so a video frame needs the region that a still gets from the detector.
_BOX_SCALE = 0.93
_BOX_DOWNWARD_OFFSET = 0.038  # in sides of the unscaled region


@dataclass(frozen=True)
class RotatedRoi:
    """A square in frame pixels."""

    centre_px: Array
    side_px: float
    axes: Array  # rows: the unit vectors of the region's x and y axes

    @classmethod
    def from_frame(cls, frame_bgr: Image, upside_down: bool) -> Self:
        """Create the smallest square that contains the frame."""
        size_px = np.array(frame_bgr.shape[1::-1])
        return cls((size_px - 1) / 2, size_px.max(), -np.eye(2) if upside_down else np.eye(2))

    @classmethod
    def from_box(cls, centre_px: Array, size_px: Array, eyes_px: Array) -> Self:
        """Create the mesh's region for a detection, aligned with `eyes_px`."""
        return cls(centre_px, _FACE_SCALE * float(abs(size_px).max()), _compute_axes(eyes_px))

    @classmethod
    def from_face(cls, face: FaceLandmarks) -> Self:
        """Create the mesh's region for earlier landmarks, aligned with their eyes."""
        axes = _compute_axes(face.eyes_px)
        outline_px = face.points_px[OUTLINE_ROWS, :2] @ axes.T
        low_px = outline_px.min(axis=0)
        high_px = outline_px.max(axis=0)
        side_px = _FACE_SCALE * (high_px - low_px).max()
        centre_px = (low_px + high_px) / 2 + (0, _BOX_DOWNWARD_OFFSET * side_px)
        return cls(centre_px @ axes, _BOX_SCALE * side_px, axes)

    def create_tile(self, scale: float, x_alignment: float = 0.0) -> Self:
        """Return a smaller square inside this one; `x_alignment` is -1 (left) to 1 (right)."""
        offset_px = x_alignment * (1 - scale) * self.side_px / 2 * self.axes[0]
        return replace(self, centre_px=self.centre_px + offset_px, side_px=scale * self.side_px)

    def crop_image(self, frame_bgr: Image, crop_side_px: int, border_mode: int) -> Image:
        """Return the region, resampled to `crop_side_px` squared."""
        origin_px = self.to_frame_px(np.array([0.5, 0.5]), crop_side_px)
        transform = np.column_stack([self.axes.T * (self.side_px / crop_side_px), origin_px])
        crop = cv2.warpAffine(
            frame_bgr,
            transform,
            (crop_side_px, crop_side_px),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border_mode,
        )
        return np.asarray(crop, np.uint8)

    def to_frame_px(self, points_px: Array, crop_side_px: int) -> Array:
        """Convert from the crop's corner origin to OpenCV's origin, the first pixel's centre."""
        return self.centre_px + (points_px / crop_side_px - 0.5) * self.side_px @ self.axes


def _compute_axes(eyes_px: Array) -> Array:
    dx_px, dy_px = eyes_px[1, :2] - eyes_px[0, :2]
    roll_rad = np.arctan2(dy_px, dx_px)
    cos = np.cos(roll_rad)
    sin = np.sin(roll_rad)
    return np.array([[cos, sin], [-sin, cos]])
