import csv

import numpy as np
import pytest

from gazecore.calibration import save_profile
from helpers.command_line import capture_output, list_imported_modules, run_headless
from helpers.samples import VALIDATION_POINTS, to_pixels, write_stills, write_video


def read_column(table, name):
    return [row[name] for row in csv.DictReader(table.splitlines())]


@pytest.fixture
def video_path(tmp_path, user):
    """Three frames, of which the second has no face."""
    face = user.render_frame((0.5, 0.5))
    return write_video(tmp_path / "clip.avi", [face, np.zeros_like(face), face], fps=10)


def test_calibrate_and_track_need_no_display_and_print_no_log(tmp_path, stills, user):
    profile_path = tmp_path / "profile"
    validation_stills = write_stills(tmp_path / "validation", user, VALIDATION_POINTS)
    calibration = run_headless("calibrate", stills, "-o", profile_path)
    tracking = run_headless("track", validation_stills, "--profile", profile_path)
    for result in (calibration, tracking):
        assert result.stderr == ""
        assert result.returncode == 0
    assert tracking.stdout.startswith("frame,t,face,x,y,sigma,")
    points_px = np.array([read_column(tracking.stdout, axis) for axis in "xy"], float).T
    assert points_px == pytest.approx(to_pixels(VALIDATION_POINTS), abs=70)


def test_point_cells_are_empty_without_profile(video_path, capfd):
    table = capture_output(capfd, "track", video_path)
    assert read_column(table, "frame") == ["0", "1", "2"]
    assert read_column(table, "t") == ["0.0000", "0.1000", "0.2000"]
    assert read_column(table, "face") == ["1", "0", "1"]
    assert list(map(bool, read_column(table, "ray_sigma"))) == [True, False, True]
    for name in ("x", "y", "sigma"):
        assert read_column(table, name) == ["", "", ""]


def test_saved_profile_fills_point_cells_of_frames_with_face(tmp_path, video_path, profile, capfd):
    save_profile(profile.with_metadata(person="my desk"))
    output = tmp_path / "track.csv"
    capture_output(capfd, "track", video_path, "--profile", "my desk", "-o", output)
    assert list(map(bool, read_column(output.read_text(), "x"))) == [True, False, True]


def test_file_name_is_not_spreadsheet_formula(tmp_path, stills, capfd):
    image_path = (stills / "00.jpg").rename(tmp_path / "=1+1.jpg")
    assert read_column(capture_output(capfd, "track", image_path), "image") == ["./=1+1.jpg"]


def test_track_imports_neither_torch_nor_qt(stills):
    modules = list_imported_modules("track", stills / "00.jpg")
    assert modules & {"onnxruntime", "torch", "PySide6"} == {"onnxruntime"}
