"""Paints the gaze keyboard, in the window or on the desktop."""

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from gazecore.geometry import Rect
from gazecore.interaction.writing import Key, KeyboardState, Letter, TypeWord
from gazedemo.gui import drawing, theme

_KEY_MARGINS = QMarginsF(4, 4, 4, 4)
_LABEL_MARGINS = QMarginsF(8, 4, 8, 4)
_TEXT_MARGINS = QMarginsF(16, 0, 16, 0)
_LARGE_FONT_PX = 36
_COMMAND_FONT_PX = 22
_MIN_FONT_PX = 15
_MAX_LABEL_LENGTH = 90
_PROGRESS_OPACITY = 0.45
_TRAIL_OPACITY = 0.35
_TRAIL_WIDTH_PX = 4
_GLANCE_RADIUS_PX = 8
_MAX_VISIBLE_TEXT_LENGTH = 200
TEXT_FONT_PX = 30


def map_rect(rect: Rect, scale: float = 1.0) -> QRectF:
    """Return `rect` in a widget's pixels, which are `scale` times the keyboard's."""
    return QRectF(rect.left * scale, rect.top * scale, rect.width * scale, rect.height * scale)


def map_key(rect: Rect, scale: float = 1.0) -> QRectF:
    """Return the visible part of a key's `rect`, without the gaps between keys."""
    return map_rect(rect, scale).marginsRemoved(_KEY_MARGINS)


def paint_keys(painter: QPainter, state: KeyboardState, scale: float = 1.0) -> None:
    """Paint the keys, the progress of a dwell, and the glances of the current word."""
    painter.fillRect(map_rect(state.layout.area, scale), QColor(theme.colours.background))
    selection = state.selection
    selected_faces = selection.choices or ([selection.key.face] if selection.key else [])
    for key in state.keys:
        progress = selection.progress if key.face in selected_faces else 0.0
        _paint_key(painter, key, map_key(key.rect, scale), progress, selection.is_advancing)
    points = [QPointF(point.x, point.y) * scale for point in state.glance_points]
    colour = theme.apply_opacity(theme.colours.accent, _TRAIL_OPACITY)
    painter.setPen(QPen(colour, _TRAIL_WIDTH_PX))
    painter.drawPolyline(points)
    for point in points:
        drawing.draw_disc(painter, point, _GLANCE_RADIUS_PX, colour)


def paint_typed_text(painter: QPainter, state: KeyboardState, scale: float) -> None:
    """Paint the end of what has been typed into another program, unless a choice covers it."""
    if state.is_choice:
        return
    rect = map_rect(state.layout.text_rect, scale).marginsRemoved(_TEXT_MARGINS)
    font = painter.font()
    font.setPixelSize(TEXT_FONT_PX)
    painter.setFont(font)
    painter.setPen(QColor(theme.colours.text))
    text = state.text[-_MAX_VISIBLE_TEXT_LENGTH:] + "|"
    text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideLeft, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text)


def _paint_key(
    painter: QPainter, key: Key, rect: QRectF, progress: float, is_advancing: bool
) -> None:
    colours = theme.colours
    face = key.face
    fill_colour = colours.background if isinstance(face.action, Letter) else colours.panel
    progress_colour = colours.accent if is_advancing else colours.warning
    border_colour = progress_colour if progress > 0 else colours.border
    drawing.draw_card(
        painter, rect, colours.text if face.is_highlighted else fill_colour, border_colour
    )
    if progress > 0:  # it grows from the centre, so that it does not draw the gaze to an edge
        progress_rect = QRectF(QPointF(), rect.size() * progress)
        progress_rect.moveCenter(rect.center())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.apply_opacity(progress_colour, _PROGRESS_OPACITY))
        painter.drawRoundedRect(progress_rect, 12, 12)
    label = face.label
    if len(label) > _MAX_LABEL_LENGTH:
        label = label[:_MAX_LABEL_LENGTH] + "…"
    is_large = len(label) == 1 or isinstance(face.action, TypeWord)
    label_rect = rect.marginsRemoved(_LABEL_MARGINS)
    font_px = _fit_font_px(
        painter, label, label_rect, _LARGE_FONT_PX if is_large else _COMMAND_FONT_PX
    )
    text_colour = colours.background if face.is_highlighted else colours.text
    drawing.draw_text(painter, label_rect, label, font_px, text_colour)


def _fit_font_px(painter: QPainter, label: str, rect: QRectF, max_font_px: int) -> int:
    """Return the size at which the longest word of `label` fits the width of `rect`."""
    font = painter.font()
    font.setPixelSize(max_font_px)
    width_px = max(map(QFontMetricsF(font).horizontalAdvance, label.split()), default=0)
    return max(int(max_font_px * min(rect.width() / max(width_px, 1), 1)), _MIN_FONT_PX)
