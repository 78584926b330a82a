"""The input of one frame, as each stage of a position selection receives it."""

import math
from dataclasses import dataclass

from gazecore.geometry import GazePoint

type Position = tuple[float, float]


@dataclass(frozen=True)
class PointingInput:
    """The gaze, the head and the trigger in the frame at `t_s`."""

    point: GazePoint
    t_s: float
    is_confident: bool = True
    uses_dwell: bool = True  # if False, only `is_triggered` completes a stage
    is_triggered: bool = False
    head_step_mm: Position = (0.0, 0.0)  # since the previous frame, along the screen's axes
    last_reading_s: float = -math.inf  # when the gaze was last following a line of text

    @property
    def is_reading(self) -> bool:
        """Whether a dwell must not advance, because the gaze is following a line of text."""
        return self.uses_dwell and self.last_reading_s == self.t_s
