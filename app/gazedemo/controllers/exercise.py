"""Runs the pursuit exercise, and adds its samples to the saved profile."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from gazecore import Observation, Sample
from gazecore.calibration import EXERCISE_STIMULI, SampleCollector, concatenate_trials
from gazedemo import text
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.profile_updates import ProfileUpdate, UpdateResult
from gazedemo.controllers.stimulus import StimulusController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.learning.updates import LabelledSamples, add_session
from gazedemo.learning.use_samples import is_learnable
from gazedemo.state import AppState, View

_MIN_SAMPLE_COUNT = 10


class ExerciseController(QObject):
    """The exercise is a deliberate calibration, so it needs no consent to learning from use."""

    finished = Signal(bool)  # whether the exercise ran to its end

    def __init__(
        self,
        state: AppState,
        tracking: TrackingController,
        profiles: ProfileController,
        stimuli: StimulusController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._state = state
        self._tracking = tracking
        self._profiles = profiles
        self._stimuli = stimuli
        self._notifier = notifier
        self._is_running = False
        self._learnable_observations: set[Observation | None] = set()
        stimuli.sample_labelled.connect(self._classify_sample)
        stimuli.stopped.connect(self._finish_exercise)

    def start_exercise(self) -> None:
        """Present the exercise, or post the reason why the profile could not learn from it."""
        state = self._state
        if not (state.can_learn and state.is_running and state.view is View.PAGES):
            return
        if state.mismatch:
            self._notifier.post_warning(text.PROFILE_MISMATCH_CAPTIONS[state.mismatch])
        elif state.sample and state.sample.needs_recentring:
            self._notifier.post_warning(text.RECENTRING_NEEDED)
        else:
            self._is_running = True
            self._notifier.clear_warning()
            self._stimuli.start_stimuli(EXERCISE_STIMULI)

    def _classify_sample(self, sample: Sample) -> None:
        if self._is_running and is_learnable(sample):
            self._learnable_observations.add(sample.seen)

    def _finish_exercise(self, collector: SampleCollector) -> None:
        if not self._is_running:
            return
        self._is_running = False
        if collector.is_complete:
            self._submit_samples(collector)
        self._learnable_observations.clear()
        self._state.view = View.PAGES
        self.finished.emit(collector.is_complete)

    def _submit_samples(self, collector: SampleCollector) -> None:
        saved = self._state.saved_profile
        profile = self._state.profile
        if saved is None or profile is None:
            return
        observations, targets_px = concatenate_trials(collector.trials, profile.screen)
        rows = [
            row
            for row, observation in enumerate(observations)
            if observation in self._learnable_observations
        ]
        if len(rows) < _MIN_SAMPLE_COUNT:
            self._notifier.post_warning(text.EXERCISE_REFUSED)
            return
        samples = LabelledSamples(
            [observations[row] for row in rows], targets_px[rows], profile.screen
        )
        transform = partial(add_session, samples=samples, model=self._tracking.tracker.model)
        self._profiles.updates.submit_update(
            ProfileUpdate(saved.path, transform, profile, samples, self._report_result)
        )

    def _report_result(self, result: UpdateResult) -> None:
        if result.error:
            self._notifier.post_error(result.error)
        elif result.profile:
            self._notifier.post_status("The profile has learnt from the exercise.")
        else:
            self._notifier.post_warning(text.EXERCISE_REFUSED)
