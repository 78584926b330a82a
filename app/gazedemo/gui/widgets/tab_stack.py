"""Pages under a row of tabs that gaze can click."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QStackedWidget, QWidget

from gazedemo.gui.icons import Icon
from gazedemo.gui.widgets.controls import connect_button
from gazedemo.gui.widgets.gaze_button import GazeButton
from gazedemo.gui.widgets.layouts import create_column, create_row
from gazedemo.gui.widgets.tile_button import TileButton

_TAB_HEIGHT_PX = 50


class TabStack(QWidget):
    """Shows one of the pages in `tabs`. Ctrl and the last digit of a page's number opens it."""

    page_opened = Signal(QWidget)

    def __init__(self, tabs: Mapping[QWidget, tuple[str, Icon]]) -> None:
        super().__init__()
        self.buttons: dict[QWidget, GazeButton] = {}
        self._stack = QStackedWidget()
        button_group = QButtonGroup(self)
        for number, (page, tab) in enumerate(tabs.items(), start=1):
            button = connect_button(TileButton(*tab), partial(self.open_page, page), "tab")
            button.setCheckable(True)
            button.setFixedHeight(_TAB_HEIGHT_PX)
            button.setShortcut(f"Ctrl+{number % 10}")
            button.setToolTip(button.shortcut().toString())
            button_group.addButton(button)
            self.buttons[page] = button
            self._stack.addWidget(page)
        bar = QFrame()
        bar.setObjectName("bar")
        bar_layout = create_row(*self.buttons.values(), margin_px=2)
        bar_layout.setSpacing(0)
        bar.setLayout(bar_layout)
        layout = create_column(bar, self._stack)
        layout.setSpacing(0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)

    @property
    def current_page(self) -> QWidget | None:
        """The page that is open."""
        return self._stack.currentWidget()

    def open_page(self, page: QWidget) -> None:
        """Show `page`, and check its tab."""
        self._stack.setCurrentWidget(page)
        self.buttons[page].setChecked(True)
        self.page_opened.emit(page)
