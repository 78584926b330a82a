"""The camera preview."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from gazecore import Observation, Sample
from gazecore.arrays import Image
from gazecore.estimation import build_camera_matrix
from gazedemo import text
from gazedemo.gui import drawing, theme

_EYE_MARKER_RADIUS_MM = 18.0
_GAZE_LINE_LENGTH_MM = 70.0
_MIN_REPAINT_INTERVAL_S = 0.085  # every third frame at 30 Hz
_CAPTION_HEIGHT_PX = 22


class CameraPreview(QWidget):
    """Shows the latest frame as a mirror would, with a marker and a gaze ray on each eye."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Camera preview")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.is_simulated = False
        self._sample: Sample | None = None
        self._painted_t_s = 0.0

    def show_sample(self, sample: Sample | None) -> None:
        """Display `sample`, or a placeholder for None."""
        self._sample = sample
        if sample is None:
            self.update()
        elif not 0 <= sample.frame.t_s - self._painted_t_s < _MIN_REPAINT_INTERVAL_S:
            self._painted_t_s = sample.frame.t_s
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        sample = self._sample
        bounds = QRectF(self.rect())
        with drawing.create_painter(self) as painter:
            if sample is None:
                drawing.draw_text(painter, bounds, "No picture", 16, theme.colours.secondary_text)
                return
            height_px, width_px = sample.frame.image_bgr.shape[:2]
            rect = drawing.fit_rect(width_px, height_px, bounds)
            needs_flip = not (sample.profile and sample.profile.is_mirrored)
            self._paint_image(painter, sample.frame.image_bgr, rect, needs_flip)
            if sample.seen and not sample.frame.views:
                _paint_eye_markers(painter, sample.seen, (width_px, height_px), rect, needs_flip)
            if self.is_simulated:
                _paint_simulation_caption(painter, rect)

    def _paint_image(self, painter: QPainter, image: Image, rect: QRectF, needs_flip: bool) -> None:
        size = (rect.size() * self.devicePixelRatio()).toSize().expandedTo(QSize(1, 1))
        pixels = cv2.resize(image, (size.width(), size.height()))  # several times faster than Qt
        if needs_flip:
            pixels = cv2.flip(pixels, 1)
        painter.drawImage(rect.toRect(), drawing.convert_to_qimage(np.asarray(pixels, np.uint8)))


def _paint_eye_markers(
    painter: QPainter,
    observation: Observation,
    frame_size_px: tuple[int, int],
    rect: QRectF,
    needs_flip: bool,
) -> None:
    scale = rect.width() / frame_size_px[0]
    if needs_flip:
        painter.setTransform(QTransform(-scale, 0, 0, scale, rect.right(), rect.top()))
    else:
        painter.setTransform(QTransform(scale, 0, 0, scale, rect.left(), rect.top()))
    camera_matrix = build_camera_matrix(*frame_size_px)
    for eye in observation.eyes:
        ends_mm = np.array([eye.origin_mm, eye.origin_mm + _GAZE_LINE_LENGTH_MM * eye.direction])
        start, end = (QPointF(x / z, y / z) for x, y, z in ends_mm @ camera_matrix.T)
        radius_px = _EYE_MARKER_RADIUS_MM * camera_matrix[0, 0] / eye.origin_mm[2]
        colour = theme.DARK.warning if eye.closed else theme.DARK.accent
        painter.setPen(QPen(QColor(colour), 1.5 / scale))
        painter.drawEllipse(start, radius_px, radius_px)
        if not eye.closed:
            painter.drawLine(start, end)
    painter.resetTransform()


def _paint_simulation_caption(painter: QPainter, image_rect: QRectF) -> None:
    rect = image_rect.adjusted(0, image_rect.height() - _CAPTION_HEIGHT_PX, 0, 0)
    painter.fillRect(rect, theme.apply_opacity(theme.DARK.background, 0.75))
    drawing.draw_text(painter, rect, text.SIMULATED_USER, 12, theme.DARK.text)
