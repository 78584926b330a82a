"""Files of every released format open completely, and newer ones are refused."""

import json
import shutil

import numpy as np
import pytest

from gazecore import Profile, SourceError, Tracker
from gazecore.errors import FormatVersionError
from gazecore.recording import Recording, read_labelled_dataset
from helpers.samples import STORED_DIRECTORY, VALIDATION_POINTS, compute_error_px

FORMAT_1_DIRECTORY = STORED_DIRECTORY / "1"


def test_format_1_profile(tracker, user):
    profile = Profile.load(FORMAT_1_DIRECTORY / "profile.gazeprofile")
    assert profile.person == "Demo 视线"
    assert profile.screen.size_mm == (400, 225)
    assert profile.screen_origin_px == (-1920, 0)
    assert len(profile.views) == 16
    point = profile.locate(tracker.observe(user.render_frame(VALIDATION_POINTS[0])))
    assert compute_error_px(point, VALIDATION_POINTS[0]) < 90


def test_format_1_recording(tracker):
    dataset = read_labelled_dataset(FORMAT_1_DIRECTORY / "recording")
    assert dataset.source.header.participant == "P01"
    assert dataset.source.read_excluded_frames() == {2}
    assert [event.label for event in dataset.source.read_events()] == ["marker: a, b"]
    assert dataset.targets_px.tolist() == [[120, 80]]
    assert [observation.eyes_closed for observation in dataset.observe_frames(tracker)] == [False]


def test_format_1_model():
    ramp = np.arange(5120, dtype=np.uint8).reshape(2, 40, 64)
    with Tracker(FORMAT_1_DIRECTORY / "model.npz") as tracker:
        output = tracker.model.run_inference(ramp, None)
    assert output.features[0] == pytest.approx(tracker.model.card["features of a ramp"], abs=1e-3)


def test_newer_recording_is_refused(tmp_path):
    directory = shutil.copytree(FORMAT_1_DIRECTORY / "recording", tmp_path / "recording")
    header_path = directory / "recording.json"
    header_path.write_text(json.dumps(json.loads(header_path.read_bytes()) | {"version": 99}))
    with pytest.raises(SourceError, match="recording format 99") as caught:
        Recording(directory)
    assert isinstance(caught.value, FormatVersionError)
