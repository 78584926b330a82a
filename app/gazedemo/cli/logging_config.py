"""Sends the project's log records to a size-limited file, and to standard error.

Log messages must never contain images, typed text or markers.
"""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import override

from gazecore.storage import get_data_directory, make_directory, open_private

logger = logging.getLogger(__name__)

MAX_LOG_BYTES = 1_000_000  # for the log file, and again for its one backup
_PACKAGES = ("gazecore", "gazedemo", "gazetrain")
_FORMAT = "%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"


class _PrivateFileHandler(RotatingFileHandler):
    """A rotating log file that only its owner can read. Records that fail to write are dropped."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=MAX_LOG_BYTES, backupCount=1, delay=True)

    @override
    def _open(self) -> TextIOWrapper:
        path = Path(self.baseFilename)
        make_directory(path.parent)
        return open(path, "a", encoding="utf-8", errors="backslashreplace", opener=open_private)

    @override
    def handleError(self, record: logging.LogRecord) -> None:
        """Drop `record`. The base class would print a traceback on standard error."""

    @override
    def close(self) -> None:
        with suppress(OSError):  # the final flush fails on a full disk
            super().close()


def get_log_path() -> Path:
    """Return the path of the log file."""
    return get_data_directory() / "gazedemo.log"


@contextmanager
def configure_logging(verbose: bool) -> Iterator[None]:
    """Log INFO and above to the file. With `verbose`, add DEBUG and copy to standard error."""
    file_handler = _PrivateFileHandler(get_log_path())
    file_handler.setFormatter(logging.Formatter(_FORMAT))
    handlers = (file_handler, _create_stderr_handler(verbose))
    with ExitStack() as stack:
        for handler in handlers:
            stack.callback(handler.close)
        for package_logger in map(logging.getLogger, _PACKAGES):
            stack.callback(package_logger.setLevel, package_logger.level)
            package_logger.setLevel(logging.DEBUG if verbose else logging.INFO)
            for handler in handlers:
                package_logger.addHandler(handler)
                stack.callback(package_logger.removeHandler, handler)
        stack.enter_context(_log_uncaught_exceptions())
        yield


def _create_stderr_handler(verbose: bool) -> logging.Handler:
    handler = logging.StreamHandler()
    if verbose:
        handler.setFormatter(logging.Formatter(_FORMAT))
    else:
        # The core's warnings, such as skipped input, have no other way to reach the user.
        handler.setLevel(logging.WARNING)
        handler.addFilter(logging.Filter("gazecore"))
        handler.setFormatter(logging.Formatter("gazedemo: warning: %(message)s"))
    return handler


@contextmanager
def _log_uncaught_exceptions() -> Iterator[None]:
    """Log exceptions in Qt slots and in threads, which never propagate to the command."""
    previous_hook = sys.excepthook
    previous_thread_hook = threading.excepthook

    def log_exception(
        error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        logger.error("uncaught exception", exc_info=error)
        previous_hook(error_type, error, traceback)

    def log_thread_exception(arguments: threading.ExceptHookArgs) -> None:
        logger.error("uncaught exception in a thread", exc_info=arguments.exc_value)
        previous_thread_hook(arguments)

    sys.excepthook = log_exception
    threading.excepthook = log_thread_exception
    try:
        yield
    finally:
        sys.excepthook = previous_hook
        threading.excepthook = previous_thread_hook
