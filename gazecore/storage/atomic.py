"""Atomic file replacement, and files and directories that only their owner can read."""

import atexit
import logging
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gazecore.errors import OutputError

logger = logging.getLogger(__name__)

_TEMPORARY_PREFIX = ".gazedemo-"
# A temporary file that is unmodified for this long was left by a killed process.
_STALE_AGE_S = 24 * 3600
_STALE_AGE_SAME_DESTINATION_S = 60

_pending_paths: set[Path] = set()


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Convert an `OSError` in the block to an `OutputError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def make_directory(directory: Path) -> None:
    """Create `directory` with mode 0o700, unless it exists."""
    with translate_write_errors(directory):
        directory.mkdir(0o700, parents=True, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """Open `path`, creating it with mode 0o600. This is an `opener` for `open`."""
    return os.open(path, flags, 0o600)


@contextmanager
def atomic_path(path: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a private temporary path that replaces `path` if the block raises nothing.

    The temporary name ends in `suffix`, for writers that choose their format by it.
    """
    with translate_write_errors(path):
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            yield path
            return
        destination = path.resolve()
        prefix = f"{_TEMPORARY_PREFIX}{zlib.crc32(os.fsencode(destination.name)):08x}-"
        _remove_stale_files(destination.parent, prefix)
        # The name is chosen before the file exists, so no signal can arrive outside the `try`.
        temporary_path = destination.with_name(f"{prefix}{secrets.token_hex(6)}.part{suffix}")
        try:
            _pending_paths.add(temporary_path)
            with open(temporary_path, "xb", opener=open_private) as file:
                yield temporary_path
                os.fsync(file.fileno())
            temporary_path.replace(destination)
        finally:
            _remove_temporary_file(temporary_path)


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Yield a binary file that replaces `path` if the block raises nothing."""
    with atomic_path(path) as temporary_path, temporary_path.open("wb") as file:
        yield file


def _remove_temporary_file(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
    _pending_paths.discard(path)


def _remove_stale_files(directory: Path, destination_prefix: str) -> None:
    for path in directory.glob(f"{_TEMPORARY_PREFIX}*.part*"):
        is_same_destination = path.name.startswith(destination_prefix)
        stale_age_s = _STALE_AGE_SAME_DESTINATION_S if is_same_destination else _STALE_AGE_S
        with suppress(OSError):
            if path not in _pending_paths and time.time() - path.stat().st_mtime > stale_age_s:
                path.unlink()
                logger.info("removed the stale temporary file %s", path)


@atexit.register
def _remove_pending_files() -> None:
    """Clean up after daemon threads, whose `finally` blocks do not run at exit."""
    for path in _pending_paths.copy():
        _remove_temporary_file(path)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pending_paths.clear)
