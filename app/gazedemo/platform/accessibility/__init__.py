"""Reads the controls of other programs from the system's accessibility tree."""

import sys
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QPoint, QRect, QSize

from gazecore.interaction.desktop import AccessibilityBackend, ControlCache
from gazedemo.platform.display import Display
from gazedemo.platform.system_input import is_wayland_session

__all__ = ["create_control_cache"]


def create_control_cache(display: Display) -> ControlCache | None:
    """Return a cache for `display`, or None if programs do not know their screen position.

    Nothing connects before the first query.
    """
    backend = _create_backend(display)
    return ControlCache(backend, ThreadPoolExecutor(1, "accessibility")) if backend else None


def _create_backend(display: Display) -> AccessibilityBackend | None:
    """Import the backend of this system only, because each has its own dependencies."""
    screen_rect = QRect(QPoint(*display.origin), QSize(*display.size_px))
    if sys.platform == "win32":
        from gazedemo.platform.accessibility.windows import UiaBackend

        return UiaBackend(screen_rect)
    if sys.platform == "darwin":
        from gazedemo.platform.accessibility.macos import AxBackend

        return AxBackend(display.screen.geometry(), display.screen.devicePixelRatio())
    if is_wayland_session():
        return None
    from gazedemo.platform.accessibility.atspi import AtspiBackend

    return AtspiBackend(screen_rect)
