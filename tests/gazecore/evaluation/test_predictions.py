import numpy as np

from gazecore.evaluation import GazePredictions, cross_validate_targets, evaluate_profile
from helpers.samples import CALIBRATION_POINTS, SCREEN, create_point, to_pixels


def test_confidence_is_the_gaze_points():
    points = [create_point(0, 0, sigma=174), create_point(0, 0, sigma=176), None]
    predictions = GazePredictions.from_points(points, np.zeros((3, 2)), [True, True, False])
    assert predictions.is_confident.tolist() == [True, False, False]


def test_concatenate_keeps_fixations_of_parts_separate():
    part = GazePredictions.from_points([None, None], np.zeros((2, 2)), [False, False])
    assert GazePredictions.concatenate([part, part]).fixation_indices.tolist() == [0, 0, 1, 1]


def test_frame_without_face_has_no_point(profile, grid_observations):
    targets_px = to_pixels(CALIBRATION_POINTS[:2])
    predictions = evaluate_profile(profile, [grid_observations[0], None], targets_px)
    assert predictions.has_face.tolist() == [True, False]
    assert predictions.error_px[0] < 50


def test_cross_validation_does_not_fit_held_out_label(grid_observations):
    targets_px = to_pixels(CALIBRATION_POINTS)
    shifted_targets_px = targets_px.copy()
    shifted_targets_px[5] += 60
    original = cross_validate_targets(grid_observations, targets_px, SCREEN)
    shifted = cross_validate_targets(grid_observations, shifted_targets_px, SCREEN)
    assert shifted.points_px[5].tolist() == original.points_px[5].tolist()
