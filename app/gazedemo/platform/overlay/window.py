"""The interface of an overlay window, and its implementation for X11 and Windows."""

from typing import Protocol

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QRegion
from PySide6.QtWidgets import QWidget

_WINDOW_FLAGS = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.NoDropShadowWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowTransparentForInput
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.X11BypassWindowManagerHint
)


class OverlayWindow(Protocol):
    """Presents a widget that covers one screen, without taking the focus or any input."""

    def present(self, mask: QRegion, dirty_region: QRegion | None = None) -> None:
        """Repaint the widget, and show the part in `mask`. An empty `mask` hides everything.

        If `dirty_region` is given, nothing outside it has changed.
        """

    def close(self) -> None:
        """Release the windows that are not the widget's own."""


class NativeWindow:
    """Makes the widget itself a topmost window. It is masked, as X11 may lack translucency."""

    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        widget.setWindowFlags(_WINDOW_FLAGS)
        widget.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        widget.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)

    def present(self, mask: QRegion, dirty_region: QRegion | None = None) -> None:
        self._widget.setMask(mask)
        self._widget.setVisible(not mask.isEmpty())
        self._keep_on_top()
        self._widget.update(mask if dirty_region is None else dirty_region)

    def close(self) -> None:
        """Do nothing, because the window is the widget's own."""

    def _keep_on_top(self) -> None:
        self._widget.raise_()  # a menu that opens later is topmost too


def render_widget(widget: QWidget, mask: QRegion, size_px: QSize) -> QImage:
    """Return `widget` scaled to `size_px`, and transparent outside `mask`."""
    image = QImage(size_px, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(size_px.width() / widget.width())
    image.fill(0)
    if not mask.isEmpty():  # Qt takes an empty region for the whole widget
        offset = mask.boundingRect().topLeft()
        widget.render(image, offset, mask, QWidget.RenderFlag.DrawChildren)
    return image
