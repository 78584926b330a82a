"""Selects the input mode, and handles the commands that need no hands."""

from PySide6.QtCore import QObject, Signal

from gazecore import Sample
from gazecore.estimation import QualityIssue
from gazecore.interaction import ClosurePhase, EyeClosureGesture
from gazedemo.controllers.calibration import CalibrationController
from gazedemo.controllers.desktop_mode import DesktopModeController
from gazedemo.controllers.streaming import StreamingController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.state import AppState, GestureCommand, InputMode


class InputRouter(QObject):
    """Acts on each sample according to `AppState.input_mode`.

    Closing the eyes needs no valid profile, so it is the way out of every mode.
    """

    resting_changed = Signal(bool)
    closure_phase_changed = Signal(ClosurePhase)

    def __init__(
        self,
        state: AppState,
        tracking: TrackingController,
        calibration: CalibrationController,
        streaming: StreamingController,
        desktop: DesktopModeController,
    ) -> None:
        super().__init__()
        self.is_desktop_pending = False  # it starts as soon as there are a profile and a face
        self._state = state
        self._tracking = tracking
        self._calibration = calibration
        self._streaming = streaming
        self._desktop = desktop
        self._gesture = EyeClosureGesture()
        self._is_window_active = False
        self._is_window_minimised = False

    def set_window_state(self, is_active: bool, is_minimised: bool) -> None:
        """Report the state of the main window."""
        self._is_window_active = is_active
        self._is_window_minimised = is_minimised

    def set_resting(self, is_resting: bool) -> None:
        """Enter or leave `InputMode.RESTING`."""
        self._state.is_resting = is_resting
        self.resting_changed.emit(is_resting)

    @property
    def is_attended(self) -> bool:
        """Whether the user is working with this program, and not with another one.

        At login the window may never get the focus, so a pending desktop pointer counts.
        """
        state = self._state
        is_in_desktop_mode = state.is_desktop_active or self.is_desktop_pending
        return self._is_window_active or is_in_desktop_mode or state.is_client_calibrating

    @property
    def gesture_command(self) -> GestureCommand | None:
        """What closing the eyes would do now, or None if it would not be detected."""
        state = self._state
        has_face = state.sample is not None and state.sample.seen is not None
        # Glare can be classified as closed eyes.
        if not has_face or QualityIssue.GLARE in state.quality_issues:
            return None
        if not (state.source.is_live and self.is_attended):
            return None
        match state.input_mode:
            case InputMode.CALIBRATION:
                return None
            case InputMode.REMOTE_CALIBRATION:
                return GestureCommand.DISMISS_CALIBRATION
            case InputMode.RESTING:
                return GestureCommand.WAKE
        if self._calibration.can_recentre:
            return GestureCommand.RECENTRE
        return GestureCommand.CALIBRATE

    def process_sample(self, sample: Sample | None) -> None:
        """Pass `sample` to the desktop pointer, and run a gesture or a pending command."""
        state = self._state
        self._desktop.process_sample(sample)
        is_serving = self._streaming.outputs is not None
        has_consumer = state.is_desktop_active or state.is_learning or is_serving
        self._tracking.set_idle(self._is_window_minimised and not has_consumer)
        if sample is None:
            return
        command = self.gesture_command
        eyes_closed = sample.seen.eyes_closed if command and sample.seen else None
        previous_phase = self._gesture.phase
        is_complete = self._gesture.update(eyes_closed, sample.frame.t_s)
        if self._gesture.phase is not previous_phase:
            self.closure_phase_changed.emit(self._gesture.phase)
        if command and is_complete:
            self._run_command(command)
        elif command and state.profile and sample.profile is state.profile:
            self._start_pending_command()

    def _run_command(self, command: GestureCommand) -> None:
        match command:
            case GestureCommand.DISMISS_CALIBRATION:
                self._streaming.dismiss_calibration()
            case GestureCommand.WAKE:
                self.set_resting(False)
            case GestureCommand.RECENTRE:
                self._calibration.start_recentring()
            case GestureCommand.CALIBRATE:
                self._calibration.start_calibration()

    def _start_pending_command(self) -> None:
        if self._state.input_mode in (InputMode.VALIDATION, InputMode.REMOTE_CALIBRATION):
            return
        if self.is_desktop_pending and self._state.guide_step is None:
            self.is_desktop_pending = False
            self._desktop.start_control()
