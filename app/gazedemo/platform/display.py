"""A monitor, and the conversion between its pixels and Qt's scaled desktop coordinates."""

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QGuiApplication, QScreen

from gazecore import GazePoint, Screen
from gazecore.calibration import NormalisedPoint


class Display:
    """One monitor. Profiles use its physical pixels, so they are independent of its scaling."""

    def __init__(self, screen: QScreen) -> None:
        self.screen = screen
        self.name = " ".join(filter(None, (screen.model(), screen.name()))) or "screen"

    @property
    def size_px(self) -> tuple[int, int]:
        """The width and height in physical pixels."""
        size = QRectF(self.screen.geometry()).size() * self.screen.devicePixelRatio()
        return round(size.width()), round(size.height())

    @property
    def origin(self) -> tuple[int, int]:
        """The top left corner in native desktop coordinates, which Qt does not scale."""
        return self.screen.geometry().left(), self.screen.geometry().top()

    def contains_window(self, window_geometry: QRect) -> bool:
        """Return whether the centre of `window_geometry` lies on this monitor."""
        # After a call of `QWidget.screen`, PySide invalidates the screen along with the widget.
        return self.screen.geometry().contains(window_geometry.center())

    def map_from_desktop(self, desktop_position: QPointF) -> NormalisedPoint:
        """Return `desktop_position` in fractions of this monitor."""
        geometry = QRectF(self.screen.geometry())
        offset = desktop_position - geometry.topLeft()
        return offset.x() / geometry.width(), offset.y() / geometry.height()

    def map_to_desktop(self, position: NormalisedPoint) -> QPointF:
        """Return `position`, in fractions of this monitor, in Qt's desktop coordinates."""
        geometry = QRectF(self.screen.geometry())
        offset = QPointF(position[0] * geometry.width(), position[1] * geometry.height())
        return geometry.topLeft() + offset

    def map_gaze_point(self, point: GazePoint, screen: Screen, origin: QPointF) -> GazePoint:
        """Convert `point` from the pixels of `screen` to Qt's, relative to the desktop `origin`."""
        position = self.map_to_desktop((point.x / screen.width_px, point.y / screen.height_px))
        x = position.x() - origin.x()
        y = position.y() - origin.y()
        scale = self.screen.geometry().width() / screen.width_px
        return GazePoint(x, y, point.sigma * scale, point.distance_px * scale)


def list_displays() -> list[Display]:
    """Return the connected monitors, the primary one first."""
    return [Display(screen) for screen in QGuiApplication.screens()]
