import signal
import subprocess
import sys
import time

import pytest

from gazebench.arguments import build_command
from gazedemo.cli.signals import TerminationHandler, TerminationRequest
from helpers.samples import write_video

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

_START_TIMEOUT_S = 60


@pytest.fixture(autouse=True)
def default_hangup_handler():
    """Undoes `nohup`, if the tests run under it."""
    previous_handler = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, previous_handler)


@pytest.mark.parametrize(("signal_name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_signal_removes_temporary_files(tmp_path, user, signal_name, status):
    images = [user.render_frame((0.5, 0.5))[::2, ::2].copy()] * 1500
    video_path = write_video(tmp_path / "clip.avi", images)
    output_directory = tmp_path / "output"
    output_directory.mkdir()
    command = build_command("track", video_path, "-o", "track.csv", "--overlay", "overlay.mp4")
    with subprocess.Popen(command, cwd=output_directory, stderr=subprocess.PIPE) as process:
        deadline_s = time.monotonic() + _START_TIMEOUT_S
        while not any(path.stat().st_size for path in output_directory.iterdir()):
            assert time.monotonic() < deadline_s
            time.sleep(0.01)
        process.send_signal(signal.Signals[signal_name])
        _, stderr = process.communicate()
    assert process.returncode == status
    assert stderr == b""
    assert list(output_directory.iterdir()) == []


def test_repeated_signal_does_not_interrupt_cleanup():
    with TerminationHandler() as termination:
        with pytest.raises(TerminationRequest):
            signal.raise_signal(signal.SIGHUP)
        signal.raise_signal(signal.SIGTERM)
    assert termination.signal_number == signal.SIGHUP


def test_ignored_signal_stays_ignored():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with TerminationHandler():
        assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def test_previous_handler_is_restored():
    previous_handler = signal.getsignal(signal.SIGTERM)
    with TerminationHandler():
        assert signal.getsignal(signal.SIGTERM) != previous_handler
    assert signal.getsignal(signal.SIGTERM) == previous_handler
