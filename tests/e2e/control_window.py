"""Another program: a Qt window with many small controls, which prints the name of each click.

Its first line of output is JSON with the bounds of some widgets, in physical desktop pixels.
"""

import json

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QMainWindow,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

BUTTON_COUNT = 12


def create_button(name):
    button = QPushButton(name[-2:], accessibleName=name, objectName=name)
    button.setFixedSize(24, 24)
    button.clicked.connect(lambda: print(name, flush=True))
    return button


def create_scroll_area():
    contents = QWidget()
    layout = QVBoxLayout(contents)
    for number in range(20):
        layout.addWidget(create_button(f"Scrolled {number}"))
    area = QScrollArea(maximumHeight=100, maximumWidth=80)
    area.setWidget(contents)
    return area


def create_window():
    window = QMainWindow()
    window.setCentralWidget(QWidget())
    layout = QGridLayout(window.centralWidget())
    for index in range(BUTTON_COUNT):
        layout.addWidget(create_button(f"Tool {index}"), 0, index)
    disabled_button = create_button("Disabled")
    disabled_button.setEnabled(False)
    hidden_button = create_button("Hidden")
    files = QListWidget(maximumHeight=80)
    files.addItems([f"File {number}" for number in range(50)])
    layout.addWidget(disabled_button, 1, 0)
    layout.addWidget(hidden_button, 1, 1)
    layout.addWidget(QCheckBox("Remember"), 1, 2, 1, 4)
    layout.addWidget(QLineEdit(accessibleName="Search"), 1, 6, 1, 6)
    layout.addWidget(QPlainTextEdit(accessibleName="Editor"), 2, 0, 1, 5)
    layout.addWidget(files, 2, 5, 1, 4)
    layout.addWidget(create_scroll_area(), 2, 9, 1, 3)
    hidden_button.hide()
    menu = window.menuBar().addMenu("Document")
    for name in ("Open", "Save"):
        menu.addAction(name)
    window.setGeometry(200, 100, 480, 300)
    return window


def print_bounds(window):
    ratio = window.devicePixelRatio()
    bounds = {
        button.objectName(): [
            ratio * value for value in (*button.mapToGlobal(QPoint()).toTuple(), 24, 24)
        ]
        for button in window.findChildren(QPushButton)
    }
    print(json.dumps(bounds), flush=True)


def main():
    application = QApplication(["control_window", "-platform", "xcb"])
    window = create_window()
    window.show()
    QTimer.singleShot(200, window.activateWindow)  # there is no window manager
    QTimer.singleShot(300, lambda: print_bounds(window))
    application.exec()


if __name__ == "__main__":
    main()
