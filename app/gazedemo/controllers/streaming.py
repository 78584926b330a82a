"""Serves the samples to other programs, and takes part in their calibrations."""

from PySide6.QtCore import QObject, QTimer, Signal

from gazecore import GazeError, Profile, Sample
from gazecore.calibration import EyeSelection, NormalisedPoint, is_readable
from gazecore.streaming import OutputConfig, OutputGroup
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.stimulus import STALL_TIMEOUT_S
from gazedemo.state import AppState


class StreamingController(QObject):
    """Owns an `OutputGroup`, and is its `CalibrationListener`.

    The server's thread calls the listener's methods, which pass on to the main thread by signal.
    """

    changed = Signal()
    target_moved = Signal(object, bool)  # a NormalisedPoint or None, and whether to draw it
    _profile_received = Signal(Profile)
    _error_received = Signal(Exception)
    _target_received = Signal(object, bool)

    can_draw_targets = True

    def __init__(
        self,
        state: AppState,
        displays: DisplayController,
        profiles: ProfileController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.outputs: OutputGroup | None = None
        self.screen = displays.create_screen()
        self._state = state
        self._displays = displays
        self._profiles = profiles
        self._notifier = notifier
        self._served_source = state.source
        self._is_drawing_target = False
        self._is_dismissed = False  # until the client's current calibration ends
        self._face_timer = QTimer(self, singleShot=True)
        self._face_timer.timeout.connect(self.dismiss_calibration)
        self._profile_received.connect(self._apply_client_profile)
        self._error_received.connect(notifier.post_error)
        self._target_received.connect(self._show_target)
        profiles.changed.connect(self._check_devices)

    @property
    def eyes(self) -> EyeSelection:
        """The eyes that a client's calibration is fitted to."""
        return self._state.eyes

    @property
    def is_recording(self) -> bool:
        """Whether the outputs include a recording."""
        return self.outputs is not None and self.outputs.config.recording_directory is not None

    def start_outputs(self, config: OutputConfig) -> None:
        """Replace the running outputs, or post the reason why they cannot start."""
        self.stop_outputs()
        self.screen = self._displays.create_screen()
        self._served_source = self._state.source
        try:
            self.outputs = OutputGroup(config, self)
        except GazeError as error:
            self._notifier.post_error(error)
        self.changed.emit()

    def stop_outputs(self) -> None:
        """Close the outputs, and end a client's calibration."""
        if outputs := self.outputs:
            self.outputs = None
            outputs.close()
            self._show_target(None, draw=False)
            self.changed.emit()

    def process_sample(self, sample: Sample | None) -> None:
        """Send `sample` on every output."""
        if self.outputs is None or sample is None:
            return
        if self._face_timer.isActive() and is_readable(sample.seen):
            self._face_timer.start()
        try:
            self.outputs.send(sample)
        except GazeError as error:
            self.stop_outputs()
            self._notifier.post_error(error)

    def dismiss_calibration(self) -> None:
        """Return the screen and the gaze to the user for the rest of a client's calibration."""
        if self._state.is_client_calibrating:
            self._is_dismissed = True
            self._hide_target()
            if self._is_drawing_target:
                self._notifier.post_warning(text.REMOTE_CALIBRATION_DISMISSED)

    def use_profile(self, profile: Profile) -> None:
        """See `CalibrationListener`."""
        self._profile_received.emit(profile)

    def report_error(self, error: GazeError) -> None:
        """See `CalibrationListener`."""
        self._error_received.emit(error)

    def move_target(self, position: NormalisedPoint | None, draw: bool) -> None:
        """See `CalibrationListener`."""
        self._target_received.emit(position, draw)

    def _check_devices(self) -> None:
        self.screen = self._displays.create_screen()
        if self.outputs and self._state.source is not self._served_source:
            self.stop_outputs()  # the new source's clock starts at 0
            self._notifier.post_warning("Serving has stopped, as the source has changed.")

    def _apply_client_profile(self, profile: Profile) -> None:
        if self._is_dismissed and self._is_drawing_target:
            return  # the person did not see the remaining targets
        self._profiles.apply_external_profile(self._profiles.add_metadata(profile))
        self._notifier.post_status(f"Another program has calibrated. {text.LASTS_UNTIL_EXIT}")

    def _show_target(self, position: NormalisedPoint | None, draw: bool) -> None:
        if position is None or self.outputs is None:
            self._is_dismissed = False
            self._hide_target()
        elif not self._is_dismissed:
            if not self._state.is_client_calibrating:
                self._face_timer.start(round(1000 * STALL_TIMEOUT_S))
            self._state.is_client_calibrating = True
            self._is_drawing_target = draw
            self.target_moved.emit(position, draw)

    def _hide_target(self) -> None:
        self._face_timer.stop()
        self._state.is_client_calibrating = False
        self.target_moved.emit(None, False)
