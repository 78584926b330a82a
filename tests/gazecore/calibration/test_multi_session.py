import math
from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest

from gazecore import CalibrationError, Profile
from gazecore.calibration import profile as profile_module
from gazecore.estimation import create_observation
from gazecore.sources.degradation import add_noise, add_sunglasses
from gazecore.sources.images import read_image
from helpers.accuracy import compute_mean_error_px
from helpers.samples import CALIBRATION_POINTS, VALIDATION_POINTS, compute_error_px, to_pixels

SESSION_SIZE = 40


@pytest.fixture(scope="module")
def sessions(tracker, user):
    rng = np.random.default_rng(0)
    all_positions = rng.integers((2, 1), (47, 27), (4, SESSION_SIZE, 2)) / (48, 27)
    return [
        (
            [tracker.observe(add_noise(user.render_frame(row), 1.5, rng)) for row in positions],
            to_pixels(positions),
        )
        for positions in all_positions
    ]


@pytest.fixture(scope="module")
def learnt_profile(profile, sessions):
    learnt = replace(profile)
    for observations, targets_px in sessions[:3]:
        assert learnt.add_samples(observations, targets_px)
    return learnt


def compute_session_error_px(profile, observations, targets_px):
    points_px = [(point.x, point.y) for point in map(profile.locate, observations)]
    return np.linalg.norm(points_px - targets_px, axis=1).mean()


def test_added_samples_reduce_the_error_on_another_session(profile, learnt_profile, sessions):
    error_before_px = compute_session_error_px(profile, *sessions[3])
    assert compute_session_error_px(learnt_profile, *sessions[3]) < 0.85 * error_before_px


def test_circles_cover_another_session(learnt_profile, sessions):
    observations, targets_px = sessions[3]
    points = [*map(learnt_profile.locate, observations)]
    errors_px = np.linalg.norm([(point.x, point.y) for point in points] - targets_px, axis=1)
    assert np.mean(errors_px < [point.radius_px() for point in points]) >= 0.85


def test_random_labels_do_not_spoil_the_profile(profile, learnt_profile, sessions):
    rng = np.random.default_rng(1)
    noisy = replace(profile)
    for observations, targets_px in sessions[:3]:
        is_random = np.arange(SESSION_SIZE)[:, None] % 4 == 0
        noisy.add_samples(
            observations, np.where(is_random, to_pixels(rng.random((SESSION_SIZE, 2))), targets_px)
        )
    clean_error_px = compute_session_error_px(learnt_profile, *sessions[3])
    assert compute_session_error_px(noisy, *sessions[3]) < 1.3 * clean_error_px


def test_session_whose_gaze_ignores_the_targets_is_refused(learnt_profile, sessions):
    updated = replace(learnt_profile)
    observations, targets_px = sessions[3]
    assert not updated.add_samples(observations, targets_px[::-1])
    assert updated.views is learnt_profile.views


def test_old_samples_do_not_hold_back_a_session_with_a_moved_camera(tracker, user, learnt_profile):
    offset = (0.125, 3 / 27)
    positions = [position for position in CALIBRATION_POINTS if max(position) < 0.8]
    moved, validation = (
        [tracker.observe(user.render_frame(np.add(position, offset))) for position in part]
        for part in (positions, VALIDATION_POINTS)
    )
    updated = replace(learnt_profile)
    assert compute_mean_error_px(updated, validation) > 200
    assert updated.add_samples(moved, to_pixels(positions))
    assert compute_mean_error_px(updated, validation) < 60


def test_other_people_do_not_spoil_the_profile(tracker, learnt_profile, sessions, shared_data):
    paths = sorted((shared_data / "london").glob("*.jpg"))[:12]
    updated = replace(learnt_profile)
    updated.add_samples(
        [tracker.observe(read_image(path)) for path in paths], to_pixels([(0.1, 0.9)] * 12)
    )
    error_before_px = compute_session_error_px(learnt_profile, *sessions[3])
    assert compute_session_error_px(updated, *sessions[3]) < 1.2 * error_before_px


def test_recentring_corrects_a_learnt_profile(tracker, user, learnt_profile):
    shifted = [
        tracker.observe(user.render_frame(np.add(position, (0.125, 3 / 27))))
        for position in VALIDATION_POINTS
    ]
    recentred = learnt_profile.recentred([shifted[2]], to_pixels(VALIDATION_POINTS[2]))
    assert compute_mean_error_px(recentred, shifted) < 80


