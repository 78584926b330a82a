"""A map of the screen with the error at each calibration target."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from gazecore.calibration import MAX_FAIR_ERROR_DEG, TargetResult, ValidationResult
from gazedemo.gui import drawing, theme
from gazedemo.gui.calibration.label_layout import Circle, position_label
from gazedemo.gui.icons import Icon, draw_icon
from gazedemo.gui.widgets import connect_button

_BUTTON_SIZE_PX = 26
_MARKER_RADIUS_PX = 10
_FONT_SIZE_PX = 13
_LABEL_HEIGHT_PX = 18
_LEGEND_HEIGHT_PX = 34
_LEGEND_SYMBOL_WIDTH_PX = 30
_LEGEND_GAP_PX = 14


class ErrorMap(QWidget):
    """Draws a line from each target to its gaze point, and the validation targets' 95% circles."""

    target_clicked = Signal(int)  # its trial index

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Map of errors")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.target_buttons: list[QPushButton] = []
        self.label_rects: dict[int, QRectF] = {}  # by trial index
        self._targets: list[TargetResult] = []
        self._screen_size_px = (1.0, 1.0)

    def show_result(self, result: ValidationResult) -> None:
        """Display the targets of `result`, each under a transparent button."""
        self._targets = result.targets
        self._screen_size_px = result.profile.screen.size_px
        for button in self.target_buttons:
            button.hide()
            button.deleteLater()
        self.target_buttons = [
            self._create_button(number, target) for number, target in enumerate(self._targets, 1)
        ]
        self._arrange_buttons()
        self._arrange_labels()
        self.update()

    def list_circles(self) -> list[Circle]:
        """Return the 95% circle of each validation target that has a gaze point."""
        scale = self._compute_scale()
        return [
            Circle(self._map_position(point.x, point.y), point.radius_px() * scale)
            for target in self._targets
            if target.is_validation and (point := target.point)
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()
        self._arrange_labels()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        map_rect = self._compute_map_rect()
        with drawing.create_painter(self) as painter:
            drawing.draw_card(painter, map_rect, colours.panel, colours.border, 6)
            self._paint_legend(painter, QPointF(map_rect.left(), map_rect.bottom()))
            painter.setClipRect(map_rect)
            for circle in self.list_circles():
                _paint_circle(painter, circle.centre, circle.radius_px)
            for target in self._targets:
                self._paint_target(painter, target)

    def _paint_target(self, painter: QPainter, target: TargetResult) -> None:
        colours = theme.colours
        centre = self._map_position(*target.target_px)
        is_missed = is_target_missed(target)
        if label_rect := self.label_rects.get(target.trial_index):
            painter.setPen(QPen(QColor(colours.secondary_text), 1, Qt.PenStyle.DotLine))
            painter.drawLine(centre, label_rect.center())
            painter.fillRect(label_rect, QColor(colours.panel))
            colour = colours.warning if is_missed else colours.text
            drawing.draw_text(painter, label_rect, _format_error(target), _FONT_SIZE_PX, colour)
        if point := target.point:
            colour = colours.warning if is_missed else colours.accent
            _paint_error_line(painter, centre, self._map_position(point.x, point.y), colour)
        _paint_marker(painter, centre, is_missed)

    def _paint_legend(self, painter: QPainter, corner: QPointF) -> None:
        line_offset = QPointF(8, 0)
        entries: dict[str, Callable[[QPointF], None]] = {
            "Target": lambda centre: _paint_marker(painter, centre, is_missed=False),
            "Your gaze": lambda centre: _paint_error_line(
                painter, centre - line_offset, centre + line_offset, theme.colours.accent
            ),
            "Should hold the target": lambda centre: _paint_circle(painter, centre, 10),
            "Missed": lambda centre: _paint_marker(painter, centre, is_missed=True),
        }
        left_px = corner.x()
        for caption, paint_symbol in entries.items():
            symbol_rect = QRectF(left_px, corner.y(), _LEGEND_SYMBOL_WIDTH_PX, _LEGEND_HEIGHT_PX)
            paint_symbol(symbol_rect.center())
            size = QSizeF(self._measure_text_px(caption), _LEGEND_HEIGHT_PX)
            rect = QRectF(symbol_rect.topRight(), size)
            drawing.draw_text(painter, rect, caption, _FONT_SIZE_PX, theme.colours.secondary_text)
            left_px = rect.right() + _LEGEND_GAP_PX

    def _arrange_labels(self) -> None:
        circles = self.list_circles()
        for target in self._targets:
            circles.append(Circle(self._map_position(*target.target_px), _MARKER_RADIUS_PX))
            if point := target.point:
                circles.append(Circle(self._map_position(point.x, point.y), 0))
        self.label_rects = {}
        for target in self._targets:
            if target.is_validation or is_target_missed(target):
                self.label_rects[target.trial_index] = position_label(
                    self._map_position(*target.target_px),
                    QSizeF(self._measure_text_px(_format_error(target)), _LABEL_HEIGHT_PX),
                    self._compute_map_rect().adjusted(2, 2, -2, -2),
                    circles,
                    [*self.label_rects.values()],
                )

    def _measure_text_px(self, caption: str) -> float:
        font = QFont(self.font())
        font.setPixelSize(_FONT_SIZE_PX)
        return QFontMetricsF(font).horizontalAdvance(caption) + 6

    def _create_button(self, number: int, target: TargetResult) -> QPushButton:
        button = connect_button(
            QPushButton(self), partial(self.target_clicked.emit, target.trial_index)
        )
        button.setStyleSheet(
            f"background: transparent; border-radius: {_BUTTON_SIZE_PX // 2}px; padding: 0"
        )
        button.setAccessibleName(f"Redo target {number}: {_format_error(target)}")
        button.setToolTip(button.accessibleName())
        button.show()
        return button

    def _arrange_buttons(self) -> None:
        for button, target in zip(self.target_buttons, self._targets, strict=True):
            rect = QRectF(0, 0, _BUTTON_SIZE_PX, _BUTTON_SIZE_PX)
            rect.moveCenter(self._map_position(*target.target_px))
            button.setGeometry(rect.toRect())

    def _compute_map_rect(self) -> QRectF:
        bounds = QRectF(self.rect()).adjusted(4, 4, -4, -_LEGEND_HEIGHT_PX)
        return drawing.fit_rect(*self._screen_size_px, bounds)

    def _compute_scale(self) -> float:
        return self._compute_map_rect().width() / self._screen_size_px[0]

    def _map_position(self, x_px: float, y_px: float) -> QPointF:
        return self._compute_map_rect().topLeft() + QPointF(x_px, y_px) * self._compute_scale()


def is_target_missed(target: TargetResult) -> bool:
    """Return whether `target` was not read, has a poor error, or lies outside its drawn circle."""
    point = target.point
    if point is None or target.error_deg > MAX_FAIR_ERROR_DEG:
        return True
    error_px = math.dist((point.x, point.y), target.target_px)
    return target.is_validation and error_px > point.radius_px()


def _paint_circle(painter: QPainter, centre: QPointF, radius_px: float) -> None:
    painter.setPen(QPen(QColor(theme.colours.secondary_text), 1))
    painter.setBrush(theme.apply_opacity(theme.colours.text, 0.05))
    painter.drawEllipse(centre, radius_px, radius_px)


def _paint_error_line(painter: QPainter, start: QPointF, end: QPointF, colour: str) -> None:
    painter.setPen(QPen(QColor(colour), 2))
    painter.drawLine(start, end)
    drawing.draw_disc(painter, end, 3, colour)


def _paint_marker(painter: QPainter, centre: QPointF, is_missed: bool) -> None:
    colours = theme.colours
    if is_missed:
        drawing.draw_disc(painter, centre, _MARKER_RADIUS_PX, colours.warning)
        draw_icon(painter, Icon.CROSS, centre, 2 * _MARKER_RADIUS_PX, colours.background)
    else:
        drawing.draw_disc(painter, centre, 4, colours.text)


def _format_error(target: TargetResult) -> str:
    if target.point is None:
        return "not read"
    return f"{'missed by ' if is_target_missed(target) else ''}{target.error_deg:.1f}°"
