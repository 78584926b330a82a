"""Paints the choices of an ambiguous fixation: a card for each, and a mark on each control."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QRegion

from gazecore import Target
from gazecore.interaction.desktop import CARD_NAMES, Choice, OverlayState
from gazedemo import text
from gazedemo.gui import drawing, theme

# Okabe and Ito's palette, lightened for black text. The arrows make the colours redundant.
_PALETTE = ("#f0a830", "#7cc7f0", "#3fc9a0", "#f0e442", "#e39ac2", "#ff8a50", "#c9c9c9", "#a9a0ff")
_CARD_COLOURS = dict(zip(CARD_NAMES, _PALETTE, strict=True))
_INK_COLOUR = "#000000"
_OUTLINE_PX = 2
_HIGHLIGHT_PX = 5
_BADGE_PX = 18
_BADGE_FONT_PX = 16
_ARROW_FONT_PX = 32
_CAPTION_FONT_PX = 20
_CAPTION_MARGIN_PX = 12
_CROSSHAIR_RADIUS_PX = 14
_CROSSHAIR_GAP_PX = 4


@dataclass(frozen=True)
class ChoicePainter:
    """The snapping feedback of `state`. `scale` converts its pixels to those of `bounds`."""

    state: OverlayState
    bounds: QRect
    scale: float

    def compute_mask(self) -> QRegion:
        """Return the region that `paint_marks` and `paint_cards` fill."""
        mask = QRegion()
        for region, _ in self._list_outlines():
            mask += region
        for _, control in self._list_controls():
            mask += self._compute_badge_rect(control)
        for choice in self.state.choices:
            mask += self._map_target(choice.card)
        return mask

    def paint_marks(self, painter: QPainter) -> None:
        """Paint the outlines and the arrows of the controls, and the head pointer."""
        for region, colour in self._list_outlines():
            painter.save()
            painter.setClipRegion(region)
            painter.fillRect(region.boundingRect(), QColor(colour))
            painter.restore()
        for choice, control in self._list_controls():
            rect = QRectF(self._compute_badge_rect(control))
            painter.fillRect(rect, QColor(_CARD_COLOURS[choice.card.name]))
            drawing.draw_text(painter, rect, choice.card.name, _BADGE_FONT_PX, _INK_COLOUR)

    def paint_cards(self, painter: QPainter) -> None:
        """Paint each card with its arrow at the centre, which is the position to fixate."""
        font = painter.font()
        font.setPixelSize(_CAPTION_FONT_PX)
        metrics = QFontMetrics(font)
        for choice in self.state.choices:
            rect = QRectF(self._map_target(choice.card))
            is_highlighted = choice.card == self.state.selection.dwell.target
            colour = _CARD_COLOURS[choice.card.name]
            painter.fillRect(rect, QColor(_INK_COLOUR))
            border_px = 2 * _HIGHLIGHT_PX if is_highlighted else 1
            painter.fillRect(rect.adjusted(border_px, border_px, -border_px, -border_px), colour)
            drawing.draw_text(painter, rect, choice.card.name, _ARROW_FONT_PX, _INK_COLOUR)
            row = QRectF(rect.left(), rect.top(), rect.width(), rect.height() * 0.4)
            for caption in text.format_choice_captions(choice):
                width_px = round(rect.width()) - 2 * _CAPTION_MARGIN_PX
                elided = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, width_px)
                drawing.draw_text(painter, row, elided, _CAPTION_FONT_PX, _INK_COLOUR)
                row.moveBottom(rect.bottom())

    def _list_controls(self) -> Iterator[tuple[Choice, Target]]:
        for choice in self.state.choices:
            for candidate in choice.candidates:
                if candidate.target:
                    yield choice, candidate.target

    def _list_outlines(self) -> Iterator[tuple[QRegion, str]]:
        for choice, control in self._list_controls():
            yield self._create_outline(control, _OUTLINE_PX), _CARD_COLOURS[choice.card.name]
        if highlighted := self.state.highlighted_control:
            yield self._create_outline(highlighted, _HIGHLIGHT_PX + 1), theme.colours.background
            yield self._create_outline(highlighted, _HIGHLIGHT_PX - 1), theme.colours.accent
        if self.state.head_pointer_px:
            x, y = self.state.head_pointer_px
            centre = QPoint(round(x * self.scale), round(y * self.scale))
            yield _create_crosshair(centre, half_width_px=2), theme.colours.background
            yield _create_crosshair(centre, half_width_px=1), theme.colours.accent

    def _create_outline(self, control: Target, width_px: int) -> QRegion:
        rect = self._map_target(control)
        return QRegion(rect + QMargins(width_px, width_px, width_px, width_px)) - QRegion(rect)

    def _compute_badge_rect(self, control: Target) -> QRect:
        """Return a square at the right end of a wide control, or else above or below it."""
        rect = self._map_target(control)
        badge = QRect(0, 0, _BADGE_PX, _BADGE_PX)
        badge.moveCenter(rect.center())
        if rect.width() > 3 * _BADGE_PX:
            badge.moveRight(rect.right())
        elif rect.top() - _BADGE_PX >= self.bounds.top():
            badge.moveBottom(rect.top() - 1)
        else:
            badge.moveTop(rect.bottom() + 1)
        return badge

    def _map_target(self, target: Target) -> QRect:
        rect = drawing.convert_to_qrect(target)
        return QRectF(rect.topLeft() * self.scale, rect.size() * self.scale).toRect()


def _create_crosshair(centre: QPoint, half_width_px: int) -> QRegion:
    """Return a cross whose centre is open, so that it does not hide the selected pixel."""

    def create_box(x_radius_px: int, y_radius_px: int) -> QRegion:
        margins = QMargins(x_radius_px, y_radius_px, x_radius_px, y_radius_px)
        return QRegion(QRect(centre, centre) + margins)

    cross = create_box(_CROSSHAIR_RADIUS_PX, half_width_px)
    cross += create_box(half_width_px, _CROSSHAIR_RADIUS_PX)
    return cross - create_box(_CROSSHAIR_GAP_PX, _CROSSHAIR_GAP_PX)
