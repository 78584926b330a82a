"""The steps of the guided start in a row, with the current one marked."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gazedemo.gui import drawing, theme
from gazedemo.gui.icons import Icon, draw_icon
from gazedemo.state import GuideStep

_STEPS = {
    GuideStep.CAMERA: ("Camera", Icon.CAMERA),
    GuideStep.POSITION: ("Position", Icon.PERSON),
    GuideStep.CALIBRATION: ("Calibration", Icon.GRID),
    GuideStep.FIRST_CLICK: ("First click", Icon.POINTER),
}
_RADIUS_PX = 21
_STEP_WIDTH_PX = 190
_CAPTION_HEIGHT_PX = 28


class StepBar(QWidget):
    """Draws a tick for each finished step."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(2 * _RADIUS_PX + _CAPTION_HEIGHT_PX)
        self._step_index = 0

    def show_step(self, step: GuideStep) -> None:
        """Mark `step` as the current one."""
        self._step_index = [*_STEPS].index(step)
        self.setAccessibleName(f"Step {self._step_index + 1} of {len(_STEPS)}: {_STEPS[step][0]}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        first_x_px = (self.width() - (len(_STEPS) - 1) * _STEP_WIDTH_PX) / 2
        with drawing.create_painter(self) as painter:
            for index, (caption, icon) in enumerate(_STEPS.values()):
                centre = QPointF(first_x_px + index * _STEP_WIDTH_PX, _RADIUS_PX)
                is_reached = index <= self._step_index
                fill_colour = colours.accent if is_reached else colours.border
                if index:
                    painter.setPen(QPen(QColor(fill_colour), 2))
                    painter.drawLine(centre - QPointF(_STEP_WIDTH_PX - _RADIUS_PX, 0), centre)
                drawing.draw_disc(painter, centre, _RADIUS_PX, fill_colour)
                icon_colour = colours.background if is_reached else colours.secondary_text
                is_finished = index < self._step_index
                draw_icon(painter, Icon.CHECK if is_finished else icon, centre, 24, icon_colour)
                rect = QRectF(0, 2 * _RADIUS_PX, _STEP_WIDTH_PX, _CAPTION_HEIGHT_PX)
                rect.moveLeft(centre.x() - _STEP_WIDTH_PX / 2)
                text_colour = colours.text if index == self._step_index else colours.secondary_text
                drawing.draw_text(painter, rect, caption, 14, text_colour)
