"""Starts Qt for the benchmarks that open a window."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication

from gazecore import Screen
from gazedemo.gui.application import create_application


@contextmanager
def start_application() -> Iterator[Screen]:
    """Start Qt with a temporary user directory, and yield the primary screen.

    Without an X display, Qt renders off screen.
    """
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    with tempfile.TemporaryDirectory() as user_directory:
        os.environ["GAZEDEMO_HOME"] = user_directory
        create_application()
        size = QApplication.primaryScreen().size()
        yield Screen(size.width(), size.height())
