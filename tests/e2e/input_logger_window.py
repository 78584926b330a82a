"""Another program: a green full-screen window that prints each mouse button event as JSON."""

import json

from PySide6.QtWidgets import QApplication, QWidget


class InputLoggerWindow(QWidget):
    def mousePressEvent(self, event):
        print_event("press", event)

    def mouseReleaseEvent(self, event):
        print_event("release", event)


def print_event(kind, event):
    fields = {"kind": kind, "button": event.button().name, "position": event.position().toTuple()}
    print(json.dumps(fields), flush=True)


def main():
    application = QApplication(["input_logger", "-platform", "xcb"])
    window = InputLoggerWindow(styleSheet="background: #008000")
    window.setGeometry(application.primaryScreen().geometry())
    window.show()
    application.processEvents()
    print("ready", flush=True)
    application.exec()


if __name__ == "__main__":
    main()
