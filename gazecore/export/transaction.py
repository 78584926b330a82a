"""Writes a set of files as one transaction."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from gazecore.storage import atomic_path, make_directory, translate_write_errors


def write_files_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write every file of `contents` and its parent directories, or else change nothing.

    Raises `OutputError`. An interruption is rolled back too.
    """
    backup_paths = []
    with ExitStack() as rollback:
        for path in contents:
            _create_parent_directories(path, rollback)
        # Leaving this block renames the temporary files, after all of them have been written.
        with ExitStack() as commit:
            for path, data in contents.items():
                commit.enter_context(atomic_path(path)).write_bytes(data)
            for path in map(Path.resolve, contents):
                if path.is_file():
                    backup_paths.append(_back_up_file(path, rollback))
                elif not path.exists():
                    rollback.callback(path.unlink, missing_ok=True)
        rollback.pop_all()
    for backup_path in backup_paths:
        backup_path.unlink()


def _create_parent_directories(path: Path, rollback: ExitStack) -> None:
    for directory in reversed(path.parents):
        if not directory.is_dir():
            make_directory(directory)
            rollback.callback(_remove_empty_directory, directory)


def _remove_empty_directory(directory: Path) -> None:
    with suppress(OSError):  # another export may have written to it
        directory.rmdir()


def _back_up_file(path: Path, rollback: ExitStack) -> Path:
    backup_path = path.with_name(f".{path.name}.backup")
    with translate_write_errors(path):
        path.replace(backup_path)
    rollback.callback(backup_path.replace, path)
    return backup_path
