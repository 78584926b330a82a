"""Loads, applies and saves the profile of the selected person, camera and screen."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from gazecore import GazeError, Profile
from gazecore.calibration import (
    EyeSelection,
    Setup,
    back_up_learnt_profile,
    delete_saved_profile,
    find_saved_profile,
    read_saved_profiles,
    save_profile,
)
from gazecore.estimation import Model
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile_updates import ProfileUpdate, ProfileUpdateQueue, UpdateResult
from gazedemo.controllers.tracking import TrackingController
from gazedemo.controllers.workers import BackgroundTask
from gazedemo.demo import SimulatedUser
from gazedemo.learning.updates import (
    KeptCalibration,
    LabelledSamples,
    add_recentring,
    add_session,
    merge_calibration,
    refit_calibration,
)
from gazedemo.settings import EYES, PERSON, Settings
from gazedemo.state import AppState, SavedProfile

_DEFAULT_PERSON = "Me"
_DEMO_FILE_STEM = "Demo"


class ProfileController(QObject):
    """Owns the person, the eye selection and the active profile."""

    changed = Signal()
    updated = Signal()  # a background update has ended
    deleted = Signal(Path)

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        tracking: TrackingController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.updates = ProfileUpdateQueue()
        self.updates.finished.connect(self._apply_update)
        self._kept_calibration: KeptCalibration | None = None  # until it is in the saved profile
        self._state = state
        self._settings = settings
        self._displays = displays
        self._tracking = tracking
        self._notifier = notifier
        self._refit_task = BackgroundTask()
        state.person = settings.get(PERSON) or _DEFAULT_PERSON
        state.eyes = settings.get(EYES)
        displays.display_changed.connect(self._load_saved_profile)
        tracking.source_started.connect(self._select_initial_profile)
        tracking.source_recovered.connect(tracking.reset_drift)
        tracking.sample_received.connect(self._follow_display)

    def apply_profile(self, profile: Profile | None, saved: SavedProfile | None = None) -> None:
        """Make `profile`, which derives from the file `saved`, the active one."""
        self._state.saved_profile = saved
        self._refit_task.cancel()
        self._tracking.set_profile(profile)
        self._tracking.reset_drift()
        self._follow_display()
        if profile:
            self._state.eyes = profile.eyes
        else:
            self._state.is_resting = False  # without a profile, no gaze could click Wake
        self.changed.emit()

    def apply_external_profile(self, profile: Profile, saved: SavedProfile | None = None) -> None:
        """Apply `profile` and select its person, whose recalibration then replaces no other's."""
        self._state.person = profile.person or self._state.person
        self._clear_unsaved_calibration()
        self.apply_profile(profile, saved)

    def apply_recentring(self, profile: Profile, samples: LabelledSamples) -> None:
        """Make the recentred `profile` the active one, and add `samples` to the saved profile."""
        saved = self._state.saved_profile
        is_corrected = self._state.profile is None or profile.views is not self._state.profile.views
        self.apply_profile(profile, saved)
        # Frames of a zoom that cannot be measured would conflict with the other sessions.
        if saved and self._state.can_learn and not profile.recentring_zoom_uncertainty:
            add_samples = add_recentring if is_corrected else add_session
            transform = partial(add_samples, samples=samples, model=self._tracking.tracker.model)
            self.updates.submit_update(ProfileUpdate(saved.path, transform))

    def keep_calibration(self, calibration: KeptCalibration) -> None:
        """Retain the samples of the active calibration for `save_active_profile`."""
        self._kept_calibration = calibration if self._state.source.is_live else None

    def add_metadata(self, profile: Profile) -> Profile:
        """Return `profile` with the current person, camera and screen. It shares the fit."""
        display = self._displays.display
        return profile.with_metadata(
            person=self._state.person,
            camera_name=self._state.source.name,
            screen_name=display.name,
            screen_origin_px=display.origin,
        )

    def select_person(self, person: str) -> None:
        """Switch to `person`, and to their saved profile if they have one."""
        if not person or person == self._state.person:
            return
        self._state.person = person
        self._state.eyes = EyeSelection.BOTH
        self._load_saved_profile()
        self._settings.set(PERSON, person)
        self._settings.set(EYES, self._state.eyes)

    def select_eyes(self, eyes: EyeSelection) -> None:
        """Use `eyes` in new calibrations, and refit the active profile in the background."""
        self._refit_task.cancel()
        self._state.eyes = eyes
        self._settings.set(EYES, eyes)
        profile = self._state.profile
        if profile is None or profile.eyes is eyes:
            return
        self._refit_task = BackgroundTask()
        self._refit_task.succeeded.connect(self._apply_refitted_profile)
        self._refit_task.failed.connect(self._notifier.post_error)
        self._refit_task.start(partial(_refit_profile, profile, eyes, self._tracking.tracker.model))

    def save_active_profile(self) -> None:
        """Save the active profile, or add its calibration to an earlier one in the background.

        After a failure it stays active, and marked as unsaved.
        """
        state = self._state
        if state.profile is None:
            return
        calibration = self._kept_calibration
        if calibration and (earlier := _find_saved_namesake(state.profile)):
            self._submit_calibration(calibration, earlier, is_merged=True)
            self.changed.emit()
            return
        file_stem = _DEMO_FILE_STEM if isinstance(state.source, SimulatedUser) else ""
        try:
            path = save_profile(state.profile, file_stem)
        except GazeError as error:
            self._report_save_failure(error)
        else:
            state.is_profile_unsaved = False
            state.saved_profile = SavedProfile(path, state.profile)
            if calibration:
                self._submit_calibration(calibration, state.saved_profile, is_merged=False)
            self._notifier.post_status(f"Saved as the profile “{path.stem}”.")
        self.changed.emit()

    def save_as_new_person(self) -> None:
        """Save the active profile under an unused name, and select that person."""
        state = self._state
        if state.profile is None:
            return
        person = self.find_unused_name()
        state.person = person
        state.saved_profile = None
        self._settings.set(PERSON, person)
        self._tracking.set_profile(state.profile.with_metadata(person=person))
        if calibration := self._kept_calibration:
            profile = calibration.profile.with_metadata(person=person)
            self._kept_calibration = replace(calibration, profile=profile)
        self.save_active_profile()

    def find_unused_name(self) -> str:
        """Return the first of "Me 2", "Me 3"... that neither a profile nor the selection has."""
        used_names = {person.casefold() for person in self.list_people()}
        names = (f"{_DEFAULT_PERSON} {number}" for number in count(2))
        return next(name for name in names if name.casefold() not in used_names)

    def open_profile(self, path: Path) -> None:
        """Apply the profile in the file at `path`, or post the reason why it cannot be read."""
        try:
            self._apply_opened_profile(Profile.load(path))
        except GazeError as error:
            self._notifier.post_error(error)

    def delete_profile(self, path: Path) -> None:
        """Delete the saved profile at `path`, and continue without a profile."""
        try:
            delete_saved_profile(path)
        except GazeError as error:
            self._notifier.post_error(error)
            return
        self._clear_unsaved_calibration()
        self.deleted.emit(path)
        self.apply_profile(None)

    def find_saved_path(self, profiles: Mapping[Path, Profile] | None = None) -> Path | None:
        """Return the file of the current person, camera and screen, or None."""
        state = self._state
        return find_saved_profile(
            state.person, state.source.name, self._displays.display.name, profiles
        )

    def list_people(self) -> list[str]:
        """Return the current person, and then the others who have a saved profile."""
        profiles, _ = read_saved_profiles()
        people = {profile.person for profile in profiles.values()}
        return [self._state.person, *sorted(people - {"", self._state.person})]

    def _select_initial_profile(self, profile: Profile | None) -> None:
        if profile is None:
            self._load_saved_profile()
        elif profile is self._state.profile:
            self.apply_profile(profile, self._state.saved_profile)
        else:
            self._apply_opened_profile(profile)

    def _apply_opened_profile(self, profile: Profile) -> None:
        """Apply `profile`, which can learn only if it has the samples of a saved profile."""
        saved = _find_saved_namesake(profile)
        is_saved = saved is not None and _have_equal_samples(saved.profile, profile)
        self.apply_external_profile(profile, saved if is_saved else None)

    def _load_saved_profile(self) -> None:
        state = self._state
        profiles, errors = read_saved_profiles()
        path = self.find_saved_path(profiles)
        self._clear_unsaved_calibration()
        if path:
            self.apply_profile(profiles[path], SavedProfile(path, profiles[path]))
        else:
            self.apply_profile(None)
        if errors:
            self._notifier.post_error(errors[0])
        elif not path and any(profile.person == state.person for profile in profiles.values()):
            self._notifier.post_warning(text.SAVED_PROFILE_IS_FOR_OTHER_DEVICES)

    def _clear_unsaved_calibration(self) -> None:
        self._state.is_profile_unsaved = False
        self._kept_calibration = None

    def _submit_calibration(
        self, calibration: KeptCalibration, saved: SavedProfile, is_merged: bool
    ) -> None:
        """Add `calibration` to `saved`, or refit it if `saved` holds only its own targets."""
        self._state.is_profile_unsaved = False
        self._state.saved_profile = saved
        model = self._tracking.tracker.model
        fresh = replace(calibration, profile=calibration.profile.with_eyes(self._state.eyes))

        verb = "Saved in"

        def transform_profile(profile: Profile) -> Profile:
            nonlocal verb
            if is_merged and (merged := merge_calibration(profile, fresh, model)):
                return merged
            back_up_learnt_profile(saved.path)
            verb = "Replaced"
            return refit_calibration(fresh, model)

        def report_result(result: UpdateResult) -> None:
            is_current = self._kept_calibration is calibration
            if is_merged and result.error:
                self._report_save_failure(result.error, is_current)
                self.changed.emit()
                return
            if is_current:
                self._kept_calibration = None
            if is_merged:
                self._notifier.post_status(f"{verb} the profile “{saved.path.stem}”.")

        self.updates.submit_update(
            ProfileUpdate(
                saved.path,
                transform_profile,
                fresh.profile,
                fresh.validation_samples,
                report_result,
            )
        )

    def _report_save_failure(self, error: Exception, is_active: bool = True) -> None:
        if is_active:
            self._state.is_profile_unsaved = True
            self._notifier.post_warning(f"{text.format_error(error)} {text.LASTS_UNTIL_EXIT}")
        else:
            self._notifier.post_error(error)

    def _apply_update(self, result: UpdateResult) -> None:
        """Activate the updated profile, unless the user has changed the active one meanwhile."""
        state = self._state
        update = result.update
        saved = state.saved_profile
        if not (result.profile and state.profile and saved and saved.path == update.path):
            return
        saved.profile = result.profile
        is_unchanged = update.active_profile and update.active_profile.views is state.profile.views
        if is_unchanged and result.is_more_accurate and result.profile.eyes is state.eyes:
            # `changed` is not emitted, because its slots read every saved profile.
            self._tracking.set_profile(result.profile)
            self._tracking.reset_drift()
            self._follow_display()
        self.updated.emit()

    def _follow_display(self) -> None:
        """Follow a change of the monitor's scaling, and of its position on the desktop."""
        profile = self._state.profile
        if profile is None:
            return
        display = self._displays.display
        profile = profile.scale_to_screen(Setup(display.size_px, display.name))
        if profile.screen_origin_px != display.origin:
            profile = profile.with_metadata(screen_origin_px=display.origin)
        if profile is not self._state.profile:
            self._tracking.set_profile(profile)
            self._tracking.reset_drift()

    def _apply_refitted_profile(self, profile: Profile) -> None:
        saved = self._state.saved_profile
        self.apply_profile(profile, saved)
        # The saved calibration is changed, because `profile` may be recentred.
        if saved:
            transform = partial(Profile.with_eyes, eyes=profile.eyes)
            self.updates.submit_update(
                ProfileUpdate(saved.path, transform, on_finished=self._report_update_failure)
            )

    def _report_update_failure(self, result: UpdateResult) -> None:
        if result.error:
            self._notifier.post_warning(
                f"{text.format_error(result.error)} {text.LASTS_UNTIL_EXIT}"
            )


def _find_saved_namesake(profile: Profile) -> SavedProfile | None:
    """Return the saved profile with the person, camera and screen of `profile`, or None."""
    profiles, _ = read_saved_profiles()
    path = find_saved_profile(profile.person, profile.camera_name, profile.screen_name, profiles)
    return SavedProfile(path, profiles[path]) if path else None


def _have_equal_samples(first: Profile, second: Profile) -> bool:
    return len(first.views) == len(second.views) and all(
        np.array_equal(first_view.crops, second_view.crops)
        for first_view, second_view in zip(first.views, second.views, strict=True)
    )


def _refit_profile(profile: Profile, eyes: EyeSelection, model: Model) -> Profile:
    refitted = profile.with_eyes(eyes)
    refitted.fit(model)
    return refitted
