"""Shows a widget above every other program, by the mechanism that each system offers."""

import logging

from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from gazecore.errors import MissingDependencyError
from gazedemo.platform.overlay.feedback_window import FeedbackWindow
from gazedemo.platform.overlay.window import NativeWindow, OverlayWindow

__all__ = ["OverlayWindow", "create_overlay_window"]

logger = logging.getLogger(__name__)


def create_overlay_window(widget: QWidget, screen: QScreen) -> OverlayWindow:
    """Return the window that shows `widget`, a parentless widget with the geometry of `screen`."""
    platform_name = QGuiApplication.platformName()
    if platform_name == "cocoa":
        from gazedemo.platform.overlay.macos import MacosWindow

        return MacosWindow(widget)
    if not platform_name.startswith("wayland"):
        return NativeWindow(widget)
    from gazedemo.platform.overlay.xwayland import XwaylandWindow

    try:
        return XwaylandWindow(widget, screen)
    except MissingDependencyError:
        logger.info("there is no Xwayland, so the desktop feedback uses an ordinary window")
        return FeedbackWindow(widget, screen)
