import signal

import numpy as np
import pytest

from gazecore import Frame, Sample, SourceError, open_source
from gazecore.recording import RecordingWriter
from gazedemo.cli.commands import track
from helpers.outputs import (
    CROP_HEADER,
    FIRST_TARGET,
    FPS,
    create_sample,
    join_column,
    limit_file_size,
    read_csv_rows,
    requires_posix,
    run_gazedemo,
    snapshot_directory,
)
from helpers.samples import write_video


class InterruptedSource:
    """A source that calls `interrupt` after `frame_count` frames."""

    name = "test source"

    def __init__(self, image, frame_count, interrupt, is_live):
        self.is_live = is_live
        self._frames = [Frame(index, index / FPS, image) for index in range(frame_count)]
        self._interrupt = interrupt

    def frames(self):
        yield from self._frames
        self._interrupt()


def raise_keyboard_interrupt():
    raise KeyboardInterrupt


def raise_source_error():
    raise SourceError("the camera was disconnected")


@pytest.fixture
def image(user):
    return user.render_frame(FIRST_TARGET)


@pytest.fixture
def output_directory(tmp_path):
    (tmp_path / "output").mkdir()
    return tmp_path / "output"


@pytest.fixture
def output_options(output_directory):
    return ["-o", output_directory / "track.csv", "--overlay", output_directory / "overlay.mp4"]


@pytest.fixture
def profile_path(tmp_path, profile):
    profile.save(tmp_path / "me")
    return tmp_path / "me"


def test_mismatch_is_reported_once_and_blocks_confidence(tmp_path, image, profile_path, capfd):
    video = write_video(tmp_path / "narrow.avi", [image[:, 80:-80].copy()] * 3)
    assert run_gazedemo("track", video, "--profile", profile_path, "-o", tmp_path / "t.csv") == 0
    rows = read_csv_rows(tmp_path / "t.csv")
    assert join_column(rows, "face") == "111"
    assert join_column(rows, "confident") == "000"
    assert capfd.readouterr().err.count("another shape") == 1


def test_crop_recording_starting_without_face_gives_no_notice(
    tmp_path, image, profile_path, grid_observations, capfd
):
    writer = RecordingWriter(tmp_path / "r", CROP_HEADER)
    writer.add_sample(create_sample(None))
    writer.add_sample(Sample(Frame(1, 1.0, image), grid_observations[5]))
    options = ["--profile", profile_path, "-o", tmp_path / "t.csv"]
    assert run_gazedemo("track", writer.directory, *options) == 0
    assert join_column(read_csv_rows(tmp_path / "t.csv"), "confident") == "01"
    assert capfd.readouterr().err == ""


@requires_posix
def test_full_disk_keeps_existing_table_and_overlay(
    tmp_path, image, output_directory, output_options, capfd
):
    assert run_gazedemo("track", write_video(tmp_path / "a.avi", [image] * 2), *output_options) == 0
    expected = snapshot_directory(output_directory)
    video = write_video(tmp_path / "b.avi", [image, np.flipud(image).copy(), image])
    with limit_file_size(4096):
        status = run_gazedemo("track", video, *output_options, "--force")
    assert status == 1
    assert len(capfd.readouterr().err.splitlines()) == 1
    assert snapshot_directory(output_directory) == expected


@requires_posix
@pytest.mark.parametrize(
    ("interrupt", "frame_count", "expected_status"),
    [
        pytest.param(raise_keyboard_interrupt, 3, 0, id="Ctrl+C"),
        pytest.param(lambda: signal.raise_signal(signal.SIGTERM), 3, 143, id="early SIGTERM"),
        pytest.param(lambda: signal.raise_signal(signal.SIGTERM), 20, 143, id="SIGTERM"),
        pytest.param(raise_source_error, 3, 1, id="disconnection"),
    ],
)
def test_interrupted_live_run_keeps_table_and_overlay(
    monkeypatch, image, output_directory, output_options, interrupt, frame_count, expected_status
):
    source = InterruptedSource(image, frame_count, interrupt, is_live=True)
    monkeypatch.setattr(track, "open_source", lambda name: source)
    assert run_gazedemo("track", "source", *output_options) == expected_status
    assert {path.name for path in output_directory.iterdir()} == {"track.csv", "overlay.mp4"}
    assert len(read_csv_rows(output_directory / "track.csv")) == frame_count
    assert len(list(open_source(output_directory / "overlay.mp4").frames())) == frame_count


@requires_posix
def test_terminated_file_run_leaves_no_file(monkeypatch, image, output_directory, output_options):
    source = InterruptedSource(image, 20, lambda: signal.raise_signal(signal.SIGTERM), False)
    monkeypatch.setattr(track, "open_source", lambda name: source)
    assert run_gazedemo("track", "source", *output_options) == 143
    assert list(output_directory.iterdir()) == []
