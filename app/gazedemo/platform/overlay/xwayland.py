"""The overlay window on Wayland, where only an X11 client can be topmost and set its position."""

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QRegion, QScreen
from PySide6.QtWidgets import QWidget
from Xlib import X
from Xlib.ext import shape

from gazedemo.platform.input.x11 import open_x_connection
from gazedemo.platform.overlay.window import render_widget

_DEPTH = 32  # with an alpha channel
_MAX_REQUEST_PIXELS = 65_000  # an X request holds at most 65,535 words


class XwaylandWindow:
    """Copies the widget to a translucent override-redirect window with an empty input region.

    The constructor raises `MissingDependencyError` if there is no X server.
    """

    def __init__(self, widget: QWidget, screen: QScreen) -> None:
        self._widget = widget
        self._connection = open_x_connection()
        x_screen = self._connection.screen()
        root = x_screen.root
        rect = _map_to_root(screen, x_screen.width_in_pixels)
        self._size_px = rect.size()
        self._pixels = np.zeros((rect.height(), rect.width()), np.uint32)  # what the window shows
        (depth,) = (depth for depth in x_screen.allowed_depths if depth.depth == _DEPTH)
        visual_id = depth.visuals[0].visual_id
        self._window = root.create_window(
            rect.x(),
            rect.y(),
            rect.width(),
            rect.height(),
            border_width=0,
            depth=_DEPTH,
            visual=visual_id,
            colormap=root.create_colormap(visual_id, X.AllocNone),
            background_pixel=0,
            border_pixel=0,
            override_redirect=True,
        )
        self._window.set_wm_name(widget.windowTitle())
        self._window.shape_rectangles(shape.SO.Set, shape.SK.Input, X.Unsorted, 0, 0, [])
        self._graphics_context = self._window.create_gc(graphics_exposures=False)
        self._window.map()

    def present(self, mask: QRegion, dirty_region: QRegion | None = None) -> None:
        image = render_widget(self._widget, mask, self._size_px)
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(self._pixels.shape)
        band_height_px = _MAX_REQUEST_PIXELS // image.width()
        for top in range(0, image.height(), band_height_px):
            self._update_band(top, pixels[top : top + band_height_px])
        self._window.configure(stack_mode=X.Above)
        while self._connection.pending_events():  # every client receives each MappingNotify
            self._connection.next_event()
        self._connection.flush()

    def close(self) -> None:
        self._connection.close()

    def _update_band(self, top: int, band: np.ndarray) -> None:
        """Send the columns of `band`, the rows from `top`, that differ from the window's."""
        shown_band = self._pixels[top : top + len(band)]
        columns = np.flatnonzero((band != shown_band).any(axis=0))
        if len(columns) == 0:
            return
        left = int(columns[0])
        patch = band[:, left : columns[-1] + 1]
        height, width = patch.shape
        self._window.put_image(
            self._graphics_context, left, top, width, height, X.ZPixmap, _DEPTH, 0, patch.tobytes()
        )
        shown_band[:, left : left + width] = patch


def _map_to_root(screen: QScreen, root_width_px: int) -> QRect:
    """Return the geometry of `screen` in X's coordinates, which scale the whole desktop alike."""
    desktop = screen.virtualGeometry()
    scale = root_width_px / desktop.width()
    geometry = screen.geometry().translated(-desktop.topLeft())
    return QRect(geometry.topLeft() * scale, geometry.size() * scale)
