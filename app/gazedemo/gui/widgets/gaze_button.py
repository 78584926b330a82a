"""A push button that a dwell can click."""

from dataclasses import dataclass

from PySide6.QtWidgets import QPushButton

from gazecore import GazePoint, Target


@dataclass(frozen=True)
class GazeClickEvent:
    """Where and when a dwell clicked a button."""

    point: GazePoint  # in window coordinates
    displayed_target: Target  # likewise; during a zoom, the magnified copy of the button
    local_point: GazePoint  # relative to the corner of the button at its own size
    t_s: float


class GazeButton(QPushButton):
    """A button that `GazeLayer` offers as a target. None deletes a profile or records frames."""

    gaze_click: GazeClickEvent | None = None  # set only while `click_by_gaze` emits `clicked`
    dwell_multiplier = 1.0  # see `Target`

    def click_by_gaze(self, event: GazeClickEvent) -> None:
        """Click the button, with `event` available to the connected slots."""
        self.gaze_click = event
        self.click()
        self.gaze_click = None

    @property
    def is_highlighted(self) -> bool:
        """Whether the button is marked as the one to select next."""
        return bool(self.property("highlighted"))

    def set_highlighted(self, is_highlighted: bool) -> None:
        """Set `is_highlighted`, and apply its style."""
        self.setProperty("highlighted", is_highlighted)
        self.style().polish(self)
