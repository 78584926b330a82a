from itertools import count
from pathlib import Path

import pytest

from gazecore.errors import OutputError
from gazecore.export.transaction import write_files_atomically
from helpers.outputs import limit_file_size, requires_posix, snapshot_directory


@pytest.fixture
def contents(tmp_path):
    """New contents for two existing files, and for a file in a new directory."""
    for name in ("first", "last"):
        (tmp_path / name).write_bytes(b"old")
    return {
        tmp_path / "first": b"new",
        tmp_path / "sub" / "beh" / "large": bytes(100_000),
        tmp_path / "last": b"new",
    }


def test_success_leaves_only_requested_files(tmp_path, contents):
    write_files_atomically(contents)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == contents


@requires_posix
def test_full_disk_changes_nothing(tmp_path, contents):
    expected = snapshot_directory(tmp_path)
    with pytest.raises(OutputError, match="large"), limit_file_size(50_000):
        write_files_atomically(contents)
    assert snapshot_directory(tmp_path) == expected


@pytest.mark.parametrize("failing_index", range(5))  # two backups and three commits
@pytest.mark.parametrize("error_type", [PermissionError, KeyboardInterrupt])
def test_failed_rename_is_rolled_back(tmp_path, contents, monkeypatch, failing_index, error_type):
    expected = snapshot_directory(tmp_path)
    call_indices = count()
    replace_path = Path.replace

    def replace_or_fail(source, destination):
        if next(call_indices) == failing_index:
            raise error_type
        return replace_path(source, destination)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    with pytest.raises((OutputError, KeyboardInterrupt)):
        write_files_atomically(contents)
    assert snapshot_directory(tmp_path) == expected
