"""The full-screen target of a calibration or a recording."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gazecore import Sample
from gazecore.calibration import ArrowDirection, SampleCollector, StimulusType
from gazecore.estimation import QualityIssue
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.gui import drawing
from gazedemo.gui.theme import DARK

_WARNING_DELAY_S = 0.7  # longer than a blink
_MAX_LOOKAHEAD_S = 0.2
_REPAINT_INTERVAL_MS = 16
_ARROW_KEYS = {Qt.Key.Key_Left: ArrowDirection.LEFT, Qt.Key.Key_Right: ArrowDirection.RIGHT}
_RECORDING_COLOUR = "#ff5c5c"


class StimulusView(QWidget):
    """Draws a collector's current stimulus. It is always dark, to avoid reflections in glasses."""

    arrow_pressed = Signal(ArrowDirection)
    marker_pressed = Signal()

    def __init__(self, displays: DisplayController) -> None:
        super().__init__()
        self.setAccessibleName("Calibration target")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._displays = displays
        self._collector: SampleCollector | None = None
        self._is_recording = False
        self._is_simulated = False
        self._issues: Sequence[QualityIssue] = ()
        self._sample_time_s: float | None = None  # monotonic; None while no frames arrive
        self.repaint_timer = QTimer(
            self, interval=_REPAINT_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer
        )
        self.repaint_timer.timeout.connect(self.update)

    def start_animation(
        self, collector: SampleCollector, is_recording: bool, is_simulated: bool
    ) -> None:
        """Draw the stimuli of `collector`, and take the keyboard focus."""
        self._collector = collector
        self._is_recording = is_recording
        self._is_simulated = is_simulated
        self.repaint_timer.start()
        self.setFocus()

    def stop_animation(self) -> None:
        """Stop repainting, and release the collector."""
        self._collector = None
        self.repaint_timer.stop()

    def show_sample(self, sample: Sample | None, issues: Sequence[QualityIssue]) -> None:
        """Note the arrival of `sample`, from which a moving target is extrapolated."""
        self._sample_time_s = time.monotonic() if sample else None
        self._issues = issues

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := _ARROW_KEYS.get(Qt.Key(event.key())):
            self.arrow_pressed.emit(direction)
        elif event.key() == Qt.Key.Key_M:
            self.marker_pressed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with drawing.create_painter(self) as painter:
            painter.fillRect(self.rect(), QColor(DARK.background))
            if collector := self._collector:
                centre = self._compute_target_centre(collector)
                self._paint_message(painter, collector, centre)
                self._paint_footer(painter, collector)
                # In a recording, a digit could be mistaken for an attention check's arrow.
                is_numbered = len(collector.stimuli) > 1 and not self._is_recording
                _paint_target(painter, collector, centre, is_numbered)

    def _compute_target_centre(self, collector: SampleCollector) -> QPointF:
        lookahead_s = _MAX_LOOKAHEAD_S
        if self._sample_time_s is not None:
            lookahead_s = min(time.monotonic() - self._sample_time_s, lookahead_s)
        position = collector.get_target_position(lookahead_s)
        return self.mapFromGlobal(self._displays.display.map_to_desktop(position))

    def _paint_message(
        self, painter: QPainter, collector: SampleCollector, target_centre: QPointF
    ) -> None:
        message, colour = self._select_message(collector)
        is_target_high = target_centre.y() < 0.55 * self.height()
        top_px = self.height() * (0.58 if is_target_high else 0.3)
        drawing.draw_text(painter, QRectF(40, top_px, self.width() - 80, 70), message, 22, colour)

    def _select_message(self, collector: SampleCollector) -> tuple[str, str]:
        """Return the message and its colour."""
        stimulus = collector.current_stimulus
        if self._sample_time_s is None:
            return text.WAITING_FOR_FRAMES, DARK.warning
        if collector.invalid_duration_s > _WARNING_DELAY_S:
            return text.append_advice("Your eyes cannot be read.", self._issues), DARK.warning
        if stimulus.stimulus_type is StimulusType.ATTENTION:
            return "Press the arrow key that the dot shows.", DARK.text
        return text.format_prompts(stimulus.prompts if collector.is_prompting else ()), DARK.text

    def _paint_footer(self, painter: QPainter, collector: SampleCollector) -> None:
        progress_px = self.width() * len(collector.trials) / len(collector.stimuli)
        painter.fillRect(QRectF(0, self.height() - 4, progress_px, 4), QColor(DARK.accent))
        # The count lies between two columns of every target grid.
        count_rect = QRectF(0.21 * self.width() - 100, self.height() - 36, 200, 28)
        drawing.draw_text(painter, count_rect, format_target_count(collector), 18, DARK.text)
        hints = ["Esc stops."]
        if self._is_recording:
            hints.append("M marks this moment.")
            indicator_rect = QRectF(self.width() * 0.75 - 60, 2, 120, 22)
            drawing.draw_text(
                painter, indicator_rect, text.RECORDING_INDICATOR, 16, _RECORDING_COLOUR
            )
        if self._is_simulated:
            hints.append("A simulated user is following the dot.")
        hint_rect = QRectF(0, self.height() - 24, self.width(), 18)
        drawing.draw_text(painter, hint_rect, " ".join(hints), 12, DARK.secondary_text)


def format_target_count(collector: SampleCollector) -> str:
    """Return the number of the current stimulus and the total, as a caption."""
    return f"Target {_get_target_number(collector)} of {len(collector.stimuli)}"


def _get_target_number(collector: SampleCollector) -> int:
    return min(len(collector.trials) + 1, len(collector.stimuli))


def _paint_target(
    painter: QPainter, collector: SampleCollector, centre: QPointF, is_numbered: bool
) -> None:
    colour = DARK.warning if collector.invalid_duration_s > _WARNING_DELAY_S else DARK.accent
    progress = collector.progress
    radius_px = 24 - 8 * progress
    drawing.draw_progress_ring(painter, centre, radius_px, progress, colour, DARK.background)
    if direction := collector.current_stimulus.arrow_direction:
        rect = QRectF(centre - QPointF(12, 13), centre + QPointF(12, 11))
        arrow = "<" if direction is ArrowDirection.LEFT else ">"
        drawing.draw_text(painter, rect, arrow, 15, DARK.text)
    elif is_numbered:  # reading the count in the footer would interrupt the fixation
        rect = QRectF(centre - QPointF(12, 12), centre + QPointF(12, 12))
        drawing.draw_text(painter, rect, str(_get_target_number(collector)), 13, DARK.text)
    else:
        drawing.draw_disc(painter, centre, 4, DARK.text)
