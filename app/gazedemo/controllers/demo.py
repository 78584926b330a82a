"""Steers the simulated user."""

from PySide6.QtCore import QObject, QPointF
from PySide6.QtGui import QCursor

from gazecore.calibration import NormalisedPoint
from gazedemo.controllers.desktop_mode import DesktopModeController
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.stimulus import StimulusController
from gazedemo.demo import SimulatedUser
from gazedemo.state import AppState, DemoCondition, InputMode

_ANSWER_PROGRESS = 0.25  # the fraction of an attention check's time after which it is answered


class DemoController(QObject):
    """Makes the simulated user fixate the current target, and otherwise the mouse pointer."""

    def __init__(
        self,
        state: AppState,
        displays: DisplayController,
        stimuli: StimulusController,
        desktop: DesktopModeController,
    ) -> None:
        super().__init__()
        self._state = state
        self._displays = displays
        self._stimuli = stimuli
        self._desktop = desktop

    @property
    def user(self) -> SimulatedUser | None:
        """The source, if it is the simulated user."""
        source = self._state.source
        return source if isinstance(source, SimulatedUser) else None

    def get_condition(self, condition: DemoCondition) -> bool:
        """Return whether the simulated user's frames have `condition`."""
        return self.user is not None and getattr(self.user, condition.value)

    def set_condition(self, condition: DemoCondition, is_enabled: bool) -> None:
        """Switch `condition` on or off."""
        if self.user:
            setattr(self.user, condition.value, is_enabled)

    def fixate_target(self, position: NormalisedPoint | None) -> None:
        """Direct the gaze to `position`, unless it is None."""
        if self.user and position:
            self.user.gaze_position = position

    def update_gaze(self) -> None:
        """Choose the gaze position of the next frame."""
        if self.user is None:
            return
        match self._state.input_mode:
            case InputMode.CALIBRATION:
                self._follow_stimulus()
            case InputMode.REMOTE_CALIBRATION:
                pass  # `fixate_target` receives the client's targets
            case InputMode.DESKTOP if not self._desktop.was_moved_manually:
                pass  # following the pointer that the gaze itself moved would be a feedback loop
            case _:
                cursor_position = QPointF(QCursor.pos())
                self.fixate_target(self._displays.display.map_from_desktop(cursor_position))

    def _follow_stimulus(self) -> None:
        if collector := self._stimuli.collector:
            self.fixate_target(collector.get_target_position())
            if collector.progress > _ANSWER_PROGRESS:
                collector.submit_response(collector.current_stimulus.arrow_direction)
