"""Positions the labels of the error map outside its circles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF

_GAP_PX = 4
_DIRECTION_COUNT = 16
_DISTANCE_STEP_PX = 6
_MAX_DISTANCE_PX = 300


@dataclass(frozen=True)
class Circle:
    """An area that no label may cover."""

    centre: QPointF
    radius_px: float

    def intersects_rect(self, rect: QRectF) -> bool:
        """Return whether `rect` has a point within the circle, or within a small gap of it."""
        x, y = self.centre.x(), self.centre.y()
        dx_px = max(rect.left() - x, x - rect.right(), 0)
        dy_px = max(rect.top() - y, y - rect.bottom(), 0)
        return math.hypot(dx_px, dy_px) < self.radius_px + _GAP_PX


def position_label(
    anchor: QPointF,
    size: QSizeF,
    bounds: QRectF,
    circles: Sequence[Circle],
    other_labels: Sequence[QRectF],
) -> QRectF:
    """Return the free rectangle of `size` in `bounds` that is nearest to `anchor`.

    If `circles` leave none, return the nearest one that is clear of `other_labels`.
    """
    fallback_rect = None
    for distance_px in range(round(size.height()), _MAX_DISTANCE_PX, _DISTANCE_STEP_PX):
        for index in range(_DIRECTION_COUNT):
            angle_rad = math.tau * index / _DIRECTION_COUNT
            rect = QRectF(QPointF(), size)
            rect.moveCenter(
                anchor + QPointF(math.sin(angle_rad), math.cos(angle_rad)) * distance_px
            )
            if not bounds.contains(rect) or any(map(rect.intersects, other_labels)):
                continue
            if not any(circle.intersects_rect(rect) for circle in circles):
                return rect
            fallback_rect = fallback_rect or rect
    return fallback_rect or QRectF(anchor, size)
