from dataclasses import replace
from functools import partial

import cv2
import pytest

from gazecore import Profile, Screen, calibrate
from gazecore.calibration import EyeSelection
from gazedemo.learning.updates import (
    KeptCalibration,
    LabelledSamples,
    add_recentring,
    add_session,
    merge_calibration,
    refit_calibration,
    remove_use_samples,
)
from helpers.room import scale_image
from helpers.samples import CALIBRATION_POINTS, SCREEN, VALIDATION_POINTS, to_pixels

ALL_POINTS = CALIBRATION_POINTS + VALIDATION_POINTS


def create_calibration(observations):
    targets_px = to_pixels(ALL_POINTS)
    count = len(CALIBRATION_POINTS)
    profile = calibrate(observations[:count], targets_px[:count], SCREEN)
    return KeptCalibration(
        profile.with_metadata(person="Ann"),
        LabelledSamples(observations, targets_px, SCREEN),
        LabelledSamples(observations[count:], targets_px[count:], SCREEN),
    )


@pytest.fixture(scope="module")
def calibration(tracker, user):
    return create_calibration([tracker.observe(user.render_frame(point)) for point in ALL_POINTS])


def test_refit_adds_validation_targets(calibration, tracker):
    profile = refit_calibration(calibration, tracker.model)
    assert len(profile.views) == len(ALL_POINTS)
    assert profile.person == "Ann"


def test_merge_keeps_earlier_samples(profile, calibration, tracker):
    merged = merge_calibration(profile, calibration, tracker.model)
    assert len(merged.views) == len(CALIBRATION_POINTS) + len(ALL_POINTS)
    assert len(profile.views) == len(CALIBRATION_POINTS)


def test_merge_adopts_eyes_and_measurements_of_calibration(profile, calibration, tracker):
    saved = replace(profile, eyes=EyeSelection.LEFT, screen=replace(SCREEN, size_mm=(300, 170)))
    merged = merge_calibration(saved, calibration, tracker.model)
    assert merged.eyes is EyeSelection.BOTH
    assert merged.screen == SCREEN


def test_calibration_is_not_merged_into_profile_of_other_aspect_ratio(
    profile, calibration, tracker
):
    saved = replace(profile, screen=Screen(1920, 1440))
    assert merge_calibration(saved, calibration, tracker.model) is None


@pytest.mark.parametrize(("offset_px", "is_kept"), [(0, True), (200, False)])
def test_profile_that_refuses_calibration_is_kept_if_accurate(
    profile, calibration, tracker, monkeypatch, offset_px, is_kept
):
    monkeypatch.setattr(Profile, "add_samples", lambda *_: False)
    saved = replace(profile, targets_px=profile.targets_px + offset_px)
    assert (merge_calibration(saved, calibration, tracker.model) is saved) == is_kept


@pytest.mark.parametrize("change", [partial(cv2.flip, flipCode=1), partial(scale_image, scale=1.5)])
def test_saved_result_works_after_unmeasured_camera_change(profile, tracker, user, change):
    images = [change(user.render_frame(point)) for point in ALL_POINTS]
    calibration = create_calibration([tracker.observe(image) for image in images])
    saved = merge_calibration(profile, calibration, tracker.model) or calibration.profile
    assert calibration.validation_samples.compute_error_px(saved) < 60
    assert calibration.samples.count_confident_points(saved) >= 0.75 * len(ALL_POINTS)


def test_session_is_added_after_resolution_change(profile, calibration, tracker):
    saved = replace(
        profile, screen=Screen(3840, 2160), targets_px=2 * profile.targets_px, screen_name="DP-1"
    )
    updated = add_session(saved, calibration.samples, tracker.model)
    assert calibration.validation_samples.compute_error_px(updated) < 60


def test_refused_recentring_is_stored_as_correction(profile, calibration, tracker, monkeypatch):
    monkeypatch.setattr(Profile, "add_samples", lambda *_: False)
    updated = add_recentring(profile, calibration.validation_samples, tracker.model)
    assert updated.recentring_frame_count == 1


def test_only_samples_from_use_are_removed(profile, calibration, tracker):
    learnt = add_session(profile, calibration.samples, tracker.model, is_from_use=True)
    assert len(remove_use_samples(learnt, tracker.model).views) == len(profile.views)
    assert remove_use_samples(profile, tracker.model) is None
