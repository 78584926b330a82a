"""Drives a `CalibrationWorkflow` with the stimulus view and the thread pool."""

import logging
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from gazecore import Profile, Sample
from gazecore.calibration import (
    VALIDATION_STIMULI,
    CalibrationGrade,
    CalibrationWorkflow,
    SampleCollector,
    Stimulus,
    ValidationResult,
    WorkflowState,
    create_calibration_stimuli,
    is_readable,
)
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.stimulus import STALL_TIMEOUT_S, StimulusController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.controllers.workers import BackgroundTask
from gazedemo.learning.updates import KeptCalibration, LabelledSamples
from gazedemo.settings import CALIBRATION_METHOD, HEAD_MOVEMENT, Settings
from gazedemo.state import AppState, SavedProfile, View

logger = logging.getLogger(__name__)

REVIEW_TIMEOUT_S = 30.0


class CalibrationController(QObject):
    """Calibrates and recentres.

    A new profile is active during its review, so that gaze can click the review's buttons. In
    case it is too inaccurate for that, the review closes by itself.
    """

    started = Signal()  # a calibration, and not a recentring
    review_started = Signal(ValidationResult)
    finished = Signal(bool)  # whether there is a new or recentred profile

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        tracking: TrackingController,
        profiles: ProfileController,
        stimuli: StimulusController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.workflow = CalibrationWorkflow()
        self._state = state
        self._settings = settings
        self._displays = displays
        self._tracking = tracking
        self._profiles = profiles
        self._stimuli = stimuli
        self._notifier = notifier
        self._previous_profile: Profile | None = None
        self._previous_saved_profile: SavedProfile | None = None
        self._fit_task = BackgroundTask()
        self._review_timer = QTimer(self, singleShot=True)
        self._review_timer.timeout.connect(self.close_review)
        self._face_timer = QTimer(self, singleShot=True)
        self._face_timer.timeout.connect(self.close_review)
        stimuli.stopped.connect(self._submit_trials)
        stimuli.timed_out.connect(self.close_review)

    @property
    def can_recentre(self) -> bool:
        """Whether a recentring can help. Otherwise a calibration is needed."""
        return (
            self._state.profile is not None
            and self._state.mismatch is None
            and self.workflow.state is WorkflowState.IDLE
            and not self.workflow.has_recentring_failed
        )

    def create_stimuli(self) -> list[Stimulus]:
        """Return the stimuli of the method in the settings, without the validation stimuli."""
        return create_calibration_stimuli(
            self._settings.get(CALIBRATION_METHOD), self._settings.get(HEAD_MOVEMENT)
        )

    def start_calibration(self) -> None:
        """Calibrate with the method in the settings."""
        if not self._can_start():
            return
        if self.workflow.state is WorkflowState.IDLE:
            self._previous_profile = self._state.profile
            self._previous_saved_profile = self._state.saved_profile
        self._tracking.reset_user()
        stimuli = self.create_stimuli()
        self.workflow.start_calibration(stimuli, self._displays.create_screen(), self._state.eyes)
        self.started.emit()
        self._handle_workflow_state()

    def start_recentring(self) -> None:
        """Recentre the active profile, or post the reason why it does not apply."""
        state = self._state
        if state.mismatch:
            self._notifier.post_warning(text.PROFILE_MISMATCH_CAPTIONS[state.mismatch])
        elif state.profile and self._can_start():
            is_required = state.sample is not None and state.sample.needs_recentring
            self.workflow.start_recentring(state.profile, is_required)
            self._handle_workflow_state()

    def repeat_trial(self, trial_index: int) -> None:
        """Present one target of the calibration under review again."""
        if self._can_start():
            self.workflow.repeat_trial(trial_index)
            self._handle_workflow_state()

    def save_calibration(self, is_new_person: bool = False) -> None:
        """Accept the calibration under review, and save it as the selected or a new person's."""
        if self.workflow.state is WorkflowState.REVIEWING:
            self._accept_calibration()
            if is_new_person:
                self._profiles.save_as_new_person()
            else:
                self._profiles.save_active_profile()
            self._finish_workflow(is_successful=True)

    def discard_calibration(self) -> None:
        """Cancel the fit or the review, and restore the profile from before the calibration."""
        self._fit_task.cancel()
        if self.workflow.validation:
            self._profiles.apply_profile(self._previous_profile, self._previous_saved_profile)
        self._finish_workflow(is_successful=False)

    def close_review(self) -> None:
        """Leave the review undecided: discard a poor calibration, and keep any other unsaved."""
        validation = self.workflow.validation
        if validation is None or self.workflow.state is not WorkflowState.REVIEWING:
            return
        if validation.grade is CalibrationGrade.POOR:
            self.discard_calibration()
            self._notifier.post_warning(text.POOR_CALIBRATION_DISCARDED)
        else:
            self._accept_calibration()
            self._state.is_profile_unsaved = True
            self._finish_workflow(is_successful=False)
            self._notifier.post_warning(text.CALIBRATION_UNSAVED)

    def restart_review_timeout(self) -> None:
        """Postpone `close_review`, because the user is working the mouse or the keyboard."""
        if self.workflow.state is WorkflowState.REVIEWING:
            self._review_timer.start(round(1000 * REVIEW_TIMEOUT_S))
            self._face_timer.start(round(1000 * STALL_TIMEOUT_S))

    def process_sample(self, sample: Sample | None) -> None:
        """Keep the review open if `sample` has readable eyes."""
        if self._face_timer.isActive() and sample and is_readable(sample.seen):
            self._face_timer.start()

    def _can_start(self) -> bool:
        return self._state.is_running and not (self._stimuli.collector or self.workflow.is_busy)

    def _handle_workflow_state(self) -> None:
        """Start the activity that the workflow is waiting for."""
        workflow = self.workflow
        if workflow.state is WorkflowState.COLLECTING and not self._state.is_running:
            workflow.abort()
        logger.info("the calibration workflow is %s", workflow.state.name)
        match workflow.state:
            case WorkflowState.COLLECTING:
                self._notifier.clear_warning()
                self._stimuli.start_stimuli(workflow.stimuli)
            case WorkflowState.FITTING:
                self._start_fit()
            case WorkflowState.REVIEWING:
                assert workflow.validation is not None
                self._start_review(workflow.validation)
            case WorkflowState.RECENTRED:
                self._apply_recentring()
            case WorkflowState.IDLE:
                self._finish_workflow(is_successful=False)

    def _accept_calibration(self) -> None:
        profile = self._state.profile
        assert profile is not None
        trials = self.workflow.accepted_trials
        samples = LabelledSamples.from_trials(trials, profile.screen)
        validation_trials = trials[-len(VALIDATION_STIMULI) :]
        validation_samples = LabelledSamples.from_trials(validation_trials, profile.screen)
        self._profiles.keep_calibration(KeptCalibration(profile, samples, validation_samples))
        self.workflow.accept_validation()

    def _apply_recentring(self) -> None:
        profile = self.workflow.recentred_profile
        assert profile is not None
        samples = LabelledSamples.from_trials(self.workflow.accepted_trials, profile.screen)
        self._profiles.apply_recentring(profile, samples)
        is_changed = self.workflow.has_recentring_changed_profile
        self._notifier.post_status("Recentred." if is_changed else "The profile still fits.")
        self._finish_workflow(is_successful=True)

    def _submit_trials(self, collector: SampleCollector) -> None:
        if self.workflow.state is not WorkflowState.COLLECTING:
            return  # the stimuli were a recording's
        if collector.is_complete:
            self.workflow.submit_trials(collector.trials)
        else:
            self.workflow.abort()
        self._handle_workflow_state()

    def _start_fit(self) -> None:
        self._fit_task = BackgroundTask()
        self._fit_task.succeeded.connect(self._submit_fit)
        self._fit_task.failed.connect(self._handle_fit_failure)
        self._fit_task.start(self.workflow.get_fit_task())

    def _submit_fit(self, result: ValidationResult | Profile) -> None:
        self.workflow.submit_fit(result)
        self._handle_workflow_state()

    def _handle_fit_failure(self, error: Exception) -> None:
        self._notifier.post_error(error)
        self.workflow.abort()
        self._handle_workflow_state()

    def _start_review(self, validation: ValidationResult) -> None:
        profile = self._profiles.add_metadata(validation.profile)
        self._profiles.apply_profile(profile)
        self._state.view = View.VALIDATION
        self.restart_review_timeout()
        self.review_started.emit(replace(validation, profile=profile))

    def _finish_workflow(self, is_successful: bool) -> None:
        self.workflow.reset()
        self._previous_profile = None
        self._previous_saved_profile = None
        self._state.view = View.PAGES
        self.finished.emit(is_successful)
