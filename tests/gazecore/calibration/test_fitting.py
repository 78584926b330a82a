import math

import cv2
import numpy as np
import pytest

from gazecore import CalibrationError, Screen, calibrate
from gazecore.calibration import CalibrationData, fit_calibration
from gazecore.calibration.priors import TYPICAL_DIAGONAL_MM
from helpers.accuracy import compute_mean_error_px
from helpers.room import place_in_room, scale_image
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
)

TARGETS_PX = to_pixels(CALIBRATION_POINTS)


def test_validation_targets_are_confident_and_inside_their_circles(
    profile, validation_observations
):
    for observation, position in zip(validation_observations, VALIDATION_POINTS, strict=True):
        point = profile.locate(observation)
        assert compute_error_px(point, position) < point.radius_px() < 0.1 * SCREEN.diagonal_px
        assert point.is_confident()


@pytest.mark.parametrize("rows", [[0, 3, 12, 15], [0, 3, 6, 12, 15], [1, 7, 8, 14]])
def test_few_targets_are_no_worse_than_a_constant_offset(
    grid_observations, validation_observations, rows
):
    def project_to_screen_px(observation):  # like the fit, it is not given the screen's size
        origin_mm, direction = observation.origin_mm, observation.direction
        point_mm = origin_mm - direction * origin_mm[2] / direction[2]
        return point_mm[:2] * (-1, 1) * SCREEN.diagonal_px / TYPICAL_DIAGONAL_MM

    samples = [grid_observations[row] for row in rows]
    offset_px = np.mean(TARGETS_PX[rows] - [*map(project_to_screen_px, samples)], axis=0)
    points_px = [*map(project_to_screen_px, validation_observations)] + offset_px
    offset_error_px = np.linalg.norm(points_px - to_pixels(VALIDATION_POINTS), axis=1).mean()
    profile = calibrate(samples, TARGETS_PX[rows], SCREEN)
    assert compute_mean_error_px(profile, validation_observations) < offset_error_px + 10


@pytest.mark.parametrize("mislabelled_row", [0, 5, 15])
def test_one_mislabelled_target_does_not_bias_the_fit(
    profile, grid_observations, validation_observations, mislabelled_row
):
    samples = [*grid_observations]
    samples[mislabelled_row] = grid_observations[(mislabelled_row + 10) % 16]
    error_px = compute_mean_error_px(
        calibrate(samples, TARGETS_PX, SCREEN), validation_observations
    )
    assert error_px < compute_mean_error_px(profile, validation_observations) + 20


def test_blinks_and_frames_without_a_face_are_ignored(tracker, user, profile, grid_observations):
    blink = tracker.observe(user.render_frame((0.5, 0.5), eyes_closed=True))
    samples = [sample for frame in grid_observations for sample in (None, frame, blink)]
    mixed = calibrate(samples, np.repeat(TARGETS_PX, 3, axis=0), SCREEN)
    assert mixed.locate(grid_observations[0]) == profile.locate(grid_observations[0])


def test_repeated_frames_do_not_reduce_sigma(profile, grid_observations, validation_observations):
    samples = [observation for observation in grid_observations for _ in range(30)]
    repeated = calibrate(samples, np.repeat(TARGETS_PX, 30, axis=0), SCREEN)
    expected_px = profile.locate(validation_observations[0]).sigma
    assert repeated.locate(validation_observations[0]).sigma == pytest.approx(expected_px, 0.02)


def test_calibration_detects_a_mirrored_camera(tracker, user):
    samples, validation = (
        [tracker.observe(cv2.flip(user.render_frame(position), 1)) for position in positions]
        for positions in (CALIBRATION_POINTS, VALIDATION_POINTS)
    )
    profile = calibrate(samples, TARGETS_PX, SCREEN)
    assert profile.is_mirrored
    assert compute_mean_error_px(profile, validation) < 60


def test_zoom_during_the_calibration_is_reversed(tracker, user):
    samples = [
        tracker.observe(scale_image(place_in_room(user.render_frame(position)), 1 + index % 2 / 3))
        for index, position in enumerate(CALIBRATION_POINTS)
    ]
    distances_mm = [
        view.cameras.distance_mm.mean() for view in calibrate(samples, TARGETS_PX, SCREEN).views
    ]
    assert max(distances_mm) / min(distances_mm) < 1.08


def test_measured_screen_gives_the_true_viewing_distance(
    grid_observations, validation_observations
):
    screen = Screen(1920, 1080, size_mm=(400, 225), camera_mm=(200, -10), field_of_view_deg=70)
    profile = calibrate(grid_observations, TARGETS_PX, screen)
    assert compute_mean_error_px(profile, validation_observations) < 60
    distance_px = profile.locate(validation_observations[2]).distance_px
    assert distance_px == pytest.approx(430 * 1920 / 400, rel=0.15)


def test_fit_calibration_reports_each_usable_target(grid_observations):
    data = CalibrationData()
    for observation, (x, y) in zip([None, *grid_observations[1:]], TARGETS_PX, strict=True):
        data.add_sample(observation, (x, y))
    result = fit_calibration(data, SCREEN)
    assert set(result.held_out_points) == set(map(tuple, TARGETS_PX[1:]))
    assert 5 < result.mean_error_px < 90


@pytest.mark.parametrize(
    ("rows", "targets_px", "cause"),
    [
        ([], [], "no observations"),
        ([0, 3, 12], TARGETS_PX[[0, 3, 12]], "4 or more"),
        ([0, 1, 2, 3], TARGETS_PX[:4], "along one line"),
        (range(16), CALIBRATION_POINTS, "in pixels"),
        (range(16), TARGETS_PX[:5], "need 16 targets"),
        (range(16), 2 * TARGETS_PX, "not on the 1920×1080 screen"),
        (range(16), np.full((16, 2), math.nan), "not on the"),
        ([5] * 16, TARGETS_PX, "did not follow"),
        (np.random.default_rng(0).permutation(16), TARGETS_PX, "did not follow"),
    ],
)
def test_insufficient_samples_raise_calibration_error(grid_observations, rows, targets_px, cause):
    with pytest.raises(CalibrationError, match=cause):
        calibrate([grid_observations[row] for row in rows], targets_px, SCREEN)
