"""The desktop pointer's overlay: a window over the whole screen that input passes through."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QFontMetrics,
    QImage,
    QPainter,
    QPaintEvent,
    QPixmap,
    QRegion,
    QScreen,
)
from PySide6.QtWidgets import QWidget

from gazecore import DwellState, DwellStatus, GazePoint
from gazecore.geometry import Rect
from gazecore.interaction import SelectionState
from gazecore.interaction.desktop import DesktopAction, OverlayState
from gazedemo.gui import drawing, keyboard_painter, theme
from gazedemo.gui.overlays.choices import ChoicePainter
from gazedemo.gui.overlays.feedback import DESKTOP_STYLE, FeedbackPainter
from gazedemo.platform.overlay import create_overlay_window
from gazedemo.text import get_desktop_button_caption

_MESSAGE_HEIGHT_PX = 30
_MESSAGE_PADDING_PX = 24
_MESSAGE_FONT_PX = 15
_BUTTON_FONT_PX = 18
_ZOOMED_BUTTON_FONT_PX = 26
_SCREENSHOT_DELAY_S = 0.1  # other programs must first repaint what the overlay covered
_REFRESH_INTERVAL_S = 1.0  # a menu that opens later covers the overlay until it is raised again
_CIRCLE_TOLERANCE_SIGMAS = 0.4  # smaller changes of the gaze circle are not painted


class DesktopOverlay(QWidget):
    """Shows an `OverlayState`. `capture_screen` starts a screenshot of `screen`."""

    def __init__(self, screen: QScreen, capture_screen: Callable[[], Future[QImage]]) -> None:
        super().__init__()
        self.setWindowTitle("gazedemo overlay")
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self._window = create_overlay_window(self, screen)
        self._capture_screen = capture_screen
        self._capture: Future[QImage] | None = None
        self._scale = 1 / screen.devicePixelRatio()
        self._state = OverlayState(SelectionState(DwellState(DwellStatus.NO_FACE)))
        self._message = ""
        self._screenshot: QPixmap | None = None
        self._last_unmagnified_s = 0.0
        self._refreshed_s = -math.inf
        self._gaze_region = QRegion()  # of the circle and the ring
        self._layout_region = QRegion()  # of everything else

    def show_state(self, state: OverlayState, message: str) -> None:
        """Display `state`, with `message` at the top of the screen, if that changes anything."""
        state = _remove_invisible_changes(state, self._state)
        had_screenshot = self._screenshot is not None
        previous_state = self._state
        is_layout_unchanged = message == self._message and _have_same_layout(state, previous_state)
        self._state = state
        self._message = message
        self._update_screenshot()
        is_layout_unchanged &= had_screenshot == (self._screenshot is not None)
        now_s = time.monotonic()
        is_refresh_due = now_s - self._refreshed_s > _REFRESH_INTERVAL_S
        if is_layout_unchanged and not is_refresh_due and state == previous_state:
            return
        previous_gaze_region = self._gaze_region
        self._gaze_region = self._create_feedback().compute_outline_mask()
        dirty_region = None
        if is_layout_unchanged and not is_refresh_due:
            dirty_region = self._gaze_region + previous_gaze_region
        else:
            self._refreshed_s = now_s
            self._layout_region = self._compute_layout_mask()
        is_capturing = state.magnified_rect and self._screenshot is None
        mask = (
            QRegion() if is_capturing else (self._layout_region + self._gaze_region) & self.rect()
        )
        self._window.present(mask, dirty_region)

    def clear_state(self) -> None:
        """Display nothing until the next `show_state`."""
        self._refreshed_s = -math.inf
        self._window.present(QRegion())

    def closeEvent(self, event: QCloseEvent) -> None:
        self._window.close()
        super().closeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        state = self._state
        colours = theme.colours
        feedback = self._create_feedback()
        zoomed_targets = state.selection.zoomed_targets
        font_px = _ZOOMED_BUTTON_FONT_PX if zoomed_targets else _BUTTON_FONT_PX
        with drawing.create_painter(self) as painter:
            painter.fillRect(event.rect(), QColor(colours.background))
            if state.magnified_rect and self._screenshot:
                self._paint_magnified(painter, self._screenshot, state.magnified_rect)
            if state.keyboard and not zoomed_targets:
                keyboard_painter.paint_keys(painter, state.keyboard, self._scale)
                keyboard_painter.paint_typed_text(painter, state.keyboard, self._scale)
            buttons = [
                button
                for button in zoomed_targets or state.buttons
                if event.region().intersects(feedback.map_target(button).toAlignedRect())
            ]
            active_names = [DesktopAction.TOGGLE_REPEAT] if state.is_repeating else []
            feedback.paint_buttons(
                painter, buttons, get_desktop_button_caption, font_px, active_names
            )
            choices = ChoicePainter(state, self.rect(), self._scale)
            choices.paint_marks(painter)
            choices.paint_cards(painter)
            feedback.paint_gaze(painter)
            if self._message:
                rect = self._compute_message_rect()
                drawing.draw_card(painter, rect, colours.background, colours.accent, radius_px=0)
                drawing.draw_text(painter, rect, self._message, _MESSAGE_FONT_PX, colours.text)

    def _create_feedback(self) -> FeedbackPainter:
        state = self._state
        bounds = QRectF(self.rect())
        return FeedbackPainter(DESKTOP_STYLE, bounds, state.selection, state.point, self._scale)

    def _update_screenshot(self) -> None:
        """Capture the screen once for each magnified selection, while the overlay is hidden."""
        now_s = time.monotonic()
        if self._state.magnified_rect is None:
            self._capture = None
            self._screenshot = None
            self._last_unmagnified_s = now_s
        elif self._capture is None and now_s - self._last_unmagnified_s > _SCREENSHOT_DELAY_S:
            self._capture = self._capture_screen()
        if self._screenshot is None and self._capture and self._capture.done():
            self._screenshot = QPixmap.fromImage(self._capture.result())

    def _paint_magnified(self, painter: QPainter, screenshot: QPixmap, rect: Rect) -> None:
        magnification = self.width() / (rect.width * self._scale)
        painter.save()
        painter.scale(magnification, magnification)
        painter.translate(-rect.left * self._scale, -rect.top * self._scale)
        painter.drawPixmap(QRectF(self.rect()), screenshot, QRectF(screenshot.rect()))
        painter.restore()

    def _compute_layout_mask(self) -> QRegion:
        state = self._state
        if state.magnified_rect or state.selection.zoomed_targets:
            return QRegion(self.rect())
        feedback = self._create_feedback()
        mask = ChoicePainter(state, self.rect(), self._scale).compute_mask()
        if state.keyboard:
            mask += keyboard_painter.map_rect(state.keyboard.layout.area, self._scale).toRect()
        for button in state.buttons:
            mask += feedback.map_target(button).toRect()
        if self._message:
            mask += self._compute_message_rect().toRect()
        return mask

    def _compute_message_rect(self) -> QRectF:
        font = self.font()
        font.setPixelSize(_MESSAGE_FONT_PX)
        width_px = QFontMetrics(font).horizontalAdvance(self._message) + 2 * _MESSAGE_PADDING_PX
        rect = QRectF((self.width() - width_px) // 2, 0, width_px, _MESSAGE_HEIGHT_PX)
        for choice in self._state.choices:
            card_rect = self._create_feedback().map_target(choice.card)
            if card_rect.intersects(rect):
                rect.moveTop(math.ceil(card_rect.bottom()))
        return rect


def _remove_invisible_changes(state: OverlayState, shown_state: OverlayState) -> OverlayState:
    """Return `state` without its jitter, so that a steady gaze needs no repaint."""
    dwell = state.selection.dwell
    if dwell.target is None and dwell.status is not DwellStatus.LOW_CONFIDENCE:
        selection = replace(state.selection, dwell=DwellState(DwellStatus.OPEN))
        state = replace(state, selection=selection)
    is_circle_hidden = state.choices or state.head_pointer_px  # it would cross the marks
    point = None if is_circle_hidden else state.point
    if point and shown_state.point and _is_same_circle(point, shown_state.point):
        point = shown_state.point
    return replace(state, point=point)


def _have_same_layout(state: OverlayState, other: OverlayState) -> bool:
    """Return whether the states differ in the gaze circle and the progress ring at most."""
    if state.keyboard:  # it has feedback of its own
        return False
    selection = state.selection
    if state.choices and selection.dwell.target != other.selection.dwell.target:
        return False  # another card is highlighted
    if selection.zoomed_targets != other.selection.zoomed_targets:
        return False
    return replace(state, point=other.point, selection=other.selection) == other


def _is_same_circle(point: GazePoint, other: GazePoint) -> bool:
    offset_px = math.hypot(point.x - other.x, point.y - other.y)
    radius_change_px = abs(point.radius_px() - other.radius_px())
    return max(offset_px, radius_change_px) < _CIRCLE_TOLERANCE_SIGMAS * other.sigma
