import json
import os
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import Profile, ProfileError, Tracker, calibrate
from gazecore.calibration import EyeSelection
from gazecore.estimation.model import Model
from helpers.room import place_in_room, scale_image
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    STORED_DIRECTORY,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
)


@pytest.fixture(scope="module")
def saved_path(tmp_path_factory, profile):
    path = tmp_path_factory.mktemp("profiles") / "me"
    profile.save(path)
    return path


def copy_with_arrays(source, destination, **changes):
    with destination.open("wb") as file:
        np.savez(file, **{**np.load(source), **changes})
    return destination


def test_round_trip_gives_the_same_points(tmp_path, profile, grid_observations):
    recentred = profile.recentred([grid_observations[5]], to_pixels(CALIBRATION_POINTS[5]) + 40)
    replace(recentred, camera_name="Caméra").save(tmp_path / "me")
    loaded = Profile.load(tmp_path / "me")
    assert loaded.locate(grid_observations[0]) == recentred.locate(grid_observations[0])
    assert loaded.camera_name == "Caméra"
    assert os.listdir(tmp_path) == ["me"]  # noqa: PTH208


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
def test_profile_file_is_small_and_private(saved_path):
    assert saved_path.stat().st_size < 200_000
    assert saved_path.stat().st_mode & 0o077 == 0


def test_profile_is_refitted_for_another_model(tmp_path, saved_path, tracker, user):
    model = tracker.model
    bias = model.head.first_bias.copy()
    bias[-2:] += 0.06
    head = replace(model.head, first_bias=bias)
    Model(model.graph, head, model.population, {}).save(tmp_path / "other", {})
    with Tracker(tmp_path / "other") as other:
        point = Profile.load(saved_path).locate(
            other.observe(user.render_frame(VALIDATION_POINTS[2]))
        )
    assert other.model.hash != model.hash
    assert compute_error_px(point, VALIDATION_POINTS[2]) < 60


def test_round_trip_keeps_the_eyes_and_the_background(tmp_path, tracker, user):
    observations = [
        tracker.observe(place_in_room(user.render_frame(position)))
        for position in CALIBRATION_POINTS
    ]
    profile = calibrate(observations, to_pixels(CALIBRATION_POINTS), SCREEN, EyeSelection.LEFT)
    profile.save(tmp_path / "me")
    zoomed = tracker.observe(scale_image(place_in_room(user.render_frame((0.2, 0.8))), 1.3))
    assert profile.locate(zoomed).is_confident()
    assert Profile.load(tmp_path / "me").locate(zoomed) == profile.locate(zoomed)


def test_format_1_migrates_to_both_eyes_without_a_background(tmp_path):
    path = STORED_DIRECTORY / "1" / "profile.gazeprofile"
    Profile.load(path).save(tmp_path / "migrated")
    migrated = Profile.load(tmp_path / "migrated")
    assert migrated.eyes is EyeSelection.BOTH
    assert migrated.background is None
    before, after = np.load(path), np.load(tmp_path / "migrated")
    for name in set(before) - {"header"}:
        np.testing.assert_array_equal(after[name], before[name])
    header_before, header_after = (
        json.loads(arrays["header"].item()) for arrays in (before, after)
    )
    assert header_after.items() >= (header_before | {"version": 2}).items()


def test_newer_format_is_rejected_by_version(tmp_path, saved_path):
    header = json.loads(np.load(saved_path)["header"].item()) | {"version": 99}
    with pytest.raises(ProfileError, match=r"format 99.*upgrade"):
        Profile.load(copy_with_arrays(saved_path, tmp_path / "new", header=json.dumps(header)))


@pytest.mark.parametrize(
    "change",
    [
        {"distance_mm": np.zeros((16, 2))},
        {"rotation": np.zeros((16, 2, 3, 3))},
        {"head_turn": np.full((16, 2, 2), np.nan)},
        {"crops": np.zeros((16, 2, 9, 9), np.uint8)},
        {"background_descriptors": np.zeros((3, 5), np.uint8)},
        {"targets_px": np.array([print], object)},
    ],
)
def test_invalid_array_raises_profile_error(tmp_path, saved_path, change):
    with pytest.raises(ProfileError, match="damaged"):
        Profile.load(copy_with_arrays(saved_path, tmp_path / "odd", **change))


@given(st.floats(0, 1, exclude_max=True), st.none() | st.integers(1, 255))
def test_truncated_or_corrupted_file_is_rejected_or_intact(
    saved_path, profile, fraction, flipped_bits
):
    data = bytearray(saved_path.read_bytes())
    index = int(fraction * len(data))
    if flipped_bits is None:
        del data[index:]
    else:
        data[index] ^= flipped_bits
    saved_path.with_name("damaged").write_bytes(data)
    try:
        loaded = Profile.load(saved_path.with_name("damaged"))
    except ProfileError as error:
        assert "damaged" in str(error)
    else:
        assert (loaded.targets_px == profile.targets_px).all()


def test_stored_format_2_profile_opens_whole(tracker, user):
    profile = Profile.load(STORED_DIRECTORY / "2" / "profile.gazeprofile")
    assert profile.person == "Ada"
    assert profile.eyes is EyeSelection.LEFT
    assert profile.use_sample_count == 5
    assert len(profile.error_history) == 1
    zoomed = tracker.observe(scale_image(place_in_room(user.render_frame((0.25, 0.75))), 1.3))
    assert compute_error_px(profile.locate(zoomed), (0.25, 0.75)) < 130
