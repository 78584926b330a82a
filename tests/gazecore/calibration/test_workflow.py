from dataclasses import replace

import pytest

from gazecore import CalibrationError
from gazecore.calibration import (
    CONFIRMATION_STIMULI,
    RECENTRING_STIMULI,
    VALIDATION_STIMULI,
    CalibrationGrade,
    CalibrationWorkflow,
    EyeSelection,
    Stimulus,
    TrialSamples,
    WorkflowState,
    create_fixation_stimuli,
)
from helpers.samples import CALIBRATION_POINTS, SCREEN

STIMULI = create_fixation_stimuli(CALIBRATION_POINTS)


@pytest.fixture
def collect_trials(tracker, user):
    def collect(stimuli, offset=0.0):
        trials = []
        for stimulus in stimuli:
            x, y = stimulus.position
            observation = tracker.observe(user.render_frame((x + offset, y + offset)))
            trials.append(TrialSamples(stimulus, [observation], [stimulus.position]))
        return trials

    return collect


@pytest.fixture
def calibration_trials(grid_observations, collect_trials):
    fitted_trials = [
        TrialSamples(stimulus, [observation], [stimulus.position])
        for stimulus, observation in zip(STIMULI, grid_observations, strict=True)
    ]
    return fitted_trials + collect_trials(VALIDATION_STIMULI)


@pytest.fixture
def workflow():
    return CalibrationWorkflow()


@pytest.fixture
def reviewing(workflow, calibration_trials):
    workflow.start_calibration(STIMULI, SCREEN)
    submit_and_fit(workflow, calibration_trials)
    return workflow


def submit_and_fit(workflow, trials):
    assert workflow.state is WorkflowState.COLLECTING
    workflow.submit_trials(trials)
    assert workflow.state is WorkflowState.FITTING
    workflow.submit_fit(workflow.get_fit_task()())


def test_calibration_ends_in_review(reviewing):
    assert reviewing.stimuli == STIMULI + VALIDATION_STIMULI
    assert reviewing.state is WorkflowState.REVIEWING
    assert reviewing.validation.grade is CalibrationGrade.GOOD


def test_calibration_is_fitted_to_selected_eye(workflow, calibration_trials):
    workflow.start_calibration(STIMULI, SCREEN, EyeSelection.LEFT)
    workflow.submit_trials(calibration_trials)
    assert workflow.get_fit_task()().profile.eyes is EyeSelection.LEFT


def test_outlier_is_repeated_only_once(workflow, calibration_trials):
    calibration_trials[3] = TrialSamples(STIMULI[3])
    workflow.start_calibration(STIMULI, SCREEN)
    submit_and_fit(workflow, calibration_trials)
    assert [stimulus.position for stimulus in workflow.stimuli] == [CALIBRATION_POINTS[3]]
    submit_and_fit(workflow, [TrialSamples(STIMULI[3])])
    assert workflow.state is WorkflowState.REVIEWING
    assert workflow.validation.targets[3].point is None


def test_repeated_trial_replaces_only_its_own_result(reviewing, collect_trials):
    previous_targets = reviewing.validation.targets
    reviewing.repeat_trial(18)
    submit_and_fit(reviewing, collect_trials(reviewing.stimuli, offset=0.1))
    pairs = enumerate(zip(previous_targets, reviewing.validation.targets, strict=True))
    assert [index for index, (previous, current) in pairs if previous != current] == [18]


def test_abort_returns_to_idle_without_review(workflow):
    workflow.start_calibration(STIMULI, SCREEN)
    workflow.abort()
    assert workflow.state is WorkflowState.IDLE


def test_failed_second_calibration_keeps_trials_of_first(reviewing, collect_trials):
    reviewing.start_calibration(STIMULI, SCREEN)
    with pytest.raises(CalibrationError):
        submit_and_fit(reviewing, [*map(TrialSamples, reviewing.stimuli)])
    reviewing.abort()
    assert reviewing.state is WorkflowState.REVIEWING
    reviewing.repeat_trial(0)
    submit_and_fit(reviewing, collect_trials(reviewing.stimuli))
    assert reviewing.validation.grade is CalibrationGrade.GOOD


def test_accepted_trials_include_validation_targets(reviewing, calibration_trials):
    assert reviewing.accepted_trials == calibration_trials


def test_recentring_within_usual_error_leaves_profile_unchanged(workflow, profile, collect_trials):
    (trial,) = collect_trials(RECENTRING_STIMULI)
    point = profile.locate(trial.observations[0])
    position = ((point.x + 3) / SCREEN.width_px, point.y / SCREEN.height_px)
    workflow.start_recentring(profile)
    submit_and_fit(workflow, [replace(trial, stimulus=Stimulus(position))])
    assert workflow.state is WorkflowState.RECENTRED
    assert workflow.recentred_profile is profile


def test_small_recentring_needs_no_confirmation(workflow, profile, collect_trials):
    workflow.start_recentring(profile, is_correction_required=True)
    submit_and_fit(workflow, collect_trials(workflow.stimuli))
    assert workflow.state is WorkflowState.RECENTRED
    assert workflow.recentred_profile.recentring_frame_count == 1


def test_large_recentring_is_confirmed_at_second_target(workflow, profile, collect_trials):
    workflow.start_recentring(profile)
    submit_and_fit(workflow, collect_trials(workflow.stimuli, offset=0.12))
    assert workflow.stimuli == CONFIRMATION_STIMULI
    submit_and_fit(workflow, collect_trials(workflow.stimuli, offset=0.12))
    assert workflow.state is WorkflowState.RECENTRED
    assert not workflow.has_recentring_failed


def test_recentring_is_rejected_if_second_target_disagrees(workflow, profile, collect_trials):
    workflow.start_recentring(profile)
    submit_and_fit(workflow, collect_trials(workflow.stimuli, offset=0.12))
    with pytest.raises(CalibrationError, match="disagree"):
        submit_and_fit(workflow, collect_trials(workflow.stimuli))
    assert workflow.has_recentring_failed


def test_accepted_calibration_clears_recentring_failure(reviewing):
    reviewing.has_recentring_failed = True
    reviewing.accept_validation()
    assert reviewing.state is WorkflowState.IDLE
    assert not reviewing.has_recentring_failed
