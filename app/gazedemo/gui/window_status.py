"""Checks that what the user sees at the gaze point is this window."""

from enum import Enum, auto

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from gazedemo.platform.display import Display


class WindowProblem(Enum):
    """Why no gaze button of a window may be clicked."""

    OTHER_DISPLAY = auto()
    INACTIVE = auto()  # another window or a popup may cover it
    UNKNOWN_POSITION = auto()


WINDOW_PROBLEM_CAPTIONS = {
    WindowProblem.OTHER_DISPLAY: "The window is not on the calibrated screen.",
    WindowProblem.INACTIVE: "Paused while the window is in the background.",
    WindowProblem.UNKNOWN_POSITION: "Press F11: Wayland does not tell a window where it is.",
}


def find_window_problem(window: QWidget, display: Display) -> WindowProblem | None:
    """Return why a gaze point on `display` cannot be attributed to `window`, or None."""
    if not display.contains_window(window.geometry()):
        return WindowProblem.OTHER_DISPLAY
    if not window.isActiveWindow() or QApplication.activePopupWidget():
        return WindowProblem.INACTIVE
    if QGuiApplication.platformName() == "wayland" and not window.isFullScreen():
        return WindowProblem.UNKNOWN_POSITION
    return None
