"""Selects the tracker's model: the profile's fine-tuned one if it has one, or else the default."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gazecore import GazeError, Profile
from gazecore.estimation import Model
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.profile_updates import ProfileUpdate
from gazedemo.controllers.tracking import TrackingController
from gazedemo.controllers.workers import BackgroundTask
from gazedemo.learning.personal_model import delete_model, get_personal_model_path
from gazedemo.state import AppState, View


class PersonalModelController(QObject):
    """A model that was given with `--model` takes precedence over every personal one."""

    changed = Signal()

    def __init__(
        self,
        state: AppState,
        displays: DisplayController,
        tracking: TrackingController,
        profiles: ProfileController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.default_model = tracking.tracker.model
        self.model_path = Path()  # for the current person, camera and screen
        self._state = state
        self._displays = displays
        self._tracker = tracking.tracker
        self._profiles = profiles
        self._notifier = notifier
        self._fit_task = BackgroundTask()
        self._fitted_model: Model | None = None  # awaits the end of a calibration
        profiles.changed.connect(self._load_model)
        profiles.deleted.connect(self.remove_personal_model)
        tracking.sample_received.connect(self._activate_fitted_model)

    @property
    def is_personal(self) -> bool:
        """Whether the tracker uses a fine-tuned model."""
        return self._tracker.model is not self.default_model

    @cached_property
    def is_default_shipped(self) -> bool:
        """Whether `default_model` is the shipped one, from which fine-tuning starts."""
        return self.default_model.hash == Model.load().hash

    def switch_model(self, model: Model) -> None:
        """Fit the active profile to `model` in the background, and then use `model`."""
        self._cancel_switch()
        self._fit_task.succeeded.connect(self._store_fitted_model)
        self._fit_task.failed.connect(self._notifier.post_error)
        self._fit_task.start(partial(_fit_active_profile, self._state.profile, model))
        if saved := self._state.saved_profile:  # the file stores the fit, for a quick next start
            transform = partial(_fit_saved_profile, model=model)
            self._profiles.updates.submit_update(ProfileUpdate(saved.path, transform))

    def remove_personal_model(self) -> None:
        """Delete the fine-tuned model, if there is one, and return to the default."""
        if not self.model_path.is_file():
            return
        try:
            delete_model(self.model_path)
        except GazeError as error:
            self._notifier.post_error(error)
        else:
            self.switch_model(self.default_model)

    def shut_down(self) -> None:
        """Give the tracker its own model again."""
        self._cancel_switch()
        self._tracker.model = self.default_model

    def _load_model(self) -> None:
        """Select the model at once, because the new profile's stored fit is for that model."""
        state = self._state
        path = get_personal_model_path(state.person, state.source.name, self._displays.display.name)
        if path == self.model_path:
            return
        self._cancel_switch()
        self.model_path = path
        model = self.default_model
        try:
            if path.is_file() and self.is_default_shipped:
                model = Model.load(path)
        except GazeError as error:
            self._notifier.post_error(error)
        self._tracker.model = model
        self.changed.emit()

    def _cancel_switch(self) -> None:
        self._fit_task.cancel()
        self._fit_task = BackgroundTask()
        self._fitted_model = None

    def _store_fitted_model(self, model: Model) -> None:
        self._fitted_model = model
        self._activate_fitted_model()

    def _activate_fitted_model(self) -> None:
        is_calibrating = self._state.view is not View.PAGES or self._state.is_client_calibrating
        if self._fitted_model and not is_calibrating:  # one fit cannot mix two models' outputs
            self._tracker.model = self._fitted_model
            self._fitted_model = None
            self.changed.emit()


def _fit_active_profile(profile: Profile | None, model: Model) -> Model:
    if profile:
        profile.fit(model)
    return model


def _fit_saved_profile(saved: Profile, model: Model) -> Profile:
    saved.fit(model)
    return saved
