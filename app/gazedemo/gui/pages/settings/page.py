"""The Settings tab, on which every control is a large gaze button."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from gazedemo.controllers.notifier import Notifier
from gazedemo.gui.pages.settings.editor import OptionEditor
from gazedemo.gui.pages.settings.options import Option, Section
from gazedemo.gui.widgets import TileButton, connect_button, create_column, create_row

_ROW_COUNT = 2
_SPACING_PX = 16


class SettingsPage(QWidget):
    """A tile only opens its option's editor, so reading the tiles changes nothing."""

    def __init__(self, sections: Sequence[Section], notifier: Notifier) -> None:
        super().__init__()
        self.section_buttons: dict[str, TileButton] = {}  # by title
        self.option_buttons: dict[str, TileButton] = {}  # by title
        self.editor = OptionEditor(notifier)
        self.editor.closed.connect(self._show_overview)
        self._options = [option for section in sections for option in section.options]
        self._overview = self._create_overview(sections)
        self._stack = QStackedLayout()
        self._stack.addWidget(self._overview)
        self._stack.addWidget(self.editor)
        self.setLayout(create_column(self._stack, margin_px=_SPACING_PX))

    def showEvent(self, event: QShowEvent) -> None:
        if not self.editor.undo_timer.isActive():
            self._show_overview()

    def show_values(self) -> None:
        """Display the current value on each tile, if the page is open."""
        if self.isVisible():
            for option in self._options:
                self.option_buttons[option.title].set_detail(
                    option.format_value(option.get_value())
                )

    def _create_overview(self, sections: Sequence[Section]) -> QWidget:
        self._grids = QStackedLayout()
        for index, section in enumerate(sections):
            button = TileButton(section.title, section.icon)
            button.setCheckable(True)
            connect_button(button, partial(self._open_section, index))
            self.section_buttons[section.title] = button
        section_row = create_row(*self.section_buttons.values())
        section_row.setSpacing(_SPACING_PX)
        layout = create_column(section_row, self._grids)
        layout.setSpacing(2 * _SPACING_PX)
        layout.setStretch(0, 1)
        layout.setStretch(1, 3)
        overview = QWidget()
        overview.setLayout(layout)
        for section in sections:
            self._grids.addWidget(self._create_grid(section.options))
        self._open_section(0)
        return overview

    def _create_grid(self, options: Sequence[Option[Any]]) -> QWidget:
        widget = QWidget()
        layout = QGridLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(_SPACING_PX)
        column_count = max(len(options) // _ROW_COUNT, 2)
        for index, option in enumerate(options):
            button = TileButton(option.title, option.icon)
            connect_button(button, partial(self._open_option, option), "cell")
            layout.addWidget(button, *divmod(index, column_count))
            self.option_buttons[option.title] = button
        return widget

    def _open_section(self, section_index: int) -> None:
        self._grids.setCurrentIndex(section_index)
        # An exclusive `QButtonGroup` would take the unchecked buttons out of the tab order.
        for index, button in enumerate(self.section_buttons.values()):
            button.setChecked(index == section_index)

    def _open_option(self, option: Option[Any]) -> None:
        self.editor.open_option(option)
        self._stack.setCurrentWidget(self.editor)
        self.editor.done_button.setFocus()

    def _show_overview(self) -> None:
        self._stack.setCurrentWidget(self._overview)
        self.show_values()
