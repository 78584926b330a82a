"""Suppresses the log output of native libraries."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STDERR_DESCRIPTOR = 2
# All threads share the descriptor, so overlapping redirections would restore the wrong file.
_redirection_lock = threading.RLock()


@contextmanager
def suppress_native_stderr() -> Iterator[None]:
    """Redirect file descriptor 2 to the null device, for every thread, during a short block."""
    with _redirection_lock, Path(os.devnull).open("wb") as null_file:
        original_descriptor = os.dup(_STDERR_DESCRIPTOR)
        try:
            os.dup2(null_file.fileno(), _STDERR_DESCRIPTOR)
            yield
        finally:
            os.dup2(original_descriptor, _STDERR_DESCRIPTOR)
            os.close(original_descriptor)
