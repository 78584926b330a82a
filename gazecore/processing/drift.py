"""Corrects slow drift of the gaze point from confirmed selections."""

from dataclasses import replace

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import GazePoint, Rect

MAX_OFFSET_RAD = 0.035  # 2°
_MAX_STEP_RAD = 0.005  # 0.3° for one selection
_OFFSET_STD_RAD = 0.015  # constant, because the drift continues
_DECAY_PER_SELECTION = 0.03


class DriftCorrector:
    """Estimates an angular offset of at most 2°, to add to a profile's gaze points.

    A selection is weak evidence, because the tracker itself chose the target. Each one therefore
    changes the offset by at most 0.3°, and σ̂ is never reduced.
    """

    def __init__(self) -> None:
        self._offset_rad: Array = np.zeros(2)

    def apply(self, point: GazePoint) -> GazePoint:
        """Add the offset to a gaze point.

        Parameters
        ----------
        point
            An uncorrected point, in pixels.

        Returns
        -------
        GazePoint
            The corrected point, with the same σ̂.
        """
        offset_x_px, offset_y_px = (self._offset_rad * point.distance_px).tolist()
        return replace(point, x=point.x + offset_x_px, y=point.y + offset_y_px)

    def add_selection(self, point: GazePoint, target: Rect) -> None:
        """Update the offset from a selection that the user did not undo.

        Parameters
        ----------
        point
            The corrected point that made the selection.
        target
            The selected rectangle, in the same pixels. A larger one has less weight, because the
            true gaze may be anywhere in it.
        """
        error_rad = np.subtract(target.centre, (point.x, point.y)) / point.distance_px
        target_std_rad = np.array([target.width, target.height]) / 4 / point.distance_px
        error_variance = _OFFSET_STD_RAD**2 + point.angular_sigma**2 + target_std_rad**2
        gain = _OFFSET_STD_RAD**2 / error_variance
        step_rad = gain * error_rad - _DECAY_PER_SELECTION * self._offset_rad
        offset_rad = self._offset_rad + _clip_norm(step_rad, _MAX_STEP_RAD)
        self._offset_rad = _clip_norm(offset_rad, MAX_OFFSET_RAD)


def _clip_norm(vector: Array, max_norm: float) -> Array:
    return np.asarray(vector * max_norm / max(float(np.linalg.norm(vector)), max_norm))
