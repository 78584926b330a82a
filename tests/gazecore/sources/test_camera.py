import os
import subprocess
import sys
import threading
import time
from itertools import islice, repeat
from types import SimpleNamespace

import numpy as np
import pytest

from gazecore import open_source
from gazecore.errors import CameraError, CameraFailure
from gazecore.sources import camera, camera_backend
from gazecore.sources.capture_thread import CaptureThread, count_capture_threads
from gazedemo.cli.main import main
from helpers.cameras import BlockingCapture, install_captures, install_devices
from helpers.samples import FakeCapture, generate_noisy_images

STATIC_IMAGE = next(generate_noisy_images())


@pytest.fixture
def unblocked(monkeypatch):
    """An event on which fake drivers block, with short timeouts."""
    monkeypatch.setattr(camera, "_START_TIMEOUT_S", 0.5)
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 0.5)
    event = threading.Event()
    yield event
    event.set()
    for thread in threading.enumerate():
        if isinstance(thread, CaptureThread):
            thread.join(5)


def generate_covered_images():
    generator = np.random.default_rng(0)
    while True:
        image = generator.integers(0, 4, (480, 640, 3), np.uint8)
        image[0, 0] = 255  # a hot pixel
        yield image


def read_until_error(source):
    frames = []
    with pytest.raises(CameraError) as caught:
        frames.extend(source.frames())
    return frames, caught.value


@pytest.mark.parametrize(
    ("images", "frame_count", "reason", "message"),
    [
        (list(islice(generate_noisy_images(), 3)), 3, CameraFailure.DISCONNECTED, "its cable"),
        (repeat(STATIC_IMAGE), 1, CameraFailure.FROZEN, "has frozen"),
        (repeat(np.zeros_like(STATIC_IMAGE)), 0, CameraFailure.BLACK, "black image"),
        (generate_covered_images(), 0, CameraFailure.BLACK, "its cover"),
    ],
)
def test_failure_has_reason_and_yields_no_stale_frame(
    monkeypatch, images, frame_count, reason, message
):
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 0.5)
    monkeypatch.setattr(camera, "_START_TIMEOUT_S", 0.5)
    frames, error = read_until_error(install_captures(monkeypatch, FakeCapture(images)))
    assert len(frames) == frame_count
    assert error.reason is reason
    assert message in str(error)


def test_camera_without_frames_cannot_be_opened(monkeypatch):
    _, error = read_until_error(install_captures(monkeypatch))
    assert str(error).startswith("cannot open camera 99")


def test_reopened_frozen_camera_yields_no_frame(monkeypatch):
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 0.5)
    monkeypatch.setattr(camera, "_START_TIMEOUT_S", 0.5)
    capture = FakeCapture(repeat(STATIC_IMAGE))
    source = install_captures(monkeypatch, capture, capture)
    read_until_error(source)
    frames, error = read_until_error(source)
    assert frames == []
    assert error.reason is CameraFailure.FROZEN


@pytest.mark.parametrize("frame_count", [0, 2])
def test_blocked_read_raises_and_capture_is_released_when_it_returns(
    monkeypatch, unblocked, frame_count
):
    capture = BlockingCapture(islice(generate_noisy_images(), frame_count), unblocked)
    frames, error = read_until_error(install_captures(monkeypatch, capture))
    assert len(frames) == frame_count
    assert error.reason is CameraFailure.BLOCKED
    assert not capture.released.is_set()  # releasing during a read can crash the driver
    unblocked.set()
    assert capture.released.wait(10)


def test_blocked_open_raises_and_leaves_stderr_usable(monkeypatch, unblocked, capfd):
    capture = BlockingCapture([], unblocked)
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: unblocked.wait() and capture)
    _, error = read_until_error(camera.Camera(99))
    assert error.reason is CameraFailure.BLOCKED
    os.write(2, b"message")
    assert capfd.readouterr().err == "message"
    unblocked.set()
    assert capture.released.wait(10)


def test_blocked_threads_are_bounded_across_instances(monkeypatch, unblocked):
    monkeypatch.setattr(camera_backend, "open_capture", lambda *_: BlockingCapture([], unblocked))
    for _ in range(12):
        _, error = read_until_error(camera.Camera(99))
        assert error.reason is CameraFailure.BLOCKED
    assert count_capture_threads("camera 99") == 4


def test_closing_generator_releases_capture(monkeypatch):
    capture = BlockingCapture(generate_noisy_images(), threading.Event())
    frames = install_captures(monkeypatch, capture).frames()
    next(frames)
    frames.close()
    assert capture.released.wait(10)


def test_process_exits_while_driver_is_blocked():
    program = (
        "import threading; from gazecore.sources import camera, camera_backend\n"
        "camera._START_TIMEOUT_S = 0.1\n"
        "camera_backend.open_capture = lambda *_: threading.Event().wait()\n"
        "next(camera.Camera(99).frames())"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert b"camera 99 is not responding" in result.stderr


@pytest.mark.parametrize(("dtype", "gain"), [(np.uint8, 1), (np.uint16, 4)])
def test_single_channel_infrared_frame_is_tracked(monkeypatch, tracker, user, dtype, gain):
    image = user.render_frame((0.5, 0.5))[..., 2].astype(dtype) * gain
    frame = next(install_captures(monkeypatch, FakeCapture([image])).frames())
    assert not tracker.observe(frame.image_bgr).eyes_closed


def test_frame_time_includes_system_sleep_and_never_decreases(monkeypatch):
    wall_times_s = iter([0, 600, -3000])
    clocks = SimpleNamespace(monotonic=time.monotonic, time=wall_times_s.__next__)
    monkeypatch.setattr(camera, "time", clocks)
    source = install_captures(monkeypatch, FakeCapture(generate_noisy_images()))
    times_s = [frame.t_s for frame in islice(source.frames(), 3)]
    assert times_s == pytest.approx([0, 600, 600], abs=5)


def test_camera_is_found_by_name_after_index_change(monkeypatch):
    names = {90: "External"}
    opened_indices = []

    def open_capture(index, backend):
        opened_indices.append(index)
        return FakeCapture(generate_noisy_images())

    install_devices(monkeypatch, names)
    monkeypatch.setattr(camera_backend, "open_capture", open_capture)
    source = open_source(90)
    names[90] = "Integrated"
    _, error = read_until_error(source)
    assert error.reason is CameraFailure.NOT_CONNECTED
    names[91] = "External"
    next(source.frames())
    assert opened_indices == [91]


def test_track_names_blocked_camera(monkeypatch, unblocked, capfd):
    install_captures(monkeypatch, BlockingCapture([STATIC_IMAGE], unblocked))
    assert main(["track", "99"]) == 1
    assert "camera 99 is not responding" in capfd.readouterr().err


def test_track_output_survives_disconnection_and_later_run(monkeypatch, stills, user, capfd):
    images = islice(generate_noisy_images(user.render_frame((0.5, 0.5))), 5)
    install_captures(monkeypatch, FakeCapture(images))
    table_path = stills.with_name("gaze.csv")
    overlay_path = stills.with_name("gaze.mp4")
    assert main(["track", "99", "-o", str(table_path), "--overlay", str(overlay_path)]) == 1
    assert "check its cable" in capfd.readouterr().err
    assert list(open_source(overlay_path).frames())
    assert main(["track", str(stills), "-o", str(table_path)]) == 1
    assert len(table_path.read_text().splitlines()) == 6
