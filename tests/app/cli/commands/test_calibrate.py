import cv2
import numpy as np
import pytest

from gazecore import Profile
from gazecore.calibration import EyeSelection
from gazecore.recording import Recording
from helpers.command_line import capture_output, run_main
from helpers.samples import CALIBRATION_POINTS, VALIDATION_POINTS, write_recording, write_stills


@pytest.fixture
def output(tmp_path):
    return tmp_path / "profile"


def test_calibrate_combines_stills_and_recording(tmp_path, stills, tracker, user, output, capfd):
    recording = write_recording(
        tmp_path / "recording", tracker, user, frames_per_fixation=1
    ).directory
    text = capture_output(
        capfd, "calibrate", stills, recording, "--screen-mm", 400, 225, "-o", output
    )
    profile = Profile.load(output)
    assert len(profile.views) == 32
    assert profile.screen.size_mm == (400, 225)
    assert "32 of 32 frames were readable" in text


@pytest.mark.parametrize(
    ("options", "expected"), [([], EyeSelection.BOTH), (["--eyes", "left"], EyeSelection.LEFT)]
)
def test_calibrate_stores_eye_selection(stills, output, options, expected):
    assert run_main("calibrate", stills, *options, "-o", output) == 0
    assert Profile.load(output).eyes is expected


def test_rerun_replaces_own_result(stills, output):
    assert run_main("calibrate", stills, "-o", output) == 0
    assert run_main("calibrate", stills, "--screen-mm", 400, 225, "-o", output) == 0
    assert Profile.load(output).screen.size_mm == (400, 225)


@pytest.mark.parametrize("whole_frames", [False, True])
def test_rerun_replaces_own_result_after_frames_are_excluded(
    tmp_path, tracker, user, output, whole_frames
):
    directory = tmp_path / "recording"
    write_recording(directory, tracker, user, whole_frames, frames_per_fixation=1)
    assert run_main("calibrate", directory, "-o", output) == 0
    Recording(directory).write_excluded_frames({1, 3})
    assert run_main("calibrate", directory, "-o", output) == 0
    assert len(Profile.load(output).views) == len(CALIBRATION_POINTS) - 2


def test_profile_of_other_frames_is_replaced_only_with_force(tmp_path, stills, user, output, capfd):
    other_stills = write_stills(tmp_path / "other", user, VALIDATION_POINTS)
    assert run_main("calibrate", other_stills, "-o", output) == 0
    original = output.read_bytes()

    assert run_main("calibrate", stills, "-o", output) == 1
    assert "--force" in capfd.readouterr().err
    assert output.read_bytes() == original

    assert run_main("calibrate", stills, "-o", output, "--force") == 0
    assert len(Profile.load(output).views) == len(CALIBRATION_POINTS)


@pytest.fixture
def sampled_recording(tmp_path, tracker, user, monkeypatch):
    """A recording of 32 labelled frames, of which the preselection takes one for each target."""
    monkeypatch.setattr(
        "gazecore.recording.labelled_dataset.preselect_rows",
        lambda targets_px: np.arange(0, len(targets_px), 2),
    )
    return write_recording(tmp_path / "recording", tracker, user, frames_per_fixation=2).directory


def test_calibrate_reads_only_preselected_frames(sampled_recording, output, capfd):
    (sampled_recording / "images" / "000002.png").write_bytes(b"not an image")
    text = capture_output(capfd, "calibrate", sampled_recording, "-o", output)
    assert "16 of 16 sampled frames were readable" in text


def test_calibrate_reads_all_frames_if_the_sample_is_unreadable(sampled_recording, output, capfd):
    for path in sorted((sampled_recording / "images").iterdir())[1::3]:
        cv2.imwrite(path, np.zeros_like(cv2.imread(path)))
    text = capture_output(capfd, "calibrate", sampled_recording, "-o", output)
    assert "16 of 32 frames were readable" in text
