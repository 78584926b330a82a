"""Converts termination signals to an exception, so that `finally` blocks and `__exit__` run."""

import math
import signal
import threading
import time
from types import FrameType
from typing import Self

# Windows has no SIGHUP.
_TERMINATION_SIGNALS = [member for member in signal.Signals if member.name in ("SIGTERM", "SIGHUP")]
_CLEANUP_TIMEOUT_S = 5.0


class TerminationRequest(KeyboardInterrupt):
    """SIGTERM or SIGHUP was received. Code that handles Ctrl+C handles this in the same way."""


class TerminationHandler:
    """A context in which SIGTERM and SIGHUP raise `TerminationRequest` in the main thread.

    `signal_number` is the last such signal, or None.
    """

    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._cleanup_deadline_s = -math.inf

    def __enter__(self) -> Self:
        self._previous_handlers = {
            number: signal.signal(number, self._raise_request)
            for number in list_termination_signals()
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    def _raise_request(self, signal_number: int, _frame: FrameType | None) -> None:
        # A closing terminal sends SIGHUP twice; the second must not interrupt the cleanup.
        if time.monotonic() < self._cleanup_deadline_s:
            return
        self._cleanup_deadline_s = time.monotonic() + _CLEANUP_TIMEOUT_S
        self.signal_number = signal_number
        raise TerminationRequest


def list_termination_signals() -> list[signal.Signals]:
    """Return the termination signals that the calling thread should handle.

    Only the main thread can set handlers, and a signal that `nohup` ignores must stay ignored.
    """
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _TERMINATION_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
