"""Relates a program's AT-SPI coordinates to the pixels of the X server."""

from contextlib import closing
from dataclasses import dataclass

from PySide6.QtCore import QRect
from PySide6.QtGui import QTransform
from Xlib import X, display, error

from gazecore.interaction.desktop import AccessibilityError

_MAX_DECORATION_PX = 60  # some toolkits include the title bar or the shadow in a window's bounds
_MAX_ASPECT_ERROR = 0.1


@dataclass(frozen=True)
class X11Window:
    """A top-level window, with its bounds in physical desktop pixels."""

    title: str
    rect: QRect


def find_window_transform(reported_rect: QRect, actual_rect: QRect) -> QTransform:
    """Return the transform to physical pixels for a window that reports `reported_rect`.

    Qt and GTK report scaled coordinates, and GTK 4 reports them relative to its window. Raises
    `AccessibilityError` if no scaling explains `actual_rect`.
    """
    corner_offsets = (
        actual_rect.topLeft() - reported_rect.topLeft(),
        actual_rect.bottomRight() - reported_rect.bottomRight(),
    )
    is_unscaled = all(offset.manhattanLength() <= _MAX_DECORATION_PX for offset in corner_offsets)
    if is_unscaled:
        return QTransform()
    scale = actual_rect.width() / reported_rect.width()
    if abs(actual_rect.height() / reported_rect.height() / scale - 1) > _MAX_ASPECT_ERROR:
        raise AccessibilityError(f"the active window is at {actual_rect}, not {reported_rect}")
    # A title bar is at the top, so the bottom edge is common to both rectangles.
    dx = actual_rect.left() - scale * reported_rect.left()
    dy = actual_rect.bottom() + 1 - scale * (reported_rect.bottom() + 1)
    return QTransform(scale, 0, 0, scale, dx, dy)


def get_active_window() -> X11Window:
    """Return the window that has the focus, or raise `AccessibilityError`."""
    try:
        with closing(display.Display()) as connection:
            root = connection.screen().root
            atom = connection.intern_atom("_NET_ACTIVE_WINDOW")
            if active := root.get_full_property(atom, X.AnyPropertyType):
                window = connection.create_resource_object("window", active.value[0])
            else:  # there is no window manager
                window = connection.get_input_focus().focus
            if isinstance(window, int):
                raise AccessibilityError("no window has the input focus")
            title = window.get_full_text_property(connection.intern_atom("_NET_WM_NAME"))
            geometry = window.get_geometry()
            origin = root.translate_coords(window, 0, 0)
    except (error.DisplayError, error.XError, error.ConnectionClosedError) as cause:
        raise AccessibilityError(f"the active window cannot be measured: {cause}") from cause
    return X11Window(title or "", QRect(origin.x, origin.y, geometry.width, geometry.height))
