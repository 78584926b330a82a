"""Checks this system's input driver and overlay, against a full-screen window of its own.

It moves the real pointer and types for a few seconds. It does not wait for Wayland's dialogs, which
scripts/try_wayland covers. Usage: check_native_input.py
"""

import sys
import time

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from gazecore.interaction.desktop import MouseButton
from gazedemo.gui.application import create_application
from gazedemo.platform.overlay import create_overlay_window
from gazedemo.platform.system_input import SystemInput, check_input_support

TEXT = "gazeM19@' éж€"
POSITION = (300, 200)
_TIMEOUT_S = 10


class Receiver(QLineEdit):
    """A text field that records its mouse events."""

    def __init__(self):
        super().__init__()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setStyleSheet("background: #008000")
        self.button_names = []
        self.wheel_deltas = []

    def mouseReleaseEvent(self, event):
        self.button_names.append(event.button().name)

    def wheelEvent(self, event):
        self.wheel_deltas.append(event.angleDelta().y())


def check_value(name, get_actual, expected):
    """Process events until `get_actual()` is `expected`, and return whether it became so."""
    deadline_s = time.monotonic() + _TIMEOUT_S
    while (actual := get_actual()) != expected and time.monotonic() < deadline_s:
        QApplication.processEvents()
        time.sleep(0.02)
    print(f"{'ok' if actual == expected else 'FAILED':8}{name}: {actual!a}", flush=True)
    return actual == expected


def run_checks(backend, receiver, pause_presses):
    screen = QApplication.primaryScreen()

    def read_screen_colour():
        return backend.capture_screen(screen).result().pixelColor(5, 300).name()

    widget = QWidget()
    widget.setGeometry(screen.geometry())
    overlay = create_overlay_window(widget, screen)
    overlay.present(QRegion(QRect(100, 100, 400, 300)))
    backend.move_pointer(*POSITION)
    yield check_value("position", backend.get_position, POSITION)
    yield check_value("screenshot", read_screen_colour, "#008000")
    backend.click_button(MouseButton.LEFT, 1)
    backend.click_button(MouseButton.RIGHT, 1)
    expected = ["LeftButton", "RightButton"]
    yield check_value("clicks through the overlay", lambda: receiver.button_names, expected)
    backend.scroll_wheel(1)
    yield check_value("scroll up", lambda: sum(receiver.wheel_deltas) > 0, True)
    for character in TEXT:
        backend.tap_key(character)
    yield check_value("text", receiver.text, TEXT)
    backend.tap_key("left", ["shift"])
    yield check_value("Shift+Left", receiver.selectedText, TEXT[-1])
    backend.tap_key("a", ["cmd" if sys.platform == "darwin" else "ctrl"])
    yield check_value("Select All", receiver.selectedText, TEXT)
    backend.tap_key("p", ["ctrl", "alt"])
    yield check_value("injected pause hotkey", lambda: len(pause_presses), 1)
    overlay.close()


def main():
    application = create_application()
    pause_presses = []
    backend = SystemInput(lambda: pause_presses.append(True), None, print)
    print(check_input_support())
    receiver = Receiver()
    receiver.setGeometry(application.primaryScreen().geometry())
    receiver.showFullScreen()
    receiver.activateWindow()
    # Without the focus, the input would go to another program.
    has_focus = check_value("focus", receiver.isActiveWindow, True)
    results = list(run_checks(backend, receiver, pause_presses)) if has_focus else [False]
    backend.close()
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
