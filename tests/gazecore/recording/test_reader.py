import shutil
from dataclasses import replace

import pytest

from gazecore import Frame, Sample, SourceError
from gazecore.calibration import EyeSelection
from gazecore.recording import Event, Recording, RecordingWriter, read_labelled_dataset
from helpers.outputs import CROP_HEADER
from helpers.samples import STORED_DIRECTORY

FRAME_COUNT = 4


@pytest.fixture(params=[False, True], ids=["eye crops", "whole frames"])
def directory(request, tmp_path, user, grid_observations):
    writer = RecordingWriter(tmp_path / "r", replace(CROP_HEADER, whole_frames=request.param))
    for index in range(FRAME_COUNT):
        frame = Frame(index, index / 30, user.render_frame((0.5, 0.5)))
        writer.add_sample(Sample(frame, grid_observations[index]), (10, 20))
    return writer.directory


def list_images(directory):
    return sorted((directory / "images").iterdir())


def test_truncated_last_row_is_omitted(directory):
    path = directory / "samples.csv"
    contents = path.read_bytes()
    for removed_count in range(2, len(contents.splitlines()[-1]), 7):
        path.write_bytes(contents[:-removed_count])
        assert len(Recording(directory).times_s) == FRAME_COUNT - 1


@pytest.mark.parametrize("kept_fraction", [0, 0.01, 0.5, 0.95])
@pytest.mark.parametrize("damaged_count", [1, 2])
def test_incomplete_final_images_are_omitted(directory, kept_fraction, damaged_count, caplog):
    for path in list_images(directory)[-damaged_count:]:
        contents = path.read_bytes()
        path.write_bytes(contents[: int(kept_fraction * len(contents))])
    recording = Recording(directory)
    assert f"skipping the last {damaged_count} of {FRAME_COUNT} frames" in caplog.text
    assert len(list(recording.frames())) == FRAME_COUNT - damaged_count
    assert len(read_labelled_dataset(directory).targets_px) == FRAME_COUNT - damaged_count


def test_damaged_earlier_image_is_reported(directory):
    list_images(directory)[1].write_bytes(b"")
    with pytest.raises(SourceError, match="000001"):
        list(Recording(directory).frames())


def test_excluded_frames_lose_only_their_labels(directory):
    recording = Recording(directory)
    samples_before = (directory / "samples.csv").read_bytes()
    recording.write_excluded_frames({1, 3})
    assert read_labelled_dataset(directory).frame_indices.tolist() == [0, 2]
    assert (directory / "samples.csv").read_bytes() == samples_before
    recording.write_excluded_frames([])
    assert len(read_labelled_dataset(directory).frame_indices) == FRAME_COUNT


def test_format_1_profile_applies_from_first_frame(tmp_path):
    directory = shutil.copytree(STORED_DIRECTORY / "1" / "recording", tmp_path / "r")
    shutil.copy(STORED_DIRECTORY / "1" / "profile.gazeprofile", directory)
    recording = Recording(directory)
    assert [span.start_frame_index for span in recording.read_profile_spans()] == [0]
    assert recording.served_confidence is None


def test_format_2_recording_opens_completely():
    recording = Recording(STORED_DIRECTORY / "2" / "recording")
    assert recording.header == CROP_HEADER
    assert [frame.views is not None for frame in recording.frames()] == [True, True, True, False]
    assert recording.served_confidence.tolist() == [False, True, True, False]
    spans = recording.read_profile_spans()
    assert [span.start_s for span in spans] == [0.1, 0.2]
    assert [span.profile.eyes for span in spans] == [EyeSelection.BOTH, EyeSelection.LEFT]
    assert recording.read_events() == [Event(0.3, "marker", text) for text in ("-1", "=a", "'-1")]
