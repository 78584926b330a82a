"""Paints the gaze circle, the progress ring and target buttons, in the window or on the desktop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QRegion

from gazecore import DwellStatus, GazePoint, Target
from gazecore.interaction import CANCEL_TARGET_NAME, SelectionState
from gazedemo.gui import drawing, theme

_CANCEL_CAPTION = "Cancel"
_ZOOM_CAPTION = "Zooming in"
_CIRCLE_FILL_OPACITY = 0.12
_CIRCLE_HALF_WIDTH_PX = 3
_CENTRE_MARKER_RADIUS_PX = 6
_RING_HALF_WIDTH_PX = 5
_LABEL_SIZE_PX = (240, 28)
_LABEL_GAP_PX = 10
_LABEL_FONT_PX = 13
_STRIP_HEIGHT_PX = 64
_REPAINT_MARGINS = QMarginsF(7, 7, 7, 7)


@dataclass(frozen=True)
class FeedbackStyle:
    """The sizes of the feedback, and whether it has more than the circle's line and the ring."""

    ring_radius_px: int
    corner_radius_px: int
    has_details: bool  # the circle's fill and centre, and the ring's label


WINDOW_STYLE = FeedbackStyle(ring_radius_px=34, corner_radius_px=12, has_details=True)
# A desktop may have no translucent windows, and details would hide the control to be clicked.
DESKTOP_STYLE = FeedbackStyle(ring_radius_px=22, corner_radius_px=4, has_details=False)


@dataclass(frozen=True)
class _Ring:
    centre: QPointF
    progress: float
    label: str


@dataclass(frozen=True)
class FeedbackPainter:
    """The feedback for one frame, on a widget with the rectangle `bounds`.

    `scale` converts the pixels of `selection` and `point` to the widget's. `hold_reason` is the
    label of a dwell that is not advancing.
    """

    style: FeedbackStyle
    bounds: QRectF
    selection: SelectionState
    point: GazePoint | None = None
    scale: float = 1.0
    hold_reason: str = ""

    def map_target(self, target: Target) -> QRectF:
        """Return the bounds of `target` on the widget."""
        rect = drawing.convert_to_qrect(target)
        return QRectF(rect.topLeft() * self.scale, rect.size() * self.scale)

    def paint_buttons(
        self,
        painter: QPainter,
        targets: Sequence[Target],
        get_caption: Callable[[str], str],
        font_px: int,
        highlighted_names: Sequence[str] = (),
    ) -> None:
        """Paint `targets` as buttons. `get_caption` maps a target's name to its text."""
        colours = theme.colours
        for target in targets:
            is_highlighted = target.name in highlighted_names
            fill_colour = colours.text if is_highlighted else colours.panel
            text_colour = colours.background if is_highlighted else colours.text
            is_cancel = target.name == CANCEL_TARGET_NAME
            caption = _CANCEL_CAPTION if is_cancel else get_caption(target.name)
            rect = self.map_target(target)
            radius_px = self.style.corner_radius_px
            drawing.draw_card(painter, rect, fill_colour, colours.border, radius_px)
            drawing.draw_text(painter, rect, caption, font_px, text_colour)

    def paint_gaze(self, painter: QPainter) -> None:
        """Paint the 95% circle of the point, and the progress of the dwell or the zoom."""
        if circle := self._compute_circle():
            self._paint_circle(painter, *circle)
        if ring := self._compute_ring():
            self._paint_ring(painter, ring)

    def compute_repaint_region(self) -> QRegion:
        """Return a few rectangles that cover everything that `paint_gaze` paints."""
        region = QRegion()
        rects = []
        if circle := self._compute_circle():
            centre, radius_px = circle
            if self._is_rejected:  # the circle is large, and not filled
                region = _cover_outline(centre, radius_px, self.bounds.height())
                radius_px = 0
            rects.append(_bound_circle(centre, max(radius_px, _CENTRE_MARKER_RADIUS_PX)))
        if ring := self._compute_ring():
            rects.append(_bound_circle(ring.centre, self.style.ring_radius_px))
            rects.append(self._compute_label_rect(ring.centre))
        for rect in rects:
            region += rect.marginsAdded(_REPAINT_MARGINS).intersected(self.bounds).toAlignedRect()
        return region

    def compute_outline_mask(self) -> QRegion:
        """Return the exact region of the circle's line and of the ring."""
        region = QRegion()
        if circle := self._compute_circle():
            region += _create_annulus(*circle, _CIRCLE_HALF_WIDTH_PX)
        if ring := self._compute_ring():
            region += _create_annulus(ring.centre, self.style.ring_radius_px, _RING_HALF_WIDTH_PX)
        return region

    @property
    def _is_rejected(self) -> bool:
        return self.selection.dwell.status is DwellStatus.LOW_CONFIDENCE

    def _compute_circle(self) -> tuple[QPointF, float] | None:
        """Return the centre and the radius, which is limited because Qt's cost grows with it."""
        if self.point is None:
            return None
        radius_px = self.point.radius_px() * self.scale
        if radius_px > self.bounds.width() and not self.style.has_details:
            return None
        centre = QPointF(self.point.x, self.point.y) * self.scale
        return centre, min(radius_px, self.bounds.width() + self.bounds.height())

    def _compute_ring(self) -> _Ring | None:
        dwell = self.selection.dwell
        if dwell.target and dwell.progress > 0 and not dwell.clicked:
            return _Ring(self.map_target(dwell.target).center(), dwell.progress, self.hold_reason)
        if self.point and self.selection.zoom_progress > 0:
            centre = QPointF(self.point.x, self.point.y) * self.scale
            return _Ring(centre, self.selection.zoom_progress, _ZOOM_CAPTION)
        return None

    def _compute_label_rect(self, ring_centre: QPointF) -> QRectF:
        """Return a rectangle below the ring, or above it at the bottom of the widget."""
        width_px, height_px = _LABEL_SIZE_PX
        offset_px = self.style.ring_radius_px + _LABEL_GAP_PX
        left_px = min(max(ring_centre.x() - width_px / 2, 0), self.bounds.width() - width_px)
        top_px = ring_centre.y() + offset_px
        if top_px + height_px >= self.bounds.height():
            top_px = ring_centre.y() - offset_px - height_px
        return QRectF(left_px, top_px, width_px, height_px)

    def _paint_circle(self, painter: QPainter, centre: QPointF, radius_px: float) -> None:
        colour = theme.colours.warning if self._is_rejected else theme.colours.accent
        # A filled circle for a rejected point would make the screen flash in every blink.
        if self.style.has_details and not self._is_rejected:
            fill_colour = theme.apply_opacity(colour, _CIRCLE_FILL_OPACITY)
            drawing.draw_disc(painter, centre, radius_px, fill_colour)
        pen_style = Qt.PenStyle.DashLine if self._is_rejected else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(colour), 2, pen_style))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, radius_px, radius_px)
        if self.style.has_details:
            drawing.draw_disc(painter, centre, _CENTRE_MARKER_RADIUS_PX, colour)

    def _paint_ring(self, painter: QPainter, ring: _Ring) -> None:
        colours = theme.colours
        is_advancing = self.selection.dwell.status is DwellStatus.OPEN
        colour = colours.accent if is_advancing else colours.warning
        radius_px = self.style.ring_radius_px
        drawing.draw_progress_ring(
            painter, ring.centre, radius_px, ring.progress, colour, colours.background
        )
        if ring.label and self.style.has_details:
            rect = self._compute_label_rect(ring.centre)
            drawing.draw_card(painter, rect, colours.background, colour, radius_px=6)
            drawing.draw_text(painter, rect, ring.label, _LABEL_FONT_PX, colours.text)


