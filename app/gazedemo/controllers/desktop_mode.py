"""Starts and stops the desktop pointer, and passes it the samples."""

from collections import deque
from concurrent.futures import Future

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from gazecore import DwellStatus, GazeError, Observation, Sample
from gazecore.estimation import QualityIssue
from gazecore.interaction.desktop import DesktopControl, OverlayState
from gazedemo import text
from gazedemo.controllers.desktop import DesktopController
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.dwell import DwellController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.writing import WritingController
from gazedemo.demo import SimulatedUser
from gazedemo.learning.use_samples import is_learnable
from gazedemo.settings import CLICK_TRIGGER, Settings
from gazedemo.state import AppState, InputMode

_WARNING_DURATION_MS = 8000
_LABELLED_FRAME_COUNT = 3


class DesktopModeController(QObject):
    """Enters and leaves `InputMode.DESKTOP`."""

    toggled = Signal(bool)
    overlay_changed = Signal(object, str)  # an OverlayState or None, and a message
    click_confirmed = Signal(
        object, object
    )  # the observations of a fixation, and its NormalisedPoint

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        dwell: DwellController,
        writing: WritingController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.overlay_state: OverlayState | None = None
        self._state = state
        self._settings = settings
        self._displays = displays
        self._dwell = dwell
        self._writing = writing
        self._notifier = notifier
        self._desktop: DesktopController | None = None
        self._recent_observations: deque[Observation] = deque(maxlen=_LABELLED_FRAME_COUNT)
        self._fixation_observations: list[Observation] = []
        self._warning = ""
        self._warning_timer = QTimer(self, singleShot=True, interval=_WARNING_DURATION_MS)
        notifier.warning_posted.connect(self._show_warning)

    @property
    def is_active(self) -> bool:
        """Whether the desktop pointer is running, or suspended for a calibration."""
        return self._state.is_desktop_active

    @property
    def was_moved_manually(self) -> bool:
        """Whether the real mouse moved before the latest frame."""
        return self._desktop is not None and self._desktop.control.was_moved_manually

    def start_control(self) -> None:
        """Take over the system pointer, or post the reason why that is impossible."""
        state = self._state
        if state.profile is None:
            self._notifier.post_warning("Calibrate first.")
            return
        if not state.source.is_live:
            self._notifier.post_warning("Only a camera or the demo can work the desktop.")
            return
        self.stop_control()
        follows_gaze = not isinstance(state.source, SimulatedUser)
        try:
            self._desktop = DesktopController(
                self._displays.display,
                self._dwell.config,
                follows_gaze,
                self._notifier.post_warning,
            )
        except GazeError as error:
            self._notifier.post_error(error)
            return
        self._desktop.control.keyboard.create_keyboard = self._writing.create_keyboard
        self._devices = self._identify_devices()
        state.is_desktop_active = True
        self.toggled.emit(True)

    def stop_control(self) -> None:
        """Release the system pointer."""
        if self._desktop:
            self._desktop.close()
            self._desktop = None
            self.overlay_state = None
            self._state.is_desktop_active = False
            self.toggled.emit(False)

    def capture_screen(self) -> Future[QImage]:
        """Start a screenshot of the controlled display, while the desktop pointer is running."""
        assert self._desktop is not None
        return self._desktop.capture_screen()

    def check_devices(self) -> None:
        """Stop if there is no profile, or the source or the display has changed."""
        if self._desktop and (not self._state.profile or self._identify_devices() != self._devices):
            self.stop_control()

    def process_sample(self, sample: Sample | None) -> None:
        """Advance the pointer, or suspend it while another input mode has priority."""
        self.check_devices()
        desktop = self._desktop
        if desktop is None:
            return
        if self._state.input_mode is not InputMode.DESKTOP:
            desktop.control.cancel_action()
            self.overlay_changed.emit(None, "")
            return
        try:
            desktop.apply_settings(self._settings)
            has_glare = QualityIssue.GLARE in self._state.quality_issues
            self.overlay_state = desktop.process_sample(sample, has_glare)
        except GazeError as error:  # the system has denied or revoked the permission
            self.stop_control()
            self._notifier.post_error(error)
            return
        except BaseException:
            self.stop_control()
            raise
        self._label_fixation(desktop.control, sample)
        self.overlay_changed.emit(self.overlay_state, self._select_message(self.overlay_state))
        if desktop.control.is_finished:
            self.stop_control()

    def _label_fixation(self, control: DesktopControl, sample: Sample | None) -> None:
        """Retain the frames of the fixation on a position, until its click is confirmed."""
        if sample is None or sample.seen is None or sample.mismatch or sample.needs_recentring:
            self._recent_observations.clear()
        elif is_learnable(sample):
            self._recent_observations.append(sample.seen)
        if control.is_labelling_frame:
            self._fixation_observations = list(self._recent_observations)
        if control.label_px:
            x, y = control.label_px
            width_px, height_px = self._displays.display.size_px
            self.click_confirmed.emit(self._fixation_observations, (x / width_px, y / height_px))
            self._fixation_observations = []

    def _show_warning(self, message: str) -> None:
        """Repeat `message` on the overlay for a few seconds, because the window is minimised."""
        self._warning = message
        self._warning_timer.start()

    def _select_message(self, overlay: OverlayState) -> str:
        state = self._state
        if self._warning and self._warning_timer.isActive() and not overlay.action:
            return self._warning
        if state.mismatch:
            return text.PROFILE_MISMATCH_CAPTIONS[state.mismatch]
        if state.sample is None:
            return text.WAITING_FOR_FRAMES
        if not overlay.action:
            return text.RECENTRING_NEEDED if _is_blocked_by_camera_change(state.sample) else ""
        if (status := overlay.selection.dwell.status) is DwellStatus.LOW_CONFIDENCE:
            return text.describe_dwell_hold(status, state.sample, state.quality_issues)
        return text.format_action_prompt(overlay, self._settings.get(CLICK_TRIGGER))

    def _identify_devices(self) -> object:
        display = self._displays.display
        return self._state.source, display.name, display.screen.geometry()


def _is_blocked_by_camera_change(sample: Sample) -> bool:
    """Return whether a recentring is needed, and the gate rejects a frame that is not a blink."""
    are_eyes_open = sample.seen is not None and not sample.seen.eyes_closed
    return sample.needs_recentring and are_eyes_open and not sample.is_confident
