"""Moves the system pointer within one screen, and detects manual mouse motion."""

import math
from dataclasses import dataclass

from gazecore.interaction.desktop.input_backend import InputBackend

_MANUAL_MOTION_THRESHOLD = 3  # in desktop units


@dataclass
class Pointer:
    """Converts the pixels of a screen at `origin` on the desktop to the backend's coordinates."""

    backend: InputBackend
    origin: tuple[float, float] = (0, 0)
    units_per_px: float = 1.0

    def __post_init__(self) -> None:
        self._position = self.backend.get_position()
        self._previous_position = self._position
        self.is_available = self._position is not None  # at the latest `detect_manual_motion`

    def move_to(self, x_px: float, y_px: float) -> None:
        """Move the pointer to a pixel of the screen."""
        left, top = self.origin
        self._previous_position = self._position
        self._position = (left + x_px * self.units_per_px, top + y_px * self.units_per_px)
        self.backend.move_pointer(*self._position)

    def detect_manual_motion(self) -> bool:
        """Return whether something other than `move_to` has moved the pointer since last asked."""
        actual_position = self.backend.get_position()
        self.is_available = actual_position is not None
        if actual_position is None:
            return False
        if self._position is None:
            self._position = actual_position
        # Some systems still report the previous position just after a move.
        has_moved = all(
            position is None or math.dist(actual_position, position) > _MANUAL_MOTION_THRESHOLD
            for position in (self._position, self._previous_position)
        )
        if has_moved:
            self._position = actual_position
            self._previous_position = actual_position
        return has_moved
