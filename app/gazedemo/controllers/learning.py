"""Adds clicks and confirmed selections to the saved profile, if the person has agreed."""

import logging
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, Signal

from gazecore import Observation, Profile, Sample
from gazecore.calibration import NormalisedPoint, convert_to_pixels, list_profile_backups
from gazecore.errors import MissingDependencyError, OutputError
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.profile_updates import ProfileUpdate, UpdateResult
from gazedemo.controllers.streaming import StreamingController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.learning.updates import add_session, remove_use_samples
from gazedemo.learning.use_samples import UseSampleBuffer
from gazedemo.platform.click_listener import ClickListener, map_click_to_display
from gazedemo.settings import LEARN_FROM_USE, Consent, Settings
from gazedemo.state import AppState, InputMode

logger = logging.getLogger(__name__)

# In `InputMode.DESKTOP` the gaze positions the pointer, so no click is an independent label.
_LEARNING_MODES = (InputMode.WINDOW, InputMode.PRACTICE, InputMode.RESTING)
_MAX_RETAINED_UPDATE_COUNT = 8


class LearningController(QObject):
    """Owns the consent, the click listener and the samples that await an update."""

    changed = Signal()
    samples_forgotten = Signal()
    _press_received = Signal(float, float)  # from the listener's thread

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        tracking: TrackingController,
        profiles: ProfileController,
        streaming: StreamingController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.buffer = UseSampleBuffer()
        self.listener_problem = ""  # why only the clicks in this window are used
        self._state = state
        self._settings = settings
        self._displays = displays
        self._tracking = tracking
        self._profiles = profiles
        self._streaming = streaming
        self._notifier = notifier
        self._listener: ClickListener | None = None
        self._click_profiles: tuple[Path, Profile] | None = None  # at the batch's first click
        self._failed_updates: deque[ProfileUpdate] = deque(maxlen=_MAX_RETAINED_UPDATE_COUNT)
        self._press_received.connect(self._add_system_click)
        profiles.changed.connect(self._refresh_state)
        profiles.updated.connect(self.changed)
        profiles.deleted.connect(self._discard_samples)
        streaming.changed.connect(self._refresh_state)

    @property
    def consent(self) -> Consent:
        """The selected person's answer."""
        return self._settings.get(LEARN_FROM_USE.for_person(self._state.person))

    def set_enabled(self, is_enabled: bool) -> None:
        """Store the selected person's answer. A refusal discards the samples that are pending."""
        consent = Consent.GIVEN if is_enabled else Consent.REFUSED
        self._settings.set(LEARN_FROM_USE.for_person(self._state.person), consent)
        if not is_enabled:
            self._discard_samples()
        self._refresh_state()

    def process_sample(self, sample: Sample | None) -> None:
        """Retain `sample` for the next click, and submit a batch that is due."""
        if not self._state.is_learning:
            return
        self.buffer.add_frame(sample if self._state.input_mode in _LEARNING_MODES else None)
        if self.buffer.is_batch_due:
            self.submit_batch()

    def add_selection(self, desktop_position: QPointF) -> None:
        """Label the latest frames with the centre of a target that the user was told to select."""
        self._add_click(self._displays.display.map_from_desktop(desktop_position))

    def add_fixation(self, observations: Sequence[Observation], position: NormalisedPoint) -> None:
        """Label earlier `observations` with the `position` of a confirmed click or letter."""
        if target_px := self._accept_target(position):
            self.buffer.add_observations(observations, target_px)

    def add_window_click(self, desktop_position: QPointF) -> None:
        """Use a mouse press in this program's window, unless the listener reports it too."""
        if self._listener is None:
            self.add_selection(desktop_position)

    def submit_batch(self) -> None:
        """Update the saved profile with the buffered samples, and retry the failed writes."""
        updates = self._profiles.updates
        while self._failed_updates:
            updates.submit_update(self._failed_updates.popleft())
        if self._click_profiles is None:
            return
        path, active_profile = self._click_profiles
        batch = self.buffer.take_batch(active_profile.screen)
        if batch is None:
            return
        model = self._tracking.tracker.model
        transform = partial(add_session, samples=batch, model=model, is_from_use=True)
        updates.submit_update(
            ProfileUpdate(path, transform, active_profile, batch, self._handle_batch_result)
        )

    def forget_samples(self) -> None:
        """Remove the samples from use from the saved profile, and discard the pending ones."""
        self._discard_samples()
        if saved := self._state.saved_profile:
            transform = partial(remove_use_samples, model=self._tracking.tracker.model)
            for path in list_profile_backups(saved.path):
                self._profiles.updates.submit_update(ProfileUpdate(path, transform))
            self._profiles.updates.submit_update(
                ProfileUpdate(saved.path, transform, on_finished=self._handle_forget_result)
            )
            if saved.profile.use_sample_count:
                self.samples_forgotten.emit()

    def shut_down(self) -> None:
        """Stop the listener, and submit the buffered samples."""
        self._state.is_learning = False
        self._update_listener()
        self.submit_batch()

    def _refresh_state(self) -> None:
        state = self._state
        # A client may click at the gaze point, and expects one calibration for a whole experiment.
        is_serving = self._streaming.outputs is not None
        state.is_learning = self.consent is Consent.GIVEN and state.can_learn and not is_serving
        self.submit_batch()  # a batch must not span two profiles, or a recentring
        self._update_listener()
        self.changed.emit()

    def _update_listener(self) -> None:
        if self._listener and not self._state.is_learning:
            self._listener.close()
            self._listener = None
        elif self._state.is_learning and not (self._listener or self.listener_problem):
            try:
                self._listener = ClickListener(self._press_received.emit)
            except MissingDependencyError as error:
                logger.info("only clicks in the window are learnt from: %s", error)
                self.listener_problem = str(error)

    def _add_system_click(self, x: float, y: float) -> None:
        self._add_click(map_click_to_display(x, y, self._displays.display))

    def _add_click(self, position: NormalisedPoint) -> None:
        is_accepted = self._state.input_mode in _LEARNING_MODES
        if is_accepted and (target_px := self._accept_target(position)):
            self.buffer.add_click(target_px)

    def _accept_target(self, position: NormalisedPoint) -> tuple[float, float] | None:
        """Return `position` in the pixels of the batch's profile, or None if it cannot be used."""
        state = self._state
        is_on_display = all(0 <= fraction < 1 for fraction in position)
        if not (state.profile and state.saved_profile and state.is_learning and is_on_display):
            return None
        if self._click_profiles is None or not self.buffer.click_count:
            self._click_profiles = state.saved_profile.path, state.profile
        _, profile = self._click_profiles  # the resolution may change during a batch
        return convert_to_pixels(position, profile.screen)

    def _discard_samples(self) -> None:
        self.buffer = UseSampleBuffer()
        self._failed_updates.clear()

    def _handle_batch_result(self, result: UpdateResult) -> None:
        if isinstance(result.error, OutputError):
            self._failed_updates.append(result.update)
            self._notifier.post_error(result.error)

    def _handle_forget_result(self, result: UpdateResult) -> None:
        self._failed_updates.clear()  # of batches that were still queued in `forget_samples`
        if result.error:
            self._notifier.post_error(result.error)
            return
        saved = self._state.saved_profile
        is_active = saved is not None and saved.path == result.update.path
        if result.profile and is_active:
            self._profiles.apply_profile(result.profile, saved)
        self._notifier.post_status("The samples from use are forgotten.")