def test_hidden_eyes_close_the_gate_of_a_learnt_profile(tracker, user, learnt_profile):
    image = user.render_frame((0.5, 0.5))
    point = learnt_profile.locate(observation := tracker.observe(image))
    assert point.is_confident()
    assert compute_error_px(point, (0.5, 0.5)) < 80
    blink = user.render_frame((0.5, 0.5), eyes_closed=True)
    for hidden in (blink, add_sunglasses(image, observation.views.eyes_px)):
        assert not learnt_profile.locate(tracker.observe(hidden)).is_confident()


def test_round_trip_keeps_the_sessions(tmp_path, learnt_profile, sessions):
    learnt_profile.save(tmp_path / "me")
    loaded = Profile.load(tmp_path / "me")
    assert [session.frame_count for session in loaded.sessions] == [16, *[SESSION_SIZE] * 3]
    assert loaded.error_history == learnt_profile.error_history
    assert loaded.locate(sessions[3][0][0]) == learnt_profile.locate(sessions[3][0][0])


def test_stored_fit_equals_a_fresh_one(tmp_path, learnt_profile, sessions):
    learnt_profile.save(tmp_path / "me")
    loaded = Profile.load(tmp_path / "me")
    observation = sessions[3][0][0]
    assert astuple(loaded.locate(observation)) == pytest.approx(
        astuple(replace(loaded).locate(observation))
    )


def test_error_history_counts_the_samples_before_each_session(learnt_profile):
    assert [measurement.sample_count for measurement in learnt_profile.error_history] == [
        16,
        56,
        96,
    ]
    assert learnt_profile.error_history[-1].error_rad < learnt_profile.error_history[0].error_rad


def test_forgetting_removes_only_the_samples_from_use(profile, sessions):
    updated = replace(profile)
    assert updated.add_samples(*sessions[0], is_from_use=True)
    assert updated.use_sample_count == SESSION_SIZE
    observation = sessions[3][0][0]
    assert updated.without_samples_from_use().locate(observation) == profile.locate(observation)


def test_full_profile_stops_growing(monkeypatch, learnt_profile, sessions):
    monkeypatch.setattr(profile_module, "MAX_PROFILE_FRAMES", 150)
    monkeypatch.setattr(profile_module, "MAX_FRAMES", SESSION_SIZE)
    updated = replace(learnt_profile)
    assert updated.add_samples(*sessions[3])
    assert len(updated.views) == 150
    np.testing.assert_array_equal(updated.targets_px[-SESSION_SIZE:], sessions[3][1])


def test_recentring_does_not_expose_calibration_to_eviction(monkeypatch, profile, sessions):
    monkeypatch.setattr(profile_module, "MAX_FRAMES", 30)
    monkeypatch.setattr(profile_module, "MAX_PROFILE_FRAMES", 60)
    learnt = replace(profile)
    observations, targets_px = sessions[0]
    assert learnt.add_samples(
        [observations[0]] * 6 + [observations[1]] * 6, np.repeat(targets_px[:2], 6, axis=0)
    )
    for observations, targets_px in sessions[1:]:
        assert learnt.add_samples(observations, targets_px, is_from_use=True)
    assert learnt.sessions[0].frame_count == len(profile.views)


def test_unusable_samples_leave_the_profile_unchanged(profile):
    assert not replace(profile).add_samples([None], [(10, 10)])
    with pytest.raises(CalibrationError, match="need 1 targets"):
        replace(profile).add_samples([None], [(10, 10), (20, 20)])


@pytest.mark.parametrize("blur_px", [3, 5])
def test_blurred_eyes_are_not_confident_outside_their_circle(
    tracker, learnt_profile, sessions, blur_px
):
    outlier_count = 0
    for observation, target_px in zip(*sessions[-1], strict=True):
        crops = np.array(
            [cv2.GaussianBlur(crop, (0, 0), blur_px) for crop in observation.views.crops]
        )
        blurred = create_observation(tracker.model, replace(observation.views, crops=crops))
        point = learnt_profile.locate(blurred)
        is_outside = math.dist((point.x, point.y), target_px) > point.radius_px()
        outlier_count += point.is_confident() and is_outside
    assert outlier_count <= 0.05 * SESSION_SIZE
