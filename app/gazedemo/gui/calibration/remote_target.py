"""The target of an Open Gaze client that leaves the drawing of its calibration to the tracker."""

from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from gazecore.calibration import NormalisedPoint
from gazedemo.gui import drawing
from gazedemo.gui.theme import DARK


class RemoteTargetWindow(QWidget):
    """A full-screen window above the client's, with one target."""

    key_pressed = Signal()

    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self.centre = QPointF()

    def show_target(self, position: NormalisedPoint, screen_geometry: QRect) -> None:
        """Fill `screen_geometry`, and draw the target at `position`."""
        self.setGeometry(screen_geometry)
        self.showFullScreen()
        self.centre = QPointF(position[0] * self.width(), position[1] * self.height())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.create_painter(self) as painter:
            painter.fillRect(self.rect(), QColor(DARK.background))
            drawing.draw_disc(painter, self.centre, 14, DARK.accent)
            drawing.draw_disc(painter, self.centre, 4, DARK.background)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.key_pressed.emit()
