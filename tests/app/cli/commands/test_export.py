import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from gazecore import Frame, Screen, Tracker
from gazecore.geometry import degrees_to_sigma
from gazecore.processing import Pipeline
from gazecore.recording import RecordingWriter
from helpers.outputs import (
    CROP_HEADER,
    FIRST_TARGET,
    FPS,
    join_column,
    limit_file_size,
    read_csv_rows,
    requires_posix,
    run_gazedemo,
    snapshot_directory,
)
from helpers.samples import write_recording

BLOCK_LENGTH = 6


def write_served_recording(directory, tracker, user, blocks):
    """Record one block of frames for each (profile, threshold_deg), and return the samples."""
    writer = RecordingWriter(directory, CROP_HEADER, is_served=True)
    samples = []
    with Tracker(tracker.model) as video_tracker:
        pipeline = Pipeline(video_tracker)
        for profile, threshold_deg in blocks:
            pipeline.profile = profile
            pipeline.threshold = degrees_to_sigma(threshold_deg)
            for _ in range(BLOCK_LENGTH):
                index = writer.frame_count
                frame = Frame(index, index / FPS, user.render_frame(FIRST_TARGET))
                samples.append(pipeline.process(frame))
                writer.add_sample(samples[-1])
    writer.add_event("marker", "-1")
    return samples


@pytest.fixture(scope="module")
def served_directory(tmp_path_factory, tracker, user, profile):
    """A recording whose second block was served with a threshold that no frame passes."""
    directory = tmp_path_factory.mktemp("Müller 视线") / "recording"
    write_served_recording(directory, tracker, user, [(profile, 5.65), (profile, 0.1)])
    return directory


@pytest.fixture
def recording_path(tmp_path, served_directory):
    return shutil.copytree(served_directory, tmp_path / "recording")


def test_each_profile_applies_to_its_own_span(tmp_path, tracker, user, profile):
    shifted = replace(profile, views=list(profile.views), targets_px=profile.targets_px + (200, 0))
    blocks = [(None, 5.65), (profile, 5.65), (shifted, 5.65)]
    samples = write_served_recording(tmp_path / "r", tracker, user, blocks)[BLOCK_LENGTH:]
    assert samples[-1].point.x - samples[0].point.x > 100

    assert run_gazedemo("export", tmp_path / "r", "-o", tmp_path / "gaze.csv") == 0
    rows = read_csv_rows(tmp_path / "gaze.csv")
    exported_x = [float(row["x"]) for row in rows[BLOCK_LENGTH:]]
    assert exported_x == pytest.approx([sample.point.x for sample in samples], abs=0.1)
    assert join_column(rows, "confident") == "0" * 6 + "1" * 12


def test_export_uses_served_confidence(recording_path, tmp_path):
    assert run_gazedemo("export", recording_path, "-o", tmp_path / "gaze.csv") == 0
    rows = read_csv_rows(tmp_path / "gaze.csv")
    assert join_column(rows, "confident") == "1" * 6 + "0" * 6
    assert join_column(rows, "fixation") == "1" * 6 + "0" * 6
    assert rows[-1]["event"] == "marker: -1"


def test_profile_option_recomputes_confidence(recording_path, tmp_path):
    options = ["--profile", recording_path / "profile.gazeprofile", "-o", tmp_path / "gaze.csv"]
    assert run_gazedemo("export", recording_path, *options) == 0
    assert join_column(read_csv_rows(tmp_path / "gaze.csv"), "confident") == "1" * 12


def test_track_table_exports_same_points_as_recording(recording_path, tmp_path):
    options = ["--profile", recording_path / "profile.gazeprofile", "-o"]
    assert run_gazedemo("track", recording_path, *options, tmp_path / "track.csv") == 0
    assert run_gazedemo("export", tmp_path / "track.csv", "-o", tmp_path / "indirect.csv") == 0
    assert run_gazedemo("export", recording_path, *options, tmp_path / "direct.csv") == 0
    assert (
        read_csv_rows(tmp_path / "indirect.csv")[:-1] == read_csv_rows(tmp_path / "direct.csv")[:-1]
    )


@pytest.mark.parametrize("command", ["export", "track"])
def test_profile_of_other_screen_is_rejected(recording_path, tmp_path, profile, capfd, command):
    replace(profile, screen=Screen(2560, 1440)).save(tmp_path / "other")
    options = ["--profile", tmp_path / "other", "-o", tmp_path / "gaze.csv"]
    assert run_gazedemo(command, recording_path, *options) == 1
    assert "another screen" in capfd.readouterr().err
    assert not (tmp_path / "gaze.csv").exists()


def test_recording_with_targets_needs_no_profile(tmp_path, tracker, user, capfd):
    write_recording(tmp_path / "r", tracker, user)
    assert run_gazedemo("export", tmp_path / "r", "-o", tmp_path / "gaze.csv") == 0
    assert "64 frames, 16 fixations, 0 blinks" in capfd.readouterr().out


def test_empty_last_image_is_skipped_with_notice(recording_path, tmp_path, capfd):
    max((recording_path / "images").iterdir()).write_bytes(b"")
    assert run_gazedemo("export", recording_path, "-o", tmp_path / "gaze.csv") == 0
    assert len(read_csv_rows(tmp_path / "gaze.csv")) == 11
    assert capfd.readouterr().err.count("skipping the last 1 of 12 frames") == 1


def test_single_frame_error_names_recording(recording_path, tmp_path, capfd):
    samples_path = recording_path / "samples.csv"
    samples_path.write_bytes(b"".join(samples_path.read_bytes().splitlines(keepends=True)[:2]))
    assert run_gazedemo("export", recording_path, "-o", tmp_path / "gaze.csv") == 1
    assert f"{recording_path} has 1 frame" in capfd.readouterr().err


def test_bids_run_is_replaced_only_with_force(recording_path, tmp_path, capfd):
    arguments = ["export", recording_path, "-o", tmp_path / "study"]
    assert run_gazedemo(*arguments) == 0
    assert run_gazedemo(*arguments) == 1
    assert "exists" in capfd.readouterr().err
    assert run_gazedemo(*arguments, "--force", "--screen-mm", 400, 225) == 0
    run_prefix = tmp_path / "study/sub-P07/beh/sub-P07_task-gaze"
    sidecar = json.loads(run_prefix.with_name(f"{run_prefix.name}_events.json").read_bytes())
    assert np.allclose(sidecar["StimulusPresentation"]["ScreenSize"], (0.4, 0.225))


@requires_posix
def test_failed_bids_export_changes_nothing(recording_path, tmp_path):
    arguments = ["export", recording_path, "-o", tmp_path / "study"]
    with limit_file_size(600):  # the first file fits, and the second does not
        first_status = run_gazedemo(*arguments)
    assert first_status == 1
    assert not (tmp_path / "study").exists()

    assert run_gazedemo(*arguments) == 0
    expected = snapshot_directory(tmp_path / "study")
    with limit_file_size(600):
        forced_status = run_gazedemo(
            *arguments, "--force", "--profile", recording_path / "profile.gazeprofile"
        )
    assert forced_status == 1
    assert snapshot_directory(tmp_path / "study") == expected
