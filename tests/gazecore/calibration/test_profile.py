from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest

from gazecore import CalibrationError, ProfileError, calibrate
from gazecore.calibration import ProfileMismatch, Setup
from gazecore.sources.degradation import add_noise
from helpers.accuracy import compute_mean_error_px
from helpers.room import place_in_room, scale_image
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
)

CAMERA_CHANGES = {
    "zoom out": lambda image: scale_image(image, 0.75),
    "zoom in": lambda image: scale_image(image, 1.4),
    "pan": lambda image: scale_image(image, 1.0, (90, -50)),
    "mirror": lambda image: cv2.flip(image, 1),
    "mirror and zoom": lambda image: cv2.flip(scale_image(image, 1.25, (40, 0)), 1),
}


@pytest.fixture(scope="module")
def room_profile(tracker, user):
    images = (place_in_room(user.render_frame(position)) for position in CALIBRATION_POINTS)
    return calibrate(map(tracker.observe, images), to_pixels(CALIBRATION_POINTS), SCREEN)


@pytest.mark.parametrize("change", CAMERA_CHANGES)
def test_camera_change_is_reversed_from_the_background(tracker, user, room_profile, change):
    for position in VALIDATION_POINTS:
        image = CAMERA_CHANGES[change](place_in_room(user.render_frame(position)))
        point = room_profile.locate(tracker.observe(image))
        assert point.is_confident()
        assert compute_error_px(point, position) < 130


@pytest.mark.parametrize("change", CAMERA_CHANGES)
def test_camera_change_before_a_blank_wall_gives_no_confident_outlier(
    tracker, user, profile, change
):
    for position in VALIDATION_POINTS:
        point = profile.locate(tracker.observe(CAMERA_CHANGES[change](user.render_frame(position))))
        assert compute_error_px(point, position) < point.radius_px() or not point.is_confident()


def test_lean_does_not_widen_sigma_if_the_background_is_unchanged(tracker, user, room_profile):
    observation = tracker.observe(place_in_room(user.render_frame((0.2, 0.8)), face_scale=1.25))
    assert room_profile.locate(observation) == room_profile.fit(tracker.model).locate(observation)


def test_five_target_calibration_has_no_false_mirroring_alarm(tracker, user):
    rng = np.random.default_rng(0)

    def observe(position):
        return tracker.observe(add_noise(user.render_frame(position), 1.5, rng))

    positions = np.repeat([CALIBRATION_POINTS[index] for index in (5, 0, 3, 12, 15)], 6, axis=0)
    profile = calibrate(map(observe, positions), to_pixels(positions), SCREEN)
    assert min(profile.score_mirroring(observe(position)) for position in rng.random((60, 2))) > 0


def test_sigma_grows_away_from_the_calibrated_pose(tracker, user, profile, validation_observations):
    matrix = cv2.getRotationMatrix2D((320, 600), 14, 0.85)
    image = cv2.warpAffine(user.render_frame(VALIDATION_POINTS[2]), matrix, (640, 480))
    calibrated_sigma_px = profile.locate(validation_observations[2]).sigma
    assert profile.locate(tracker.observe(image)).sigma > 1.1 * calibrated_sigma_px


def test_another_aspect_ratio_is_never_confident(tracker, user, profile):
    point = profile.locate(tracker.observe(user.render_frame((0.5, 0.5))[60:420]))
    assert not point.is_confident(threshold=1.0)


@pytest.mark.parametrize(
    ("setup", "frame_size_px", "expected"),
    [
        (Setup(), None, None),
        (Setup((1921, 1080), "HDMI", "Webcam"), (1280, 960), None),
        (Setup((1280, 720)), None, ProfileMismatch.SCREEN),
        (Setup(screen_name="DVI"), None, ProfileMismatch.SCREEN),
        (Setup(camera_name="Phone"), None, ProfileMismatch.CAMERA),
        (Setup(), (1280, 720), ProfileMismatch.ASPECT_RATIO),
    ],
)
def test_find_mismatch_names_the_difference(profile, setup, frame_size_px, expected):
    named = profile.with_metadata(screen_name="HDMI", camera_name="Webcam")
    assert named.find_mismatch(setup, frame_size_px) is expected


