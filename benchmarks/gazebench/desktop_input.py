"""Times the X11 input driver and the Xwayland overlay. It types, so run it under `xvfb-run`."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from itertools import cycle

from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from gazebench.qt_application import start_application
from gazedemo.platform.overlay.xwayland import XwaylandWindow
from gazedemo.platform.system_input import SystemInput

_REPETITION_COUNT = 100


class _ChangingWidget(QWidget):
    """Paints every pixel in another colour each time."""

    _colours = cycle(("red", "blue"))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(next(self._colours)))


def main() -> None:
    """Print the mean CPU time of each operation."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    with start_application(), closing(SystemInput(print)) as backend:
        screen = QApplication.primaryScreen()
        widget = _ChangingWidget()
        widget.setGeometry(screen.geometry())
        window = XwaylandWindow(widget, screen)
        operations: dict[str, Callable[[], object]] = {
            "read the pointer": backend.get_position,
            "move the pointer": lambda: backend.move_pointer(100, 100),
            "type a character": lambda: backend.tap_key("a"),
            "Xwayland overlay, 200×200 px changed": lambda: window.present(QRegion(0, 0, 200, 200)),
            "Xwayland overlay, all changed": lambda: window.present(QRegion(widget.rect())),
        }
        for name, operation in operations.items():
            start_s = time.process_time()
            for _ in range(_REPETITION_COUNT):
                operation()
            print(f"{name}: {1000 * (time.process_time() - start_s) / _REPETITION_COUNT:.2f} ms")
        window.close()
