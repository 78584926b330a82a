"""The eye crops that the networks receive."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gazecore import Observation
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX
from gazecore.geometry import sigma_to_degrees
from gazedemo.gui import drawing, theme

_CAPTION_HEIGHT_PX = 24


class EyeCropsView(QWidget):
    """Shows both crops as a mirror would, each with its expected error."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The eyes as the networks see them")
        self.setFixedHeight(3 * CROP_HEIGHT_PX + _CAPTION_HEIGHT_PX)
        self.threshold = 0.0  # a σ̂ from here on is shown in the warning colour
        self._observation: Observation | None = None

    def show_observation(self, observation: Observation | None) -> None:
        """Display the crops of `observation`, or nothing for None."""
        self._observation = observation
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if observation := self._observation:
            with drawing.create_painter(self) as painter:
                for column in range(2):
                    self._paint_eye(painter, observation, column)

    def _paint_eye(self, painter: QPainter, observation: Observation, column: int) -> None:
        eye_index = 1 - column  # the arrays hold the right eye first
        column_width_px = self.width() / 2
        cell = QRectF(column * column_width_px, 0, column_width_px, self.height())
        cell.adjust(4, 0, -4, -_CAPTION_HEIGHT_PX)
        image_rect = drawing.fit_rect(CROP_WIDTH_PX, CROP_HEIGHT_PX, cell)
        crop = drawing.mirror_eye_crops(observation.views.crops)[column]
        painter.drawImage(image_rect, drawing.convert_to_qimage(crop))

        sigma = float(observation.network_output.sigma[eye_index])
        status = f"expected error {sigma_to_degrees(sigma):.1f}°"
        if observation.network_output.closed[eye_index]:
            status = "closed"
        name = ("Left", "Right")[column]
        colour = theme.colours.text if sigma < self.threshold else theme.colours.warning
        caption_rect = QRectF(cell.left(), image_rect.bottom(), cell.width(), _CAPTION_HEIGHT_PX)
        drawing.draw_text(painter, caption_rect, f"{name}: {status}", 13, colour)
