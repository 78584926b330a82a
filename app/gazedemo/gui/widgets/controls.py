"""Factories for standard controls. A `style` is an object name in the theme's style sheet."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QMessageBox, QPushButton, QWidget


def create_label(text: str = "", style: str = "", *, word_wrap: bool = True) -> QLabel:
    """Return a plain-text label, so that a name that a user chose is never parsed as markup."""
    label = QLabel(text)
    label.setObjectName(style)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(word_wrap)
    return label


def connect_button[Button: QPushButton](
    button: Button, action: Callable[[], object], style: str = ""
) -> Button:
    """Make `button` call `action` without arguments, and return it."""
    button.setObjectName(style)
    button.setAutoDefault(True)  # Enter clicks the button that has the focus
    button.clicked.connect(lambda: action())
    return button


def create_combo_box(items: Iterable[str] = ()) -> QComboBox:
    """Return a combo box whose width does not depend on its `items`."""
    box = QComboBox()
    box.addItems([*items])
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def confirm_action(parent: QWidget, question: str, action_caption: str) -> bool:
    """Ask `question` in a modal dialog that defaults to Cancel, and return True if confirmed."""
    dialog = QMessageBox(QMessageBox.Icon.Warning, "gazedemo", question, parent=parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    confirm_button = dialog.addButton(action_caption, QMessageBox.ButtonRole.DestructiveRole)
    dialog.setDefaultButton(dialog.addButton(QMessageBox.StandardButton.Cancel))
    dialog.exec()
    return dialog.clickedButton() is confirm_button
