"""The guided start, which takes a person without a profile to their first click."""

from PySide6.QtCore import QObject, Signal

from gazecore import Sample
from gazecore.calibration import read_saved_profiles
from gazecore.processing import MAX_STEP_S
from gazedemo.controllers.calibration import CalibrationController
from gazedemo.controllers.profile import ProfileController
from gazedemo.demo import SimulatedUser
from gazedemo.state import AppState, GuideStep, View

CAMERA_DURATION_S = 4.0  # with a face in view
POSITION_DURATION_S = 6.0  # without a quality issue
# A person without hands may be unable to move the lamp or the camera.
POSITION_WITH_ISSUES_DURATION_S = 25.0


class GuideController(QObject):
    """Owns `AppState.guide_step`. Steps advance in frame time, and only with a face in view.

    Only the first calibration starts by itself, so that a failing one does not repeat forever.
    """

    step_changed = Signal()

    def __init__(
        self, state: AppState, profiles: ProfileController, calibration: CalibrationController
    ) -> None:
        super().__init__()
        self.progress = 0.0  # towards the next step, from 0 to 1
        self.has_attempted_calibration = False
        self._state = state
        self._calibration = calibration
        self._previous_t_s = 0.0
        profiles.changed.connect(self._check_profile)
        calibration.started.connect(self._enter_calibration_step)
        calibration.finished.connect(self._finish_calibration)

    def start_guide(self) -> None:
        """Show the first step, unless the person has a profile or the source is a file."""
        state = self._state
        if state.profile is None and state.source.is_live and not _is_returning_user(state):
            self._set_step(GuideStep.CAMERA)

    def stop_guide(self) -> None:
        """Leave the guided start, finished or not."""
        self._set_step(None)

    def advance_step(self) -> None:
        """Go from the camera step to the position step, or from there to the calibration."""
        if self._state.guide_step is GuideStep.CAMERA:
            self._set_step(GuideStep.POSITION)
        elif self._state.guide_step is GuideStep.POSITION:
            self._calibration.start_calibration()

    def restart_countdown(self) -> None:
        """Postpone the next step, because someone is working the mouse or the keyboard."""
        self.progress = 0.0

    def update_countdown(self, sample: Sample | None, is_attended: bool) -> None:
        """Advance by `sample`. `is_attended` is whether the user is known to see the window."""
        step = self._state.guide_step
        if sample is None or step not in (GuideStep.CAMERA, GuideStep.POSITION):
            return
        interval_s = min(max(sample.frame.t_s - self._previous_t_s, 0.0), MAX_STEP_S)
        self._previous_t_s = sample.frame.t_s
        if sample.seen is None or not is_attended or self.has_attempted_calibration:
            self.progress = max(self.progress - interval_s / CAMERA_DURATION_S, 0.0)
        elif not sample.seen.eyes_closed:
            self.progress += interval_s / self._get_step_duration_s()
        if self.progress >= 1:
            self.advance_step()

    def _get_step_duration_s(self) -> float:
        if self._state.guide_step is GuideStep.CAMERA:
            return CAMERA_DURATION_S
        if self._state.quality_issues:
            return POSITION_WITH_ISSUES_DURATION_S
        return POSITION_DURATION_S

    def _check_profile(self) -> None:
        """Stop if another name, camera or screen has selected a saved profile."""
        state = self._state
        is_preparing = state.guide_step in (GuideStep.CAMERA, GuideStep.POSITION)
        if is_preparing and state.view is View.PAGES and state.profile:
            self.stop_guide()

    def _enter_calibration_step(self) -> None:
        if self._state.guide_step:
            self.has_attempted_calibration = True
            self._set_step(GuideStep.CALIBRATION)

    def _finish_calibration(self) -> None:
        if self._state.guide_step is GuideStep.CALIBRATION:
            self._set_step(GuideStep.FIRST_CLICK if self._state.profile else GuideStep.POSITION)

    def _set_step(self, step: GuideStep | None) -> None:
        self.progress = 0.0
        if step is not self._state.guide_step:
            self._state.guide_step = step
            self.step_changed.emit()


def _is_returning_user(state: AppState) -> bool:
    """Count a profile for any camera or screen, but keep the demo and real cameras apart."""
    profiles, errors = read_saved_profiles()
    is_demo = isinstance(state.source, SimulatedUser)
    return bool(errors) or any(
        profile.person == state.person and (profile.camera_name == SimulatedUser.name) == is_demo
        for profile in profiles.values()
    )
