"""Factories for box and form layouts."""

from collections.abc import Iterable

from PySide6.QtWidgets import QBoxLayout, QFormLayout, QLayout, QWidget

from gazedemo.gui.widgets.controls import create_label

STRETCH = None  # the layout item that takes the remaining space

type LayoutItem = QWidget | QLayout | None


def create_row(*items: LayoutItem, margin_px: int = 0) -> QBoxLayout:
    """Return a layout of `items` from left to right."""
    return _create_box(QBoxLayout.Direction.LeftToRight, items, margin_px)


def create_column(*items: LayoutItem, margin_px: int = 0) -> QBoxLayout:
    """Return a layout of `items` from top to bottom."""
    return _create_box(QBoxLayout.Direction.TopToBottom, items, margin_px)


def create_form(*rows: tuple[str, QWidget | QLayout] | str) -> QFormLayout:
    """Return a form of (title, field) rows, in which a lone string is a section heading."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(6)
    for row in rows:
        if isinstance(row, str):
            heading = create_label(row, "section")
            if layout.rowCount():
                heading.setContentsMargins(0, 8, 0, 0)
            layout.addRow(heading)
            continue
        title, field = row
        if isinstance(field, QWidget) and title:
            field.setAccessibleName(title)
        layout.addRow(title, field)
    return layout


def _create_box(
    direction: QBoxLayout.Direction, items: Iterable[LayoutItem], margin_px: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin_px, margin_px, margin_px, margin_px)
    layout.setSpacing(10)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
