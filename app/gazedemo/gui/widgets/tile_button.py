"""A gaze button with an icon above its caption."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStyle, QStyleOptionButton

from gazedemo.gui import drawing, theme
from gazedemo.gui.icons import Icon, draw_icon
from gazedemo.gui.widgets.gaze_button import GazeButton

_MIN_SIZE = QSize(40, 44)
_PADDING_PX = 4
_MIN_BOTTOM_MARGIN_PX = 16
_DWELL_RING_RADIUS_PX = 44
_FONT_SIZE_RANGE_PX = (13, 22)
_ICON_SIZE_RANGE_PX = (20, 44)
_TEXT_FLAGS = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap


class TileButton(GazeButton):
    """Fills its layout cell. If there is room, the caption is below the dwell's progress ring."""

    def __init__(self, caption: str, icon: Icon | None = None) -> None:
        super().__init__(caption)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._icon = icon
        self.detail = ""

    def set_icon(self, icon: Icon | None) -> None:
        """Replace the icon."""
        self._icon = icon
        self.update()

    def set_detail(self, detail: str) -> None:
        """Show `detail` as plain text under the caption."""
        self.detail = detail
        self.setAccessibleDescription(detail)
        self.update()

    def sizeHint(self) -> QSize:
        return _MIN_SIZE

    def minimumSizeHint(self) -> QSize:
        return _MIN_SIZE

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        with drawing.create_painter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_PushButtonBevel, option, painter, self
            )
            self._paint_contents(painter)

    def _paint_contents(self, painter: QPainter) -> None:
        text_colour, highlight_colour = self._select_colours()
        font = QFont(self.font())
        side_px = min(self.width(), self.height())
        font.setPixelSize(round(np.clip(side_px / 12, *_FONT_SIZE_RANGE_PX)))
        bounds = self.rect().adjusted(_PADDING_PX, 0, -_PADDING_PX, 0)
        metrics = QFontMetrics(font)
        caption_flags = _TEXT_FLAGS | Qt.TextFlag.TextShowMnemonic
        caption_height_px = metrics.boundingRect(bounds, caption_flags, self.text()).height()
        text_height_px = caption_height_px
        if self.detail:
            text_height_px += metrics.boundingRect(bounds, _TEXT_FLAGS, self.detail).height()

        icon_size_px = np.clip(0.28 * side_px, *_ICON_SIZE_RANGE_PX) if self._icon else 0.0
        icon_y_px = self.height() / 2
        text_top_px = icon_y_px + _DWELL_RING_RADIUS_PX
        if text_top_px + text_height_px + _MIN_BOTTOM_MARGIN_PX > self.height():
            gap_px = 0.15 * icon_size_px
            icon_y_px -= (gap_px + text_height_px) / 2
            text_top_px = icon_y_px + icon_size_px / 2 + gap_px

        if self._icon:
            centre = QPointF(self.width() / 2, icon_y_px)
            draw_icon(painter, self._icon, centre, icon_size_px, highlight_colour)
        text_rect = QRectF(bounds.left(), text_top_px, bounds.width(), text_height_px)
        painter.setFont(font)
        painter.setPen(QColor(text_colour))
        painter.drawText(text_rect, caption_flags, self.text())
        painter.setPen(QColor(highlight_colour))
        painter.drawText(text_rect.translated(0, caption_height_px), _TEXT_FLAGS, self.detail)

    def _select_colours(self) -> tuple[str, str]:
        """Return the colour of the caption, and that of the icon and the detail."""
        colours = theme.colours
        if not self.isEnabled():
            return colours.secondary_text, colours.secondary_text
        if self.objectName() == "tab":
            if self.isChecked():
                return colours.accent, colours.accent
            return colours.text, colours.secondary_text
        if self.objectName() == "main" or self.isChecked() or self.is_highlighted:
            return colours.background, colours.background
        return colours.text, colours.accent if self.objectName() == "cell" else colours.text