def _bound_circle(centre: QPointF, radius_px: float) -> QRectF:
    return QRectF(centre.x() - radius_px, centre.y() - radius_px, 2 * radius_px, 2 * radius_px)


def _create_annulus(centre: QPointF, radius_px: float, half_width_px: int) -> QRegion:
    outer_rect = _bound_circle(centre, radius_px + half_width_px).toRect()
    inner_rect = _bound_circle(centre, max(radius_px - half_width_px, 0)).toRect()
    ellipse = QRegion.RegionType.Ellipse
    return QRegion(outer_rect, ellipse) - QRegion(inner_rect, ellipse)


def _cover_outline(centre: QPointF, radius_px: float, height_px: float) -> QRegion:
    """Cover a circle's line with two rectangles a strip. Qt clips to an annulus more slowly."""
    outer_radius_px = radius_px + _CIRCLE_HALF_WIDTH_PX
    inner_radius_px = radius_px - _CIRCLE_HALF_WIDTH_PX
    region = QRegion()
    for top_px in range(0, math.ceil(height_px), _STRIP_HEIGHT_PX):
        distance_px = abs(top_px + _STRIP_HEIGHT_PX / 2 - centre.y())
        min_distance_px = max(distance_px - _STRIP_HEIGHT_PX / 2, 0)
        max_distance_px = distance_px + _STRIP_HEIGHT_PX / 2
        if min_distance_px >= outer_radius_px:
            continue
        outer_x_px = math.sqrt(outer_radius_px**2 - min_distance_px**2)
        inner_x_px = math.sqrt(max(inner_radius_px**2 - max_distance_px**2, 0))
        for left_px in (centre.x() - outer_x_px, centre.x() + inner_x_px):
            strip = QRectF(left_px, top_px, outer_x_px - inner_x_px, _STRIP_HEIGHT_PX)
            region += strip.toAlignedRect()
    return region
