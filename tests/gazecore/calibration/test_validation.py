import math
from dataclasses import replace

import pytest

from gazecore.calibration import CalibrationGrade, Stimulus, TrialSamples, validate_calibration
from helpers.samples import CALIBRATION_POINTS, SCREEN, VALIDATION_POINTS


@pytest.fixture
def trials(tracker, user, grid_observations):
    observations = [tracker.observe(user.render_frame(position)) for position in VALIDATION_POINTS]
    pairs = zip(
        CALIBRATION_POINTS + VALIDATION_POINTS, grid_observations + observations, strict=True
    )
    return [
        TrialSamples(Stimulus(position), [observation], [position])
        for position, observation in pairs
    ]


def validate_trials(trials):
    return validate_calibration(trials, len(VALIDATION_POINTS), SCREEN)


def test_validation_trials_are_not_fitted(trials):
    result = validate_trials(trials)
    assert len(result.profile.views) == len(CALIBRATION_POINTS)
    assert result.grade is CalibrationGrade.GOOD
    assert result.find_outliers() == []


def test_unfixated_and_unreadable_targets_are_outliers(trials):
    trials[3] = replace(trials[3], observations=trials[9].observations)
    trials[7] = TrialSamples(trials[7].stimulus)
    assert validate_trials(trials).find_outliers() == [3, 7]


def test_wrong_validation_points_give_poor_grade(trials):
    trials[-5:] = [replace(trial, observations=trials[0].observations) for trial in trials[-5:]]
    assert validate_trials(trials).grade is CalibrationGrade.POOR


def test_error_is_infinite_if_most_validation_targets_are_unreadable(trials):
    trials[-3:] = [TrialSamples(trial.stimulus) for trial in trials[-3:]]
    assert validate_trials(trials).error_deg == math.inf
