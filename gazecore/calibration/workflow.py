"""The state machine of an interactive calibration or recentring."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

import numpy as np

from gazecore.calibration.collector import TrialSamples
from gazecore.calibration.profile import Profile
from gazecore.calibration.protocol import (
    CONFIRMATION_STIMULI,
    RECENTRING_STIMULI,
    VALIDATION_STIMULI,
    Prompt,
    Stimulus,
    create_fixation_stimuli,
)
from gazecore.calibration.setup import EyeSelection
from gazecore.calibration.validation import (
    ValidationResult,
    convert_to_pixels,
    validate_calibration,
)
from gazecore.errors import CalibrationError
from gazecore.geometry import Screen

_MAX_UNCONFIRMED_CORRECTION_RAD = 0.04
_MAX_CONFIRMATION_ERROR_RAD = 0.12
_MAX_USUAL_ERROR_RAD = 0.07  # with few targets, held-out errors overstate the usual error


class WorkflowState(Enum):
    """What a `CalibrationWorkflow` is waiting for."""

    IDLE = auto()
    COLLECTING = auto()  # the trials for `stimuli`
    FITTING = auto()  # the result of the fit task
    REVIEWING = auto()  # the user's decision on `validation`
    RECENTRED = auto()  # the caller's use of `recentred_profile`


class _Phase(Enum):
    CALIBRATION = auto()
    REPETITION = auto()
    RECENTRING = auto()
    CONFIRMATION = auto()


type FitResult = ValidationResult | Profile


class CalibrationWorkflow:
    """Decides which stimuli to present, what to fit, and whether to accept the fit.

    The caller presents the stimuli and runs the fits, so the workflow needs neither a display
    nor threads. A calibration is fitted, repeats its outliers once, and ends in `REVIEWING`. A
    recentring ends in `RECENTRED`, after a second target if the correction is large. If the
    error at its target is no more than usual, `recentred_profile` is the unchanged profile.
    """

    _screen: Screen
    _eyes: EyeSelection
    _base_profile: Profile  # the profile that is being recentred
    _fit_task: Callable[[], FitResult]

    def __init__(self) -> None:
        self.state = WorkflowState.IDLE
        self.stimuli: list[Stimulus] = []
        self.validation: ValidationResult | None = None
        self.recentred_profile: Profile | None = None
        self.has_recentring_failed = False
        self._phase = _Phase.CALIBRATION
        self._trials: list[TrialSamples] = []  # of the calibration in progress
        self._validated_trials: list[TrialSamples] = []  # those that gave `validation`
        self._repeated_indices: Sequence[int] = ()
        self._correction_rad = 0.0
        self._is_correction_required = False

    @property
    def is_busy(self) -> bool:
        """Whether trials are being collected or fitted."""
        return self.state in (WorkflowState.COLLECTING, WorkflowState.FITTING)

    @property
    def accepted_trials(self) -> list[TrialSamples]:
        """The trials that gave `recentred_profile` or `validation`, the validation trials last."""
        return self._trials if self.state is WorkflowState.RECENTRED else self._validated_trials

    @property
    def has_recentring_changed_profile(self) -> bool:
        """Whether `recentred_profile` differs from the profile that was to be recentred."""
        return self.recentred_profile is not self._base_profile

    def start_calibration(
        self, stimuli: list[Stimulus], screen: Screen, eyes: EyeSelection = EyeSelection.BOTH
    ) -> None:
        """Request trials for `stimuli` and for the validation targets."""
        self._screen = screen
        self._eyes = eyes
        self._request_trials(_Phase.CALIBRATION, stimuli + VALIDATION_STIMULI)

    def start_recentring(self, profile: Profile, is_correction_required: bool = False) -> None:
        """Request the one trial that recentres `profile`.

        `is_correction_required` is for a possible zoom, which may cause no error at the target.
        """
        self._is_correction_required = is_correction_required
        self._base_profile = profile
        self._request_trials(_Phase.RECENTRING, RECENTRING_STIMULI)

    def repeat_trial(self, trial_index: int) -> None:
        """Request a replacement for one trial of the calibration under review."""
        self._trials = [*self._validated_trials]
        self._request_repetition([trial_index])

    def submit_trials(self, trials: Sequence[TrialSamples]) -> None:
        """Take one trial for each of `stimuli`. The next state is `FITTING`."""
        match self._phase:
            case _Phase.CALIBRATION:
                self._trials = [*trials]
                self._fit_task = self._create_validation_task()
            case _Phase.REPETITION:
                for index, trial in zip(self._repeated_indices, trials, strict=True):
                    self._trials[index] = trial
                self._fit_task = self._create_validation_task()
            case _Phase.RECENTRING:
                self.has_recentring_failed = True  # until the fit is accepted
                self._correction_rad = _compute_error_rad(self._base_profile, trials[0])
                self._trials = [*trials]
                self._fit_task = partial(
                    _recentre_profile, self._base_profile, trials[0], self._is_correction_required
                )
            case _Phase.CONFIRMATION:
                assert self.recentred_profile is not None
                self._trials += trials
                self._fit_task = partial(
                    _confirm_recentring, self._base_profile, self.recentred_profile, trials[0]
                )
        self.state = WorkflowState.FITTING

    def get_fit_task(self) -> Callable[[], FitResult]:
        """Return the pending fit, which any thread may call.

        Pass its result to `submit_fit`. If it raises `CalibrationError`, call `abort`.
        """
        return self._fit_task

    def submit_fit(self, result: FitResult) -> None:
        """Take the result of the fit task, and either finish or request more trials."""
        if isinstance(result, ValidationResult):
            self._handle_validation(result)
        else:
            self._handle_recentring(result)

    def accept_validation(self) -> None:
        """End the review with the new profile in use, which a recentring may correct again."""
        self.has_recentring_failed = False
        self.reset()

    def abort(self) -> None:
        """Drop the step in progress, and return to the review if there is one."""
        self.state = WorkflowState.REVIEWING if self.validation else WorkflowState.IDLE

    def reset(self) -> None:
        """End the review or the finished recentring, and release the collected frames."""
        self.state = WorkflowState.IDLE
        self.validation = None
        self.recentred_profile = None
        self._trials = []
        self._validated_trials = []

    def _request_trials(self, phase: _Phase, stimuli: list[Stimulus]) -> None:
        self._phase = phase
        self.stimuli = stimuli
        self.state = WorkflowState.COLLECTING

    def _request_repetition(self, trial_indices: Sequence[int]) -> None:
        self._repeated_indices = trial_indices
        positions = [self._trials[index].stimulus.position for index in trial_indices]
        self._request_trials(_Phase.REPETITION, create_fixation_stimuli(positions, Prompt.REPEAT))

    def _create_validation_task(self) -> Callable[[], ValidationResult]:
        trials = [*self._trials]
        return partial(
            validate_calibration, trials, len(VALIDATION_STIMULI), self._screen, self._eyes
        )

    def _handle_validation(self, validation: ValidationResult) -> None:
        if self._phase is _Phase.CALIBRATION and (outlier_indices := validation.find_outliers()):
            self._request_repetition(outlier_indices)
            return
        self.validation = validation
        self._validated_trials = self._trials
        self.state = WorkflowState.REVIEWING

    def _handle_recentring(self, profile: Profile) -> None:
        self.recentred_profile = profile
        is_large = self._correction_rad >= _MAX_UNCONFIRMED_CORRECTION_RAD
        if self._phase is _Phase.RECENTRING and is_large and self.has_recentring_changed_profile:
            # Either the camera has moved, or the person did not fixate the target.
            self._request_trials(_Phase.CONFIRMATION, CONFIRMATION_STIMULI)
            return
        self.has_recentring_failed = False
        self.state = WorkflowState.RECENTRED


def _compute_error_rad(profile: Profile, trial: TrialSamples) -> float:
    target_px = convert_to_pixels(trial.stimulus.position, profile.screen)
    return profile.compute_error_rad(trial.observations, target_px)


def _is_error_usual(profile: Profile, trial: TrialSamples) -> bool:
    """Return whether the error on `trial` is at most the profile's median held-out error."""
    if not trial.observations:
        return False
    fit = profile.fit(trial.observations[0].model)
    distances_px = fit.held_out_points[:, -1]
    usual_error_rad = float(np.median(fit.held_out_error_px / distances_px))
    return _compute_error_rad(profile, trial) <= min(usual_error_rad, _MAX_USUAL_ERROR_RAD)


def _recentre_profile(
    profile: Profile, trial: TrialSamples, is_correction_required: bool
) -> Profile:
    if not is_correction_required and _is_error_usual(profile, trial):
        return profile  # a correction would add this fixation's noise to every point
    target_px = convert_to_pixels(trial.stimulus.position, profile.screen)
    return profile.recentred(trial.observations, target_px)


def _confirm_recentring(base: Profile, recentred: Profile, trial: TrialSamples) -> Profile:
    """Return `recentred` if it is accurate on `trial`, and no worse there than `base`."""
    base_error_rad = max(_compute_error_rad(base, trial), _MAX_UNCONFIRMED_CORRECTION_RAD)
    if _compute_error_rad(recentred, trial) < min(base_error_rad, _MAX_CONFIRMATION_ERROR_RAD):
        return recentred
    raise CalibrationError("the two fixations disagree: try again, or calibrate")
