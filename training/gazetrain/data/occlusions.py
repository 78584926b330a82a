"""Occlusions of eye crops for checking the gate. They differ from the training augmentation's."""

import cv2
import numpy as np

from gazecore.arrays import Image
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX

_CHEEK_HEIGHT_PX = 6
_UPPER_LID_HEIGHT_PX = 10
_LOWER_LID_ROW = 29
_SENSOR_NOISE_LEVELS = 1.0


def cover_eyes(crops: Image) -> Image:
    """Replace each crop with its bottom rows, which show skin, stretched to the full height."""
    size_px = (CROP_WIDTH_PX, CROP_HEIGHT_PX)
    return np.array([cv2.resize(crop[-_CHEEK_HEIGHT_PX:], size_px) for crop in crops])


def close_lids(crops: Image) -> Image:
    """Stretch each crop's upper lid down to its lower lid."""
    closed = crops.copy()
    for crop in closed:
        size_px = (CROP_WIDTH_PX, _LOWER_LID_ROW)
        crop[:_LOWER_LID_ROW] = cv2.resize(crop[:_UPPER_LID_HEIGHT_PX], size_px)
    return closed


def apply_sunglasses(crops: Image) -> Image:
    """Reduce the crops to four dark grey levels."""
    return np.asarray(12 + crops // 64, np.uint8)


def apply_noisy_sunglasses(crops: Image) -> Image:
    """Apply sunglasses, and then the sensor noise that they do not attenuate in a real camera."""
    noise = np.random.default_rng(0).normal(0, _SENSOR_NOISE_LEVELS, crops.shape)
    return np.rint(apply_sunglasses(crops) + noise).astype(np.uint8)
