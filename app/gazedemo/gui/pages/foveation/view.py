"""A widget that renders a scene at full resolution only around the gaze point."""

from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QBrush,
    QHideEvent,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from gazecore import GazePoint
from gazecore.interaction import FOVEATION_COVERAGE, RING_PIXEL_PITCHES, compute_ring_radii_px

_MARGIN_DECAY_RATE = 0.15  # for each repaint; growth is immediate, so the gaze stays covered
_REPAINT_INTERVAL_MS = 16

type ScenePainter = Callable[[QPainter, QRectF], None]


class FoveatedView(QWidget):
    """Fills concentric rings from precomputed copies of the scene, coarser with each ring."""

    _levels: list[QBrush]  # one for each ring
    _levels_size: QSize

    def __init__(self, paint_scene: ScenePainter) -> None:
        super().__init__()
        self.setAccessibleName("Foveated picture")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.point: GazePoint | None = None  # in widget coordinates; None disables foveation
        self._margin_px = 0.0
        self._repaint_timer = QTimer(
            self, interval=_REPAINT_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer
        )
        self._repaint_timer.timeout.connect(self.update)
        self.set_scene(paint_scene)

    def set_scene(self, paint_scene: ScenePainter) -> None:
        """Display what `paint_scene` paints."""
        self._paint_scene = paint_scene
        self._release_levels()

    def showEvent(self, event: QShowEvent) -> None:
        self._repaint_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._repaint_timer.stop()
        self._release_levels()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.size() * self.devicePixelRatioF()
        if size != self._levels_size:
            self._levels = self._render_levels(size)
            self._levels_size = size
        with QPainter(self) as painter:
            if self.point is None:
                painter.fillRect(self.rect(), self._levels[0])
            else:
                self._paint_rings(painter, self.point)

    def _paint_rings(self, painter: QPainter, point: GazePoint) -> None:
        required_px = point.radius_px(FOVEATION_COVERAGE)
        decayed_px = self._margin_px + _MARGIN_DECAY_RATE * (required_px - self._margin_px)
        self._margin_px = max(required_px, decayed_px)
        radii_px = [*compute_ring_radii_px(self._margin_px, point.distance_px), None]
        inner_path = QPainterPath()
        for level, radius_px in zip(self._levels, radii_px, strict=True):
            outer_path = QPainterPath()
            if radius_px is None:
                outer_path.addRect(self.rect())
            else:
                outer_path.addEllipse(QPointF(point.x, point.y), radius_px, radius_px)
            ring_path = QPainterPath(outer_path)
            ring_path.addPath(inner_path)  # the odd-even fill rule leaves the overlap empty
            painter.fillPath(ring_path, level)
            inner_path = outer_path

    def _release_levels(self) -> None:
        self._levels = []
        self._levels_size = QSize()

    def _render_levels(self, size: QSize) -> list[QBrush]:
        scene = QImage(size, QImage.Format.Format_RGB32)
        scene.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(scene) as painter:
            self._paint_scene(painter, QRectF(self.rect()))
        coarse_images = [_reduce_resolution(scene, pitch) for pitch in RING_PIXEL_PITCHES[1:]]
        return [QBrush(image) for image in (scene, *coarse_images)]


def _reduce_resolution(image: QImage, pixel_pitch: float) -> QImage:
    """Return a copy of `image` that is downsampled by `pixel_pitch`, and upsampled again."""
    result = image.copy()
    size_px = (image.width(), image.height())
    pixels = np.frombuffer(result.bits(), np.uint8).reshape(image.height(), -1, 4)
    coarse_size_px = [max(round(side_px / pixel_pitch), 1) for side_px in size_px]
    coarse_pixels = cv2.resize(pixels, coarse_size_px, interpolation=cv2.INTER_AREA)
    cv2.resize(coarse_pixels, size_px, dst=pixels)
    return result
