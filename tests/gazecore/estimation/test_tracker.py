import csv

import cv2
import numpy as np
import pytest

from gazecore import ModelError, Tracker
from gazecore.geometry.gaze_point import DEFAULT_THRESHOLD
from gazecore.geometry.rays import compute_plane_error, norm
from gazecore.sources.degradation import occlude_eye
from gazecore.sources.images import read_image
from helpers.samples import VALIDATION_POINTS


def test_frame_without_a_face_gives_none(tracker):
    assert tracker.observe(np.zeros((480, 640, 3), np.uint8)) is None
    assert tracker.observe(np.zeros((1, 1, 3), np.uint8), t=0.0) is None


def test_ray_direction_follows_the_gaze(tracker, user):
    left, right, top, bottom = (
        tracker.observe(user.render_frame(position))
        for position in ((0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1))
    )
    assert left.direction[0] > 0.25 > -0.25 > right.direction[0]  # the camera faces the person
    assert bottom.direction[1] - top.direction[1] > 0.3
    assert norm(left.direction) == pytest.approx(1)
    assert left.origin_mm[2] == pytest.approx(430, rel=0.15)
    assert left.eyes[0].origin_mm[0] < left.eyes[1].origin_mm[0]


def test_still_does_not_depend_on_earlier_frames(tracker, user):
    before = tracker.observe(user.render_frame((0.2, 0.2)))
    tracker.observe(np.roll(user.render_frame((0.9, 0.9)), 90, axis=1), t=0.0)
    tracker.observe(np.roll(user.render_frame((0.9, 0.9)), -90, axis=1))
    assert tracker.observe(user.render_frame((0.2, 0.2))).direction == pytest.approx(
        before.direction
    )


@pytest.mark.parametrize("scale", [0.75, 3.0])
def test_ray_is_independent_of_resolution(tracker, user, scale):
    image = user.render_frame((0.2, 0.7))
    resized = tracker.observe(cv2.resize(image, None, fx=scale, fy=scale))
    assert compute_plane_error(resized.direction, tracker.observe(image).direction) < 0.04


@pytest.mark.parametrize(
    "frame", [None, np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)]
)
def test_invalid_frame_raises_with_the_expected_type(tracker, frame):
    with pytest.raises((TypeError, ValueError), match="BGR array of uint8"):
        tracker.observe(frame)


def test_profile_given_as_model_raises_model_error(tmp_path, profile):
    profile.save(tmp_path / "me")
    with pytest.raises(ModelError, match="is a gazedemo profile, not a model"):
        Tracker(tmp_path / "me")


def test_closed_eyes_have_a_large_sigma(tracker, user, profile):
    observation = tracker.observe(user.render_frame((0.5, 0.5), eyes_closed=True))
    assert observation.eyes_closed
    assert profile.locate(observation).angular_sigma > 5 * DEFAULT_THRESHOLD


def test_occluded_eye_has_the_larger_sigma(tracker, user):
    for position in VALIDATION_POINTS:
        unoccluded = tracker.observe(user.render_frame(position))
        observation = tracker.observe(
            occlude_eye(user.render_frame(position), unoccluded.views.eyes_px, 0)
        )
        assert observation.eyes[0].sigma > 1.5 * observation.eyes[1].sigma


def test_eye_positions_match_labelled_pupils(tracker, shared_data):
    directory = shared_data / "london"
    for row in list(csv.DictReader((directory / "pupils.csv").read_text().splitlines()))[::6]:
        pupils_px = [
            [float(row[f"image_{side}_{axis}"]) for axis in "xy"] for side in ("left", "right")
        ]
        detected_px = tracker.observe(read_image(directory / row["file"])).views.eyes_px
        assert norm(detected_px - pupils_px).max() < 6
