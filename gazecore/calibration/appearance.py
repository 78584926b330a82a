"""A descriptor of the eye crops' appearance, independent of the gaze network."""

import cv2
import numpy as np

from gazecore.arrays import Array, Image

_LOG_TABLE = np.log(np.arange(256, dtype=np.float32) + 20)  # the offset limits noise in shadows
_EYE_REGION = np.s_[:, 4:36, 8:56]
_CELL_COUNTS = (12, 2 * 8)
_SMOOTHING_KERNEL = np.array([1, 5, 10, 13, 10, 5, 1], np.float32)
_DERIVATIVE_KERNEL = np.array([-1, -4, -5, 0, 5, 4, 1], np.float32)


def describe_crops(crops: Image) -> Array:
    """Return a unit vector for each of the two `crops`: its gradient energy by cell and sign."""
    stacked = cv2.LUT(crops.reshape(-1, crops.shape[-1]), _LOG_TABLE)
    x_gradient = cv2.sepFilter2D(stacked, -1, _DERIVATIVE_KERNEL, _SMOOTHING_KERNEL)
    y_gradient = cv2.sepFilter2D(stacked, -1, _SMOOTHING_KERNEL, _DERIVATIVE_KERNEL)
    channels = cv2.merge([x_gradient, y_gradient, -x_gradient, -y_gradient])
    rectified = np.maximum(channels.reshape(*crops.shape, 4)[_EYE_REGION], 0)
    squares = (rectified * rectified).reshape(-1, *rectified.shape[2:])
    energy = cv2.resize(squares, _CELL_COUNTS, interpolation=cv2.INTER_AREA).reshape(2, -1)
    return np.sqrt(energy / (energy.sum(axis=1, keepdims=True) + 1e-9))
