"""Shows the values of one option as large gaze buttons."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from gazecore import GazeError
from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazedemo.controllers.notifier import Notifier
from gazedemo.gui.icons import Icon
from gazedemo.gui.pages.settings.options import Option
from gazedemo.gui.widgets import (
    TileButton,
    connect_button,
    create_column,
    create_label,
    create_row,
)

CONFIRMATION_TIMEOUT_S = 20
_MAX_COLUMN_COUNT = 4
_TILE_SPACING_PX = 16


class OptionEditor(QWidget):
    """A value applies at once. One that could block the gaze is undone unless Done follows."""

    closed = Signal()

    def __init__(self, notifier: Notifier) -> None:
        super().__init__()
        self.value_buttons: dict[Any, TileButton] = {}
        self._notifier = notifier
        self._option: Option[Any] | None = None
        self._undo: Callable[[], None] | None = None
        self.undo_timer = QTimer(self, singleShot=True, interval=1000 * CONFIRMATION_TIMEOUT_S)
        self.undo_timer.timeout.connect(self._undo_change)
        self._title_label = create_label(style="title")
        self._description_label = create_label(style="lead")
        self.confirmation_label = create_label(style="notice")
        self.done_button = connect_button(TileButton("&Done", Icon.BACK), self._close_editor)
        self._grid = QGridLayout()
        self._grid.setSpacing(_TILE_SPACING_PX)
        labels = (self._title_label, self._description_label, self.confirmation_label)
        header = create_row(self.done_button, create_column(None, *labels, None))
        header.setSpacing(2 * _TILE_SPACING_PX)
        header.setStretch(0, 1)
        header.setStretch(1, 3)
        layout = create_column(header, self._grid)
        layout.setSpacing(2 * _TILE_SPACING_PX)
        layout.setStretch(0, 1)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def open_option(self, option: Option[Any]) -> None:
        """Show the values of `option`. That this was selected confirms any earlier change."""
        self._confirm_change()
        self._option = option
        self._title_label.setText(option.title)
        for button in self.value_buttons.values():
            self._grid.removeWidget(button)
            button.hide()
            button.deleteLater()
        self.value_buttons = {}
        values = option.list_values()
        column_count = math.ceil(len(values) / math.ceil(len(values) / _MAX_COLUMN_COUNT))
        for index, value in enumerate(values):
            button = TileButton(option.format_value(value).replace("&", "&&"))
            button.setCheckable(True)
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
            connect_button(button, partial(self._select_value, option, value), "cell")
            self._grid.addWidget(button, *divmod(index, column_count))
            self.value_buttons[value] = button
        self._show_value()

    def _select_value(self, option: Option[Any], value: Any) -> None:
        previous_value = option.get_value()
        is_by_gaze = self.value_buttons[value].gaze_click is not None
        self._confirm_change()
        try:
            option.set_value(value)
        except GazeError as error:
            self._notifier.post_error(error)
        if is_by_gaze and option.can_block_gaze and value != previous_value:
            self._undo = partial(option.set_value, previous_value)
            self.undo_timer.start()
            self.confirmation_label.setText(
                f"To keep this, look at Done. Otherwise it returns to "
                f"{option.format_value(previous_value)} after {CONFIRMATION_TIMEOUT_S} s."
            )
        self._show_value()

    def _show_value(self) -> None:
        option = self._option
        assert option is not None
        current_value = option.get_value()
        self._description_label.setText(
            f"{option.description}\nNow: {option.format_value(current_value)}"
        )
        for value, button in self.value_buttons.items():
            button.setChecked(value == current_value)
            button.set_icon(Icon.CHECK if value == current_value else None)

    def _confirm_change(self) -> None:
        self.undo_timer.stop()
        self._undo = None
        self.confirmation_label.clear()

    def _undo_change(self) -> None:
        assert self._undo is not None
        self._undo()
        self._confirm_change()
        self._show_value()
        self._notifier.post_status("The change was not confirmed, and was undone.")

    def _close_editor(self) -> None:
        self._confirm_change()
        self.closed.emit()
