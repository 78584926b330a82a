import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gazecore import Screen
from helpers.command_line import capture_output, run_main
from helpers.samples import CALIBRATION_POINTS, SCREEN, write_recording


@pytest.fixture
def profile_path(tmp_path, profile):
    profile.save(tmp_path / "profile")
    return tmp_path / "profile"


def test_evaluate_reports_known_offset(tmp_path, tracker, user, profile_path, capfd):
    offset_px = 120
    positions = [(x + offset_px / SCREEN.width_px, y) for x, y in CALIBRATION_POINTS]
    recording = write_recording(tmp_path / "recording", tracker, user, gaze_positions=positions)
    output_directory = tmp_path / "report"
    options = ["--profile", profile_path, "--screen-mm", 400, 225, "-o", output_directory]

    table = capture_output(capfd, "evaluate", recording.directory, *options)

    report = json.loads((output_directory / "report.json").read_text())
    assert report["accuracy_mean"]["px"] == pytest.approx(offset_px, abs=25)
    assert report["accuracy_mean"]["degrees"] == pytest.approx(3.3, abs=0.9)
    assert report["precision_rms"]["px"] < 30
    assert f"{report['accuracy_mean']['px']:.2f}" in table
    assert cv2.imread(output_directory / "plots.png").std() > 10


def test_evaluate_cross_validates_without_profile(stills, capfd):
    _, black_image = cv2.imencode(".jpg", np.zeros((480, 640, 3), np.uint8))
    (stills / "05.jpg").write_bytes(black_image)
    report = json.loads(capture_output(capfd, "evaluate", stills, "--json"))
    assert report["frames"] == 16
    assert report["data_loss_percent"] == 100 / 16
    assert 1 < report["accuracy_mean"]["px"] < 70
    assert report["precision_rms"] is None


@pytest.mark.parametrize("uses_profile", [False, True])
def test_eyes_option_selects_eye(stills, profile_path, capfd, uses_profile):
    options = ["--profile", profile_path] if uses_profile else []
    errors_px = {
        json.loads(capture_output(capfd, "evaluate", stills, "--json", "--eyes", eyes, *options))[
            "accuracy_mean"
        ]["px"]
        for eyes in ("right", "left")
    }
    assert len(errors_px) == 2
    assert max(errors_px) < 100


@pytest.mark.parametrize(("width_px", "status"), [(1921, 0), (2560, 1)])
def test_screen_check_is_the_profiles(tmp_path, stills, profile, capfd, width_px, status):
    replace(profile, screen=Screen(width_px, 1080)).save(tmp_path / "profile")
    assert run_main("evaluate", stills, "--profile", tmp_path / "profile") == status
    assert ("another screen" in capfd.readouterr().err) == bool(status)


def test_evaluate_replaces_only_its_own_report(tmp_path, stills, profile_path):
    report_path = tmp_path / "report" / "report.json"
    arguments = ["evaluate", stills, "--profile", profile_path, "-o", report_path.parent]
    assert run_main(*arguments) == 0
    assert run_main(*arguments) == 0
    report_path.write_text('{"other": 1}')
    assert run_main(*arguments) == 1
    assert report_path.read_text() == '{"other": 1}'
