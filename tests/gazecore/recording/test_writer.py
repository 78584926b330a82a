from dataclasses import replace

import numpy as np
import pytest

from gazecore import Frame, Profile, calibrate, open_source
from gazecore.calibration import EyeSelection
from gazecore.errors import OutputError
from gazecore.processing import Pipeline
from gazecore.recording import Recording, RecordingWriter, read_labelled_dataset
from helpers.outputs import CROP_HEADER, create_sample, requires_posix
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
    write_recording,
)


def write_served_recording(directory, profiles):
    writer = RecordingWriter(directory, CROP_HEADER, is_served=True)
    for index, profile in enumerate(profiles):
        writer.add_sample(create_sample(profile, index, is_confident=profile is not None))
    return Recording(directory)


@pytest.mark.parametrize("whole_frames", [False, True])
def test_recording_supports_calibration(tmp_path, tracker, user, whole_frames):
    write_recording(tmp_path / "recording", tracker, user, whole_frames)
    dataset = read_labelled_dataset(tmp_path / "recording")
    assert dataset.screen == SCREEN
    assert dataset.targets_px == pytest.approx(np.repeat(to_pixels(CALIBRATION_POINTS), 3, axis=0))
    profile = calibrate(dataset.observe_frames(tracker), dataset.targets_px, dataset.screen)
    errors_px = [
        compute_error_px(profile.locate(tracker.observe(user.render_frame(position))), position)
        for position in VALIDATION_POINTS
    ]
    assert np.mean(errors_px) < 70


def test_eye_crops_replay_to_live_point(tmp_path, tracker, user, profile):
    pipeline = Pipeline(tracker, profile)
    writer = RecordingWriter(tmp_path / "Müller 视线", CROP_HEADER)
    live = pipeline.process(Frame(0, 20.0, user.render_frame((0.3, 0.3))))
    writer.add_sample(live)
    writer.add_sample(pipeline.process(Frame(1, 21.0, np.zeros((480, 640, 3), np.uint8))))

    frames = list(open_source(writer.directory).frames())
    replayed, without_face = map(pipeline.process, frames)
    assert vars(replayed.point) == pytest.approx(vars(live.point), abs=0.05)
    assert without_face.seen is None
    assert [frame.t_s for frame in frames] == [0.0, 1.0]
    assert {frame.image_bgr.shape for frame in frames} == {(40, 128, 3)}


def test_served_recording_stores_each_profile_with_start_time(tmp_path, profile):
    first = profile.with_metadata(person="first")
    second = profile.with_metadata(person="second").with_eyes(EyeSelection.LEFT)
    third = replace(second, views=list(second.views), person="third")
    recording = write_served_recording(tmp_path / "r", [None, first, first, second, third, third])

    spans = recording.read_profile_spans()
    assert [span.profile.person for span in spans] == ["first", "second", "third"]
    assert [span.start_s for span in spans] == pytest.approx([1 / 30, 3 / 30, 4 / 30], abs=1e-6)
    assert recording.served_confidence.tolist() == [False] + [True] * 5
    assert Profile.load(recording.directory / "profile.gazeprofile").person == "third"


def test_metadata_change_does_not_store_profile_again(tmp_path, profile):
    moved = profile.with_metadata(screen_origin_px=(-1920, 0))
    assert len(write_served_recording(tmp_path / "r", [profile, moved]).read_profile_spans()) == 1


def test_labelled_recording_omits_operator_profile(tmp_path, profile):
    RecordingWriter(tmp_path / "r", CROP_HEADER).add_sample(create_sample(profile), (5, 5))
    recording = Recording(tmp_path / "r")
    assert recording.read_profile_spans() == []
    assert recording.served_confidence is None


def test_writer_rejects_existing_directory(tmp_path):
    with pytest.raises(OutputError, match="exists already"):
        RecordingWriter(tmp_path, CROP_HEADER)


@requires_posix
def test_recording_is_accessible_to_owner_only(tmp_path, profile):
    directory = write_served_recording(tmp_path / "r", [profile]).directory
    assert {path.stat().st_mode & 0o077 for path in [directory, *directory.rglob("*")]} == {0}
