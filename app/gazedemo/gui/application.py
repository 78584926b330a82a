"""Creates the `QApplication`, and routes Qt's messages to `logging`."""

import logging
import os
import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from gazecore.errors import MissingDependencyError

if TYPE_CHECKING:
    from PySide6.QtCore import QtMsgType
    from PySide6.QtWidgets import QApplication

logger = logging.getLogger(__name__)

_DOCTOR_HINT = "`gazedemo doctor` names what is missing"
_LOG_LEVELS = {
    "QtDebugMsg": logging.DEBUG,
    "QtInfoMsg": logging.INFO,
    "QtWarningMsg": logging.WARNING,
    "QtCriticalMsg": logging.ERROR,
    "QtSystemMsg": logging.ERROR,  # an alias of QtCriticalMsg
    "QtFatalMsg": logging.CRITICAL,
}


def create_application() -> QApplication:
    """Return the application. If Qt cannot open a window, exit with a one-line error."""
    _unset_opencv_qt_paths()
    # On macOS, Qt otherwise activates the application whenever it raises the desktop overlay.
    os.environ["QT_MAC_SET_RAISE_PROCESS"] = "0"
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise MissingDependencyError(f"cannot load Qt ({error}): {_DOCTOR_HINT}") from error

    qInstallMessageHandler(handle_qt_message)
    application = QApplication(["gazedemo"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("gazeassets") / "gazedemo.svg")))
    application.setDesktopFileName("gazedemo")
    return application


def handle_qt_message(message_type: QtMsgType, _context: object, message: str) -> None:
    """Log a message from Qt. After a fatal one, exit before Qt aborts with a core dump."""
    logger.log(_LOG_LEVELS[message_type.name], "Qt: %s", message)
    if message_type.name == "QtFatalMsg":
        print(f"gazedemo: error: {_describe_fatal_message(message)}", file=sys.stderr, flush=True)
        os._exit(1)


def _unset_opencv_qt_paths() -> None:
    """Undo the full OpenCV package's redirection of Qt to its own, incompatible plugins."""
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if Path(os.environ.get(name, "")).is_relative_to(Path(cv2.__file__).parent):
            del os.environ[name]


def _describe_fatal_message(message: str) -> str:
    if "platform plugin" not in message:
        return message.partition("\n")[0]
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return f"cannot open a window on this display: {_DOCTOR_HINT}"
    return "there is no display for the window; `gazedemo track` and `calibrate` work without one"
