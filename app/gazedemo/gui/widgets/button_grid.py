"""A widget of gaze buttons with a computed layout."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gazecore.geometry import Rect
from gazedemo.gui.drawing import convert_to_qrect
from gazedemo.gui.widgets.controls import connect_button
from gazedemo.gui.widgets.gaze_button import GazeButton


class ButtonGrid(QWidget):
    """Gaze buttons at the rectangles that `compute_rects(width_px, height_px)` returns."""

    button_clicked = Signal(int, object)  # the button's index, and its GazeClickEvent or None

    def __init__(self, name: str, compute_rects: Callable[[float, float], Sequence[Rect]]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.buttons: list[GazeButton] = []
        self._compute_rects = compute_rects

    def show_buttons(self, labels: Sequence[str], highlighted_index: int | None = None) -> None:
        """Show one button for each of `labels`, and hide the rest."""
        for index in range(len(self.buttons), len(labels)):
            button = connect_button(GazeButton(self), partial(self._emit_click, index), "cell")
            self.buttons.append(button)
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(labels))
            button.setText(labels[index] if index < len(labels) else "")
            button.setAccessibleName(button.text() or f"Target {index + 1}")
            button.set_highlighted(index == highlighted_index)
        self._arrange_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()

    def _emit_click(self, index: int) -> None:
        self.button_clicked.emit(index, self.buttons[index].gaze_click)

    def _arrange_buttons(self) -> None:
        rects = self._compute_rects(max(self.width(), 1), max(self.height(), 1))
        for button, rect in zip(self.buttons, rects, strict=False):
            button.setGeometry(convert_to_qrect(rect).toRect())
