"""The Pointing test tab."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gazecore import GazePoint, Sample, Target
from gazecore.interaction import TARGET_COUNT, PointingTask
from gazedemo.gui.widgets import (
    ButtonGrid,
    GazeButton,
    GazeClickEvent,
    connect_button,
    create_column,
    create_label,
    create_row,
)


class PointingPage(QWidget):
    """Runs a `PointingTask`, and shows its throughput and error rate."""

    selection_confirmed = Signal(GazePoint, Target)  # a dwell clicked the highlighted target

    def __init__(self) -> None:
        super().__init__()
        self.grid = ButtonGrid("Ring of targets", self._compute_target_rects)
        self.grid.button_clicked.connect(self._select_target)
        self.result_label = create_label(style="lead")
        self.restart_button = connect_button(GazeButton("Start &again"), self._restart_task)
        self.restart_button.setFixedSize(130, 44)
        toolbar = create_row(self.result_label, self.restart_button)
        self.setLayout(create_column(toolbar, self.grid, margin_px=12))
        self._restart_task()

    def process_sample(self, sample: Sample | None) -> None:
        """Advance the task's timeout to the time of `sample`."""
        previous_step = self.task.step_index
        if sample:
            self.task.check_timeout(sample.frame.t_s)
        if self.task.step_index != previous_step:
            self._refresh_widgets()

    def hideEvent(self, event: QHideEvent) -> None:
        self._restart_unfinished_task()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restart_unfinished_task()

    def _restart_unfinished_task(self) -> None:
        """A pause or a change of size would invalidate the task's times and distances."""
        if not self.task.is_finished:
            self._restart_task()

    def _restart_task(self) -> None:
        self.task = PointingTask(1, 1)  # `_compute_target_rects` sets its size
        self._refresh_widgets()

    def _compute_target_rects(self, width_px: float, height_px: float) -> list[Target]:
        self.task.width_px = width_px
        self.task.height_px = height_px
        return self.task.create_targets()

    def _select_target(self, index: int, gaze_click: GazeClickEvent | None) -> None:
        if gaze_click is None or self.task.is_finished:
            return
        target = self.task.create_targets()[index]
        if target == self.task.expected_target:
            self.selection_confirmed.emit(gaze_click.point, gaze_click.displayed_target)
        local_point = gaze_click.local_point
        point = replace(local_point, x=local_point.x + target.left, y=local_point.y + target.top)
        self.task.select_target(target.name, point, gaze_click.t_s)
        self._refresh_widgets()

    def _refresh_widgets(self) -> None:
        task = self.task
        self.result_label.setText(_describe_task(task))
        highlighted_index = (
            None if task.is_finished else task.create_targets().index(task.expected_target)
        )
        labels = [str(index + 1) for index in range(TARGET_COUNT)]
        self.grid.show_buttons(labels, highlighted_index)


def _describe_task(task: PointingTask) -> str:
    if task.is_finished:
        throughput = task.compute_throughput_bits_per_s()
        speed = "not measurable" if throughput is None else f"{throughput:.2f} bits a second"
        return f"Throughput: {speed}. Error rate: {task.error_rate:.0%}."
    if task.step_index:
        return f"Target {task.step_index + 1} of {task.step_count}."
    return "Look at the highlighted target to begin, then follow it round the ring."
