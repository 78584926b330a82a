"""Helpers for the tests of recording, streaming and export."""

import csv
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np
import pytest

from gazecore import Frame, GazePoint, Sample, Screen
from gazecore.calibration import EyeSelection
from gazecore.recording import RecordingHeader
from gazedemo.cli.main import main
from helpers.samples import SCREEN

FPS = 30
FIRST_TARGET = (0.25, 0.3)
SECOND_TARGET = (0.75, 0.7)
CROP_HEADER = RecordingHeader(SCREEN, False, "2027-01-01T12:00:00+00:00", "P-07")

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


def run_gazedemo(*arguments):
    """Run a command in this process, and return its exit status."""
    return main([str(argument) for argument in arguments])


def read_csv_rows(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def join_column(rows, column):
    return "".join(row[column] for row in rows)


def snapshot_directory(directory):
    """Return the contents of every file by relative path, and None for each subdirectory."""
    return {
        path.relative_to(directory): path.read_bytes() if path.is_file() else None
        for path in directory.rglob("*")
    }


@contextmanager
def limit_file_size(max_bytes):
    """Make writes beyond `max_bytes` fail, as on a full disk."""
    resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

    previous_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    previous_handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, previous_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)
        signal.signal(signal.SIGXFSZ, previous_handler)


def render_segments(user, segments):
    """Return the images of `segments`, each a (target, eyes_closed, frame_count)."""
    images = []
    for target, eyes_closed, frame_count in segments:
        images += [user.render_frame(target, eyes_closed)] * frame_count
    return images


def create_sample(profile, index=0, x=960.0, y=540.0, sigma=30.0, is_confident=True):
    """Return a sample with a gaze point and no observation."""
    frame = Frame(index, index / FPS, np.zeros((4, 4, 3), np.uint8))
    point = GazePoint(x, y, sigma, distance_px=2500.0)
    return Sample(frame, point=point, filtered=point, is_confident=is_confident, profile=profile)


def configure_local_lsl(directory, monkeypatch):
    """Restrict LSL to the loopback interface, and return the `pylsl` module."""
    config_path = directory / "lsl.cfg"
    config_path.write_text(
        "[ports]\nIPv6 = disable\n[multicast]\nResolveScope = machine\n"
        "MachineAddresses = {127.0.0.1}\nListenAddress = 127.0.0.1\n"
    )
    monkeypatch.setenv("LSLAPICFG", str(config_path))
    return pytest.importorskip("pylsl")


@dataclass
class StubListener:
    """A `CalibrationListener` that stores what it receives."""

    screen: Screen = SCREEN
    eyes: EyeSelection = EyeSelection.BOTH
    can_draw_targets: bool = False
    profiles: list = field(default_factory=list)
    errors: list = field(default_factory=list)

    def use_profile(self, profile):
        self.profiles.append(profile)

    def report_error(self, error):
        self.errors.append(error)

    def move_target(self, position, draw):
        pass


class OpenGazeClient:
    """A minimal Open Gaze client on loopback."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self._lines = self.socket.makefile("rb")

    def close(self):
        self._lines.close()
        self.socket.close()

    def read_message(self, tag, message_id=None):
        """Skip to the next matching message. Raise `ConnectionError` at the end of the stream."""
        for line in self._lines:
            element = ElementTree.fromstring(line)
            if element.tag == tag and element.get("ID") == message_id:
                return element.attrib
        raise ConnectionError("the server closed the connection")

    def read_remaining_messages(self):
        return [ElementTree.fromstring(line).attrib for line in self._lines]

    def send_request(self, verb, message_id, reply_tag="ACK", **attributes):
        """Send `attributes` unescaped, as real clients do, and return the reply."""
        text = "".join(f'{name}="{value}" ' for name, value in attributes.items())
        self.socket.sendall(f'<{verb} ID="{message_id}" {text}/>\r\n'.encode())
        return self.read_message(reply_tag, message_id)

    def enable_records(self):
        for group in ("COUNTER", "POG_FIX", "POG_BEST", "USER_DATA", "GSR", "DATA"):
            assert self.send_request("SET", f"ENABLE_SEND_{group}", STATE=1)["STATE"] == "1"
        return self


@contextmanager
def start_server(*options):
    """Yield a `gazedemo serve` process that has started its outputs, and its first notice."""
    command = [sys.executable, "-m", "gazedemo", "serve", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, process.stderr.readline().strip()
        finally:
            process.terminate()


@contextmanager
def start_opengaze_server(*options):
    """Yield a `gazedemo serve --opengaze` process and its ephemeral port."""
    with start_server(*options, "--opengaze", "--opengaze-port", 0) as (process, notice):
        assert notice.startswith("gazedemo: Open Gaze API: TCP on 127.0.0.1:")
        yield process, int(notice.rpartition(":")[2])
