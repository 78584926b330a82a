"""Converts published eye patches and gaze angles to the tracker's conventions."""

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.estimation import MM_PER_CROP_PX
from gazetrain.data.schema import STORED_SIZE_PX

MIRROR_SIGNS = (1, -1)  # for the right eye and the left eye


def reframe_patch(
    patch: Image,
    mm_per_px: float,
    mirror_sign: int,
    centre_px: tuple[float, float] | None = None,
    size_px: tuple[int, int] = STORED_SIZE_PX,
) -> Image:
    """Resample `patch` to the crop scale. `mirror_sign` is -1 if the nose is on its left."""
    centre = (np.array(patch.shape[::-1]) - 1) / 2 if centre_px is None else centre_px
    linear = np.diag([mirror_sign, 1]) * mm_per_px / MM_PER_CROP_PX
    matrix = np.column_stack([linear, np.subtract(size_px, 1) / 2 - linear @ centre])
    return np.asarray(cv2.warpAffine(patch, matrix, size_px, borderMode=cv2.BORDER_REPLICATE))


def convert_angles_to_direction(yaw_rad: Array | float, pitch_rad: Array | float) -> Array:
    """Return the 2D direction for a rightward yaw and an upward pitch in the image."""
    return np.stack([np.tan(yaw_rad), -np.tan(pitch_rad) / np.cos(yaw_rad)], axis=-1)
