"""Painting primitives and image conversion for the custom widgets."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QWidget

from gazecore.arrays import Image
from gazecore.geometry import Rect
from gazedemo.gui import theme

_FULL_CIRCLE = 360 * 16  # Qt's angles are in sixteenths of a degree


def create_painter(widget: QWidget) -> QPainter:
    """Return an antialiasing painter on `widget`, for use in a `with` statement."""
    painter = QPainter(widget)
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    return painter


def convert_to_qimage(pixels: Image) -> QImage:
    """Return a copy of a greyscale or BGR array."""
    pixels = np.ascontiguousarray(pixels)
    height_px, width_px = pixels.shape[:2]
    formats = QImage.Format
    pixel_format = formats.Format_BGR888 if pixels.ndim == 3 else formats.Format_Grayscale8
    view = QImage(pixels.data, width_px, height_px, pixels.strides[0], pixel_format)
    return view.convertToFormat(formats.Format_RGB32)


def convert_to_qrect(rect: Rect) -> QRectF:
    """Return `rect` as Qt's type."""
    return QRectF(rect.left, rect.top, rect.width, rect.height)


def mirror_eye_crops(crops: Image) -> tuple[Image, Image]:
    """Return the left and the right eye of `NormalisedEyes.crops`, as a mirror shows them."""
    return crops[1], crops[0, :, ::-1]


def fit_rect(width: float, height: float, bounds: QRectF) -> QRectF:
    """Return the largest rectangle of this aspect ratio that is centred in `bounds`."""
    scale = min(bounds.width() / width, bounds.height() / height)
    rect = QRectF(0, 0, width * scale, height * scale)
    rect.moveCenter(bounds.center())
    return rect


def draw_text(painter: QPainter, rect: QRectF, text: str, size_px: int, colour: str) -> None:
    """Draw `text`, centred and wrapped in `rect`."""
    font = painter.font()
    font.setPixelSize(size_px)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def draw_card(
    painter: QPainter, rect: QRectF, fill_colour: str, border_colour: str, radius_px: int = 12
) -> None:
    """Draw a filled rectangle with rounded corners."""
    painter.setPen(QPen(QColor(border_colour), 2))
    painter.setBrush(QColor(fill_colour))
    painter.drawRoundedRect(rect, radius_px, radius_px)


def draw_disc(painter: QPainter, centre: QPointF, radius_px: float, colour: QColor | str) -> None:
    """Draw a filled circle without an outline."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(centre, radius_px, radius_px)


def draw_progress_ring(
    painter: QPainter,
    centre: QPointF,
    radius_px: float,
    progress: float,
    colour: str,
    background_colour: str,
) -> None:
    """Draw a clockwise arc of `progress`, from 0 to 1, on a contrasting band."""
    rect = QRectF(centre.x() - radius_px, centre.y() - radius_px, 2 * radius_px, 2 * radius_px)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(background_colour), 10), QPen(theme.apply_opacity(colour, 0.25), 5)):
        painter.setPen(pen)
        painter.drawEllipse(rect)
    painter.setPen(QPen(QColor(colour), 5, c=Qt.PenCapStyle.FlatCap))
    painter.drawArc(rect, _FULL_CIRCLE // 4, -round(_FULL_CIRCLE * progress))
