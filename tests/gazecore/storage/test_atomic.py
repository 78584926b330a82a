import os
import signal
import subprocess
import sys
import time

import pytest

from gazecore.errors import OutputError
from gazecore.storage import atomic_path, atomic_write
from helpers.samples import run_in_child

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def create_leftover(path, age_s):
    """Kill a process during a write to `path`, and return its backdated temporary file."""

    def write_and_die():
        with atomic_write(path):
            os.kill(os.getpid(), signal.SIGKILL)

    existing_paths = set(path.parent.iterdir())
    os.waitpid(run_in_child(write_and_die), 0)
    (leftover_path,) = set(path.parent.iterdir()) - existing_paths
    os.utime(leftover_path, (time.time() - age_s,) * 2)
    return leftover_path


@pytest.mark.parametrize("exception_type", [KeyboardInterrupt, SystemExit, ValueError])
def test_exception_keeps_old_file_and_removes_temporary_file(tmp_path, exception_type):
    path = tmp_path / "output"
    path.write_bytes(b"old")
    with pytest.raises(exception_type), atomic_write(path) as file:
        file.write(b"new")
        raise exception_type
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_missing_directory_raises_output_error(tmp_path):
    with pytest.raises(OutputError, match="cannot write"), atomic_write(tmp_path / "a" / "b"):
        pass


@posix_only
def test_file_is_private_and_symlink_is_followed(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    with atomic_path(tmp_path / "link", ".mp4") as temporary_path:
        assert temporary_path.suffix == ".mp4"
        temporary_path.write_bytes(b"new")
    assert (tmp_path / "target").read_bytes() == b"new"
    assert (tmp_path / "target").stat().st_mode & 0o077 == 0


def test_exit_removes_temporary_file_of_daemon_thread(tmp_path):
    program = """
import pathlib, sys, threading
from gazecore.storage import atomic_write
started = threading.Event()
def write_forever():
    with atomic_write(pathlib.Path(sys.argv[1])):
        started.set()
        threading.Event().wait()
threading.Thread(target=write_forever, daemon=True).start()
assert started.wait(30)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "output"], check=True, timeout=60)
    assert list(tmp_path.iterdir()) == []


@posix_only
@pytest.mark.parametrize(
    ("name", "age_s", "is_removed"),
    [("output", 0, False), ("output", 120, True), ("other", 120, False), ("other", 90_000, True)],
)
def test_write_removes_only_stale_leftovers(tmp_path, name, age_s, is_removed):
    leftover_path = create_leftover(tmp_path / name, age_s)
    with atomic_write(tmp_path / "output"):
        pass
    assert leftover_path.exists() is not is_removed
