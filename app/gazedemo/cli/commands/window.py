"""`gazedemo` without a command: opens the window."""

import signal
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gazecore import Tracker, open_source
from gazecore.calibration import load_profile
from gazecore.sources import Source
from gazedemo.cli.signals import list_termination_signals
from gazedemo.demo import SimulatedUser
from gazedemo.gui.application import create_application

_SIGNAL_POLL_INTERVAL_MS = 300


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo` without a command."""

    demo: bool
    window_source: str | None
    desktop: bool
    profile: str | None
    model: Path | None


def run(options: Options) -> None:
    """Show the window until it is closed, or a signal ends the event loop."""
    profile = None if options.profile is None else load_profile(options.profile)
    source = _open_requested_source(options)
    application = create_application()  # reports a Qt that cannot be imported
    from PySide6.QtCore import QTimer

    from gazedemo.gui.main_window import MainWindow

    # An exception cannot unwind Qt's event loop, so a signal exits the loop instead. Unlike
    # `exit`, a timer also takes effect if the loop has not started yet.
    for signal_number in (signal.SIGINT, *list_termination_signals()):
        signal.signal(signal_number, lambda *_: QTimer.singleShot(0, application.exit))
    poll_timer = QTimer(interval=_SIGNAL_POLL_INTERVAL_MS)
    poll_timer.timeout.connect(lambda: None)  # Python runs signal handlers only between bytecodes
    poll_timer.start()

    with Tracker(options.model) as tracker, closing(MainWindow(tracker, source, profile)) as window:
        window.controllers.router.is_desktop_pending = options.desktop
        window.show()
        window.activateWindow()
        application.exec()


def _open_requested_source(options: Options) -> Source | None:
    """Return None for the default camera. A named source fails here, and not in the window."""
    if options.demo:
        return SimulatedUser()
    if options.window_source is None:
        return None
    source = open_source(options.window_source)
    with closing(source.frames()) as frames:
        next(frames)
    return source
