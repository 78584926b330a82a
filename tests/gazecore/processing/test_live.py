import queue
import threading
import time
from itertools import islice

from gazecore import Sample, open_source
from gazecore.errors import CameraError, CameraFailure
from gazecore.processing import LatestValueQueue, Pipeline, PipelineRunner, live
from gazecore.sources import camera
from helpers.cameras import BlockingCapture, install_captures
from helpers.samples import FakeCapture, generate_noisy_images, write_video

TIMEOUT_S = 30


def create_runner(source, tracker):
    """Return a runner, and the queue that receives the arguments of all its callbacks."""
    events = queue.Queue()
    return PipelineRunner(source, Pipeline(tracker), events.put, events.put, events.put), events


def wait_for_event(events, event_type):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not isinstance(event := events.get(timeout=TIMEOUT_S), event_type):
        assert time.monotonic() < deadline_s
    return event


def test_queue_keeps_newest_item_after_close():
    items = LatestValueQueue()
    assert items.put(1)
    assert not items.put(2)
    items.close()
    assert items.take() == 2
    assert items.take() is None


def test_runner_reopens_disconnected_camera(monkeypatch, tracker):
    first_capture = FakeCapture(islice(generate_noisy_images(), 2))
    source = install_captures(monkeypatch, first_capture, FakeCapture(generate_noisy_images()))
    runner, events = create_runner(source, tracker)
    with runner:
        assert wait_for_event(events, CameraError).reason is CameraFailure.DISCONNECTED
        frame = wait_for_event(events, Sample).frame
    assert frame.index >= 2
    assert frame.t_s > 0.9


def test_runner_reopens_blocked_camera(monkeypatch, tracker, request):
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 0.5)
    unblocked = threading.Event()
    request.addfinalizer(unblocked.set)
    first_capture = BlockingCapture(islice(generate_noisy_images(), 2), unblocked)
    source = install_captures(monkeypatch, first_capture, FakeCapture(generate_noisy_images()))
    runner, events = create_runner(source, tracker)
    with runner:
        assert wait_for_event(events, CameraError).reason is CameraFailure.BLOCKED
        assert wait_for_event(events, Sample).frame.index >= 2


def test_stop_returns_while_camera_is_blocked(monkeypatch, tracker, request):
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 3600)
    monkeypatch.setattr(live, "_STOP_TIMEOUT_S", 0.1)
    unblocked = threading.Event()
    request.addfinalizer(unblocked.set)
    capture = BlockingCapture(islice(generate_noisy_images(), 1), unblocked)
    runner, events = create_runner(install_captures(monkeypatch, capture), tracker)
    with runner:
        wait_for_event(events, Sample)
    assert events.get_nowait() is None
    unblocked.set()
    assert capture.released.wait(TIMEOUT_S)


def test_no_older_sample_follows_source_error(monkeypatch, tracker, user):
    images = islice(generate_noisy_images(user.render_frame((0.5, 0.5))), 30)
    runner, events = create_runner(install_captures(monkeypatch, FakeCapture(images)), tracker)
    with runner:
        runner.is_idle = True
        wait_for_event(events, CameraError)
        assert isinstance(events.get(timeout=TIMEOUT_S), CameraError)


def test_slow_consumer_skips_to_newest_frame(tmp_path, tracker, user):
    path = write_video(tmp_path / "clip.avi", [user.render_frame((0.5, 0.5))] * 60, fps=60)
    frame_indices = []
    ended = threading.Event()

    def consume_slowly(sample):
        frame_indices.append(sample.frame.index)
        time.sleep(0.2)

    pipeline = Pipeline(tracker)
    with PipelineRunner(open_source(path), pipeline, consume_slowly, lambda _: ended.set()):
        assert ended.wait(TIMEOUT_S)
    assert len(frame_indices) < 30
    assert frame_indices[-1] == 59
