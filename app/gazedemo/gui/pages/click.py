"""The Click tab: practice targets of three sizes, with click counts for the gate on and off."""

import random
from collections import Counter
from dataclasses import replace
from string import ascii_uppercase

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from gazecore import GazePoint, Target
from gazecore.geometry import Rect
from gazecore.interaction import create_grid
from gazedemo.gui.widgets import (
    STRETCH,
    ButtonGrid,
    GazeClickEvent,
    connect_button,
    create_column,
    create_label,
    create_row,
)

# Blocks of equal targets: a rectangle in fractions of the widget, a column count and a row count.
_BLOCKS = (
    (Rect(0, 0, 0.36, 1), 1, 2),
    (Rect(0.36, 0, 0.64, 0.6), 3, 2),
    (Rect(0.36, 0.6, 0.64, 0.4), 6, 3),
)
_TARGET_COUNT = sum(column_count * row_count for _, column_count, row_count in _BLOCKS)
_GAP_PX = 10


class ClickPage(QWidget):
    """Highlights one target at a time, and counts correct and wrong dwell clicks."""

    selection_confirmed = Signal(GazePoint, Target)  # a dwell clicked the intended target

    def __init__(self) -> None:
        super().__init__()
        self.highlighted_index = 0
        self.click_counts: Counter[tuple[bool, bool]] = Counter()  # by (is_gated, is_correct)
        self._rng = random.Random(0)

        self.grid = ButtonGrid("Practice targets", _compute_target_rects)
        self.grid.button_clicked.connect(self._count_click)
        self.gate_box = QCheckBox("Confidence g&ate")
        self.gate_box.setChecked(True)
        self.gate_box.setToolTip(
            "Off is a plain dwell, for comparison. It works on this page alone."
        )
        self.counts_label = create_label(word_wrap=False)
        toolbar = create_row(
            create_label(
                "Look at the highlighted target until it clicks.", "lead", word_wrap=False
            ),
            STRETCH,
            self.gate_box,
            connect_button(QPushButton("Reset"), self._reset_counts),
        )
        self.setLayout(create_column(toolbar, self.grid, self.counts_label, margin_px=12))
        self._refresh_widgets()

    def hideEvent(self, event: QHideEvent) -> None:
        self.gate_box.setChecked(True)

    def highlight_target(self, index: int) -> None:
        """Make the target at `index` the one to click next."""
        self.highlighted_index = index
        self._refresh_widgets()

    def _count_click(self, index: int, gaze_click: GazeClickEvent | None) -> None:
        is_correct = index == self.highlighted_index
        if gaze_click:
            self.click_counts[self.gate_box.isChecked(), is_correct] += 1
            if is_correct:
                self.selection_confirmed.emit(gaze_click.point, gaze_click.displayed_target)
        self.highlight_target(self._choose_next_index() if is_correct else self.highlighted_index)

    def _choose_next_index(self) -> int:
        # Weighted by area, so that the few large targets occur as often as the many small ones.
        weights = [button.width() * button.height() + 1 for button in self.grid.buttons]
        weights[self.highlighted_index] = 0
        return self._rng.choices(range(_TARGET_COUNT), weights)[0]

    def _reset_counts(self) -> None:
        self.click_counts.clear()
        self._refresh_widgets()

    def _refresh_widgets(self) -> None:
        self.grid.show_buttons(ascii_uppercase[:_TARGET_COUNT], self.highlighted_index)
        counts = self.click_counts
        self.counts_label.setText(
            f"Gate on: {counts[True, True]} right, {counts[True, False]} wrong          "
            f"Gate off: {counts[False, True]} right, {counts[False, False]} wrong"
        )


def _compute_target_rects(width_px: float, height_px: float) -> list[Target]:
    return [
        replace(tile, left=tile.left + block.left * width_px, top=tile.top + block.top * height_px)
        for block, column_count, row_count in _BLOCKS
        for tile in create_grid(
            block.width * width_px, block.height * height_px, column_count, row_count, _GAP_PX
        )
    ]
