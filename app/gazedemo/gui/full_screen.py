"""Switches a window between its normal geometry and the full screen of a monitor."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gazedemo.platform.display import Display


class FullScreenSwitch:
    """Remembers the normal geometry itself, because an X server may have no window manager."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._normal_geometry = window.geometry()

    def enter_full_screen(self, display: Display) -> None:
        """Fill `display`, restoring the window first if it is minimised."""
        window = self._window
        if not window.isFullScreen():
            self._normal_geometry = window.geometry()
        if window.isMinimized() or self._is_state_unknown():
            self.restore_window()
        if not (window.isFullScreen() and display.contains_window(window.geometry())):
            window.windowHandle().setScreen(display.screen)
            window.setGeometry(display.screen.geometry())
            window.showFullScreen()

    def restore_window(self) -> None:
        """Undo a minimisation, and request the focus."""
        if self._is_state_unknown():
            self._window.hide()  # Wayland cannot restore a window, but it shows a new surface
        self._window.showNormal()
        self._window.activateWindow()

    def leave_full_screen(self, display: Display) -> None:
        """Restore the normal geometry, or one on `display` if that was on another monitor."""
        if not self._window.isFullScreen():
            return
        self._window.showNormal()
        available_geometry = display.screen.availableGeometry()
        is_on_display = available_geometry.contains(self._normal_geometry.center())
        self._window.setGeometry(self._normal_geometry if is_on_display else available_geometry)

    def _is_state_unknown(self) -> bool:
        """Return whether the window may be minimised, which Wayland does not report."""
        return QGuiApplication.platformName() == "wayland" and not self._window.isActiveWindow()
