"""The examples in the docs print correct values, with the simulated user as the camera."""

import csv
import json
import math
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from gazecore import DwellConfig, SourceError
from gazecore.calibration import save_profile
from gazecore.sources import camera_backend
from helpers.cameras import install_devices
from helpers.command_line import capture_output
from helpers.samples import (
    CALIBRATION_POINTS,
    FakeCapture,
    generate_noisy_images,
    to_pixels,
    write_stills,
    write_video,
)

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    code
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
]
# For each example that has a test, text that occurs in no other example.
EXAMPLE_KEYS = {
    "live gaze": "point.radius_px()",
    "calibration": "profile.locate(",
    "clicks": "state.clicked",
    "words": "decode_word",
    "pymovements": "pix2deg",
}
GAZE_POSITION = (0.25, 14 / 27)
TOLERANCE_PX = 70


def run_example(name):
    (code,) = (code for code in EXAMPLES if EXAMPLE_KEYS[name] in code)
    exec(code, {})


@pytest.fixture
def face_image(tmp_path, monkeypatch, user, profile):
    """Prepares the working directory, `clip.avi` and the saved profile that the examples name."""
    monkeypatch.chdir(tmp_path)
    save_profile(profile.with_metadata(person="Me"))
    image = user.render_frame(GAZE_POSITION)
    write_video(tmp_path / "clip.avi", [image] * 15, fps=10)
    return image


def test_every_example_has_test():
    assert len(EXAMPLES) == len(EXAMPLE_KEYS)


def test_live_example_prints_gaze_point(face_image, monkeypatch, capfd):
    capture = FakeCapture(islice(generate_noisy_images(face_image), 200))
    install_devices(monkeypatch, {})
    monkeypatch.setattr(camera_backend, "open_capture", lambda *_: capture)
    with pytest.raises(SourceError):  # the fake camera runs out of frames
        run_example("live gaze")
    x, y, radius_px = map(float, capfd.readouterr().out.splitlines()[-1].split())
    assert math.dist((x, y), to_pixels(GAZE_POSITION)) < TOLERANCE_PX
    assert 20 < radius_px < 200


def test_calibration_example_prints_first_target(tmp_path, monkeypatch, user, capfd):
    monkeypatch.chdir(tmp_path)
    write_stills(tmp_path / "stills", user)
    run_example("calibration")
    x, y = map(float, re.search(r"x=([-\d.]+), y=([-\d.]+)", capfd.readouterr().out).groups())
    assert math.dist((x, y), to_pixels(CALIBRATION_POINTS[0])) < TOLERANCE_PX


def test_click_example_prints_one_click_on_left_target(face_image, capfd):
    run_example("clicks")
    name, _, t_s = capfd.readouterr().out.split()
    assert name == "left"
    assert 0 <= float(t_s) - DwellConfig().duration_s <= 0.3


def test_pymovements_example_prints_gaze_angles(face_image, capfd):
    capture_output(capfd, "track", "clip.avi", "--profile", "Me", "-o", "track.csv")
    capture_output(capfd, "export", "track.csv", "-o", "gaze.csv")
    run_example("pymovements")
    first_row = next(csv.DictReader(Path("gaze.csv").read_text("utf-8").splitlines()))
    offset_mm = (np.array(GAZE_POSITION) - 0.5) * (530, 300)  # the example's screen
    expected_deg = np.degrees(np.arctan(offset_mm / float(first_row["distance_mm"])))
    assert json.loads(capfd.readouterr().out) == pytest.approx(expected_deg, abs=1.5)


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    for file_name, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked_path = page.parent / file_name if file_name else page
        assert linked_path.exists()
        if anchor:
            assert anchor in list_anchors(linked_path), f"{file_name}#{anchor}"


def test_words_example_prints_decoded_word(capsys):
    run_example("words")
    assert capsys.readouterr().out == "coffee\n"
