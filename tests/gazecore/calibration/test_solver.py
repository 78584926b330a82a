from dataclasses import replace

import numpy as np
import pytest

from gazecore import calibrate
from gazecore.calibration import EyeSelection
from gazecore.calibration.solver import CalibrationFit
from gazecore.sources.degradation import occlude_eye
from helpers.accuracy import compute_mean_error_px
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
)

TARGETS_PX = to_pixels(CALIBRATION_POINTS)


def render_squint(user, right_eye_position, left_eye_position):
    image = user.render_frame(right_eye_position)
    image[:, 320:] = user.render_frame(left_eye_position)[:, 320:]
    return image


def test_fit_recovers_a_shift_of_the_person_embedding(tracker, grid_observations):
    shift = np.linalg.cholesky(tracker.model.population.embedding_covariance) @ np.ones(6)
    offset = shift.reshape(2, 3) @ tracker.model.head.embedding_weights
    shifted = [
        replace(
            frame,
            network_output=replace(output, projected_features=output.projected_features + offset),
        )
        for frame in grid_observations
        for output in [frame.network_output]
    ]
    before = CalibrationFit(grid_observations, TARGETS_PX, SCREEN).embedding
    after = CalibrationFit(shifted, TARGETS_PX, SCREEN).embedding
    recovered_fraction = (before - after).ravel() @ shift / (shift @ shift)
    assert 0.4 < recovered_fraction < 1.2


def test_held_out_errors_match_true_refits(grid_observations):
    estimated_px = CalibrationFit(grid_observations, TARGETS_PX, SCREEN).held_out_error_px
    refitted_px = []
    for row, position in enumerate(CALIBRATION_POINTS):
        others = grid_observations[:row] + grid_observations[row + 1 :]
        fit = CalibrationFit(others, np.delete(TARGETS_PX, row, 0), SCREEN)
        refitted_px.append(compute_error_px(fit.locate(grid_observations[row]), position))
    assert estimated_px.mean() == pytest.approx(np.mean(refitted_px), rel=0.3)


@pytest.mark.parametrize("deviation", [(0.25, 0), (-0.25, 0), (0, 0.22)])
@pytest.mark.parametrize("deviating_eye", [0, 1])
def test_deviating_eye_gives_no_confident_point_outside_its_circle(
    tracker, user, profile, deviation, deviating_eye
):
    for position in VALIDATION_POINTS:
        eye_positions = [position, position]
        eye_positions[deviating_eye] = np.add(position, deviation)
        point = profile.locate(tracker.observe(render_squint(user, *eye_positions)))
        assert compute_error_px(point, position) < point.radius_px() or not point.is_confident()


@pytest.mark.parametrize("eyes", [EyeSelection.RIGHT, EyeSelection.LEFT])
def test_selected_eye_ignores_the_other(tracker, user, eyes):
    rng = np.random.default_rng(0)

    def observe(position):
        eye_positions = [position, rng.random(2)]
        if eyes is EyeSelection.LEFT:
            eye_positions.reverse()
        return tracker.observe(render_squint(user, *eye_positions))

    profile = calibrate(map(observe, CALIBRATION_POINTS), TARGETS_PX, SCREEN, eyes)
    validation = [*map(observe, VALIDATION_POINTS)]
    assert compute_mean_error_px(profile, validation) < 90
    assert all(profile.locate(observation).is_confident() for observation in validation)


def test_occluding_the_selected_eye_closes_the_gate(tracker, user, profile, grid_observations):
    image = occlude_eye(user.render_frame((0.5, 0.5)), grid_observations[5].views.eyes_px, 0)
    observation = tracker.observe(image)
    assert not profile.with_eyes(EyeSelection.RIGHT).locate(observation).is_confident()
    assert profile.with_eyes(EyeSelection.LEFT).locate(observation).is_confident()