def test_check_setup_names_both_screen_sizes(profile):
    with pytest.raises(ProfileError, match="1920×1080 px, not 1280×720 px"):
        profile.check_setup(Setup((1280, 720)))


def test_with_metadata_keeps_the_fit(tracker, profile):
    named = profile.with_metadata(person="Ada")
    assert named.fit(tracker.model) is profile.fit(tracker.model)
    assert profile.person == ""


def test_recentring_corrects_a_constant_offset(tracker, user, profile):
    shifted = [
        tracker.observe(user.render_frame(np.add(position, (0.125, 3 / 27))))
        for position in VALIDATION_POINTS
    ]
    assert compute_mean_error_px(profile, shifted) > 220
    recentred = profile.recentred([shifted[2]] * 5, to_pixels(VALIDATION_POINTS[2]))
    assert compute_mean_error_px(recentred, shifted) < 80
    repeated = recentred.recentred([shifted[2]] * 5, to_pixels(VALIDATION_POINTS[2]))
    assert repeated.locate(shifted[0]) == recentred.locate(shifted[0])


def test_recentring_after_an_unmeasured_zoom_reopens_the_gate_near_its_target(
    tracker, user, profile
):
    zoomed = [
        tracker.observe(scale_image(user.render_frame(position), 1.3))
        for position in VALIDATION_POINTS
    ]
    assert not profile.locate(zoomed[2]).is_confident()
    recentred = profile.recentred([zoomed[2]], to_pixels(VALIDATION_POINTS[2]))
    assert recentred.locate(zoomed[2]).is_confident()
    for observation, position in zip(zoomed, VALIDATION_POINTS, strict=True):
        point = recentred.locate(observation)
        assert compute_error_px(point, position) < point.radius_px()


def test_recentring_rejects_unusable_fixations(tracker, user, profile, grid_observations):
    with pytest.raises(CalibrationError, match="far from the target"):
        profile.recentred([grid_observations[0]], to_pixels(CALIBRATION_POINTS[15]))
    with pytest.raises(CalibrationError, match="readable eyes"):
        profile.recentred([None], (960, 540))
    mirrored = tracker.observe(cv2.flip(user.render_frame((0.5, 0.5)), 1))
    with pytest.raises(CalibrationError, match="mirroring"):
        replace(profile).recentred([mirrored], (960, 540))


def test_scaled_profile_gives_same_fraction_of_screen(profile, grid_observations):
    named = profile.with_metadata(screen_name="Panel")
    scaled = named.scale_to_screen(Setup((1.6 * SCREEN.width_px, 1.6 * SCREEN.height_px), "Panel"))
    expected = profile.locate(grid_observations[0])
    point = scaled.locate(grid_observations[0])
    assert (point.x, point.y) == pytest.approx((1.6 * expected.x, 1.6 * expected.y), abs=25)
    assert point.angular_sigma == pytest.approx(expected.angular_sigma, rel=0.1)


@pytest.mark.parametrize("setup", [Setup((3840, 2160), "Other"), Setup((1920, 1200), "Panel")])
def test_profile_is_not_scaled_to_other_screen(profile, setup):
    named = profile.with_metadata(screen_name="Panel")
    assert named.scale_to_screen(setup).find_mismatch(setup) is ProfileMismatch.SCREEN


@pytest.mark.parametrize("has_second_session", [False, True])
def test_locate_all_equals_locate(grid_observations, has_second_session):
    targets_px = to_pixels(CALIBRATION_POINTS)
    profile = calibrate(grid_observations, targets_px, SCREEN)
    if has_second_session:
        assert profile.add_samples(grid_observations, targets_px)
    expected = [astuple(profile.locate(observation)) for observation in grid_observations] * 5
    points = profile.locate_all(grid_observations * 5)
    assert np.array([*map(astuple, points)]) == pytest.approx(np.array(expected), abs=0.01)
