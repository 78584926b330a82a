"""A live checklist of the conditions for good tracking."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gazecore.estimation import QualityIssue
from gazedemo import text
from gazedemo.gui import drawing, theme
from gazedemo.gui.icons import Icon, draw_icon


@dataclass(frozen=True)
class _Check:
    icon: Icon
    caption: str  # while it has none of `issues`
    issues: tuple[QualityIssue, ...]


_CHECKS = (
    _Check(
        Icon.PERSON,
        "Face in view",
        (QualityIssue.NO_FACE, QualityIssue.OFF_CENTRE, QualityIssue.TURNED),
    ),
    _Check(Icon.DISTANCE, "Distance", (QualityIssue.TOO_FAR, QualityIssue.TOO_CLOSE)),
    _Check(Icon.LIGHT, "Light", (QualityIssue.TOO_DARK, QualityIssue.BACKLIT)),
    _Check(Icon.EYE, "Eyes", (QualityIssue.GLARE, QualityIssue.UNCLEAR)),
)
_MIN_ROW_HEIGHT_PER_FONT_SIZE = 1.4
_MAX_ROW_HEIGHT_PER_FONT_SIZE = 2.8


class QualityChecklist(QWidget):
    """Marks each check as passed, failed or unknown. It is blank if its rows do not fit."""

    def __init__(self, font_size_px: int) -> None:
        super().__init__()
        self.setAccessibleName("Checklist of position and light")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self._font_size_px = font_size_px
        self._issues: Sequence[QualityIssue] | None = None

    def show_issues(self, issues: Sequence[QualityIssue] | None) -> None:
        """Display `issues`. None means that there are no frames."""
        if issues != self._issues:
            self._issues = issues
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, round(len(_CHECKS) * _MAX_ROW_HEIGHT_PER_FONT_SIZE * self._font_size_px))

    def paintEvent(self, event: QPaintEvent) -> None:
        row_height_px = self.height() / len(_CHECKS)
        if row_height_px < _MIN_ROW_HEIGHT_PER_FONT_SIZE * self._font_size_px:
            return
        with drawing.create_painter(self) as painter:
            for index, check in enumerate(_CHECKS):
                rect = QRectF(0, index * row_height_px, self.width(), row_height_px)
                self._paint_check(painter, check, rect)

    def _paint_check(self, painter: QPainter, check: _Check, rect: QRectF) -> None:
        colours = theme.colours
        issues = self._issues
        issue = next((issue for issue in issues or () if issue in check.issues), None)
        icon_size_px = 1.35 * self._font_size_px
        icon_offset = QPointF(rect.width() / 2 - icon_size_px / 2, 0)
        caption = check.caption
        colour = colours.secondary_text
        if issue:
            caption = text.QUALITY_ISSUE_CAPTIONS[issue][0]
            colour = colours.warning
            draw_icon(painter, Icon.WARNING, rect.center() + icon_offset, icon_size_px, colour)
        elif issues is not None and QualityIssue.NO_FACE not in issues:
            colour = colours.text
            mark_centre = rect.center() + icon_offset
            draw_icon(painter, Icon.CHECK, mark_centre, icon_size_px, colours.accent)
        draw_icon(painter, check.icon, rect.center() - icon_offset, icon_size_px, colour)
        font = painter.font()
        font.setPixelSize(self._font_size_px)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        text_rect = rect.adjusted(1.6 * icon_size_px, 0, 0, 0)
        painter.drawText(text_rect, Qt.AlignmentFlag.AlignVCenter, caption)
