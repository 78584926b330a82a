"""A transparent layer over the window that draws the gaze, and clicks gaze buttons by dwell."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from gazecore import DwellConfig, DwellState, DwellStatus, GazePoint, Sample, Target
from gazecore.estimation import QualityIssue
from gazecore.geometry import Rect
from gazecore.interaction import SelectionState, ZoomingDwell
from gazedemo import text
from gazedemo.gui import drawing, theme
from gazedemo.gui.overlays.feedback import WINDOW_STYLE, FeedbackPainter
from gazedemo.gui.widgets import GazeButton, GazeClickEvent

_ZOOM_HEADER_HEIGHT_PX = 44
_ZOOM_HEADER_FONT_PX = 15
_ZOOMED_BUTTON_FONT_PX = 28
# During a fixation, the circle and the ring are repainted at this interval, not in every frame.
_MIN_REPAINT_INTERVAL_S = 0.06
_MAX_FIXATION_STEP_SIGMAS = 0.5


class GazeLayer(QWidget):
    """Covers its parent, and offers the gaze buttons under it to a `ZoomingDwell`."""

    def __init__(self, config: DwellConfig, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.buttons: dict[str, GazeButton] = {}  # by the name of their target
        self.selection = SelectionState(DwellState(DwellStatus.NO_FACE))
        self._root = parent
        self._selector = ZoomingDwell(config)
        self._painted_region = QRegion()
        self._painted_t_s = 0.0
        self._feedback = FeedbackPainter(WINDOW_STYLE, QRectF(), self.selection)
        self._sample: Sample | None = None
        self._point: GazePoint | None = None
        self._issues: Sequence[QualityIssue] = ()

    def process_sample(
        self,
        sample: Sample | None,
        point: GazePoint | None,
        scope: QWidget | None,
        issues: Sequence[QualityIssue],
    ) -> None:
        """Advance the dwell to `point`. Only gaze buttons at or under `scope` can be clicked."""
        self._sample = sample
        self._point = point
        self._issues = issues
        t_s = sample.frame.t_s if sample else 0.0
        self.setGeometry(self._root.rect())
        self.buttons = {str(id(button)): button for button in _find_gaze_buttons(scope)}
        targets = [self._create_target(name, button) for name, button in self.buttons.items()]
        zoom_height_px = self.height() - _ZOOM_HEADER_HEIGHT_PX
        zoom_area = Rect(0, _ZOOM_HEADER_HEIGHT_PX, self.width(), zoom_height_px)
        is_confident = sample is not None and sample.is_confident
        self.selection = self._selector.update(point, t_s, targets, zoom_area, is_confident)
        if self._needs_repaint(t_s):
            self._repaint_changed_region(t_s)
        self._click_selected_button(t_s)

    def set_gate_enabled(self, is_enabled: bool) -> None:
        """Switch the confidence gate of this layer's dwell."""
        self._selector.dwell.gated = is_enabled

    def reset_selection(self) -> None:
        """Require a new fixation, because a key, a mouse click or a new view has intervened."""
        if self._sample:
            self._selector.reset_selection(self._point, self._sample.frame.t_s)

    def _click_selected_button(self, t_s: float) -> None:
        target = self.selection.clicked_target
        point = self.selection.click_point
        displayed_target = self.selection.dwell.target
        if target and point and displayed_target and self._point:
            local_point = replace(point, x=point.x - target.left, y=point.y - target.top)
            event = GazeClickEvent(self._point, displayed_target, local_point, t_s)
            self.buttons[target.name].click_by_gaze(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        feedback = self._feedback
        with drawing.create_painter(self) as painter:
            if self.selection.zoomed_targets:
                self._paint_zoom(painter, feedback)
            feedback.paint_gaze(painter)

    def _create_target(self, name: str, button: GazeButton) -> Target:
        corner = button.mapTo(self._root, QPoint())
        return Target(
            name, corner.x(), corner.y(), button.width(), button.height(), button.dwell_multiplier
        )

    def _create_feedback(self) -> FeedbackPainter:
        status = self.selection.dwell.status
        hold_reason = text.describe_dwell_hold(status, self._sample, self._issues)
        return FeedbackPainter(
            WINDOW_STYLE, QRectF(self.rect()), self.selection, self._point, hold_reason=hold_reason
        )

    def _get_caption(self, name: str) -> str:
        return self.buttons[name].text().replace("&", "")

    def _paint_zoom(self, painter: QPainter, feedback: FeedbackPainter) -> None:
        colours = theme.colours
        painter.fillRect(self.rect(), QColor(colours.background))
        header_rect = QRectF(0, 0, self.width(), _ZOOM_HEADER_HEIGHT_PX + 8)
        drawing.draw_text(
            painter, header_rect, text.ZOOMED, _ZOOM_HEADER_FONT_PX, colours.secondary_text
        )
        highlighted_names = [name for name, button in self.buttons.items() if button.is_highlighted]
        targets = self.selection.zoomed_targets
        feedback.paint_buttons(
            painter, targets, self._get_caption, _ZOOMED_BUTTON_FONT_PX, highlighted_names
        )

    def _needs_repaint(self, t_s: float) -> bool:
        """Return False only shortly after a repaint, if the same fixation has merely continued."""
        painted = self._feedback
        if not (self._point and painted.point):
            return True
        step_px = math.hypot(self._point.x - painted.point.x, self._point.y - painted.point.y)
        return (
            not 0 <= t_s - self._painted_t_s < _MIN_REPAINT_INTERVAL_S
            or step_px > _MAX_FIXATION_STEP_SIGMAS * self._point.sigma
            or _summarise_selection(self.selection) != _summarise_selection(painted.selection)
        )

    def _repaint_changed_region(self, t_s: float) -> None:
        """Keep the region small, because every widget under it is repainted too."""
        self._feedback = self._create_feedback()
        self._painted_t_s = t_s
        if self.selection.zoomed_targets:
            region = QRegion(self.rect())
        else:
            region = self._feedback.compute_repaint_region()
        self.update(region + self._painted_region)
        self._painted_region = region


def _summarise_selection(selection: SelectionState) -> tuple[object, ...]:
    """Return the state of `selection` without its progress."""
    dwell = selection.dwell
    return dwell.status, dwell.target, dwell.clicked, selection.zoomed_targets


def _find_gaze_buttons(scope: QWidget | None) -> list[GazeButton]:
    widgets = [scope, *scope.findChildren(GazeButton)] if scope else []
    return [
        widget
        for widget in widgets
        if isinstance(widget, GazeButton) and widget.isVisible() and widget.isEnabled()
    ]
