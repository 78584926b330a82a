"""The application's state, and the input mode that follows from it. It needs no Qt."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from gazecore import Profile, Sample
from gazecore.calibration import EyeSelection, ProfileMismatch
from gazecore.estimation import QualityIssue
from gazecore.sources import Source


class View(Enum):
    """What fills the window."""

    PAGES = auto()
    STIMULUS = auto()  # the targets of a calibration, a recentring or a recording
    VALIDATION = auto()


class InputMode(Enum):
    """What the gaze operates."""

    WINDOW = auto()  # every gaze button on the pages
    PRACTICE = auto()  # only the practice targets: the gate is off, or the source is a file
    RESTING = auto()  # only the Wake button
    VALIDATION = auto()  # the buttons of the validation view
    DESKTOP = auto()  # the system pointer
    CALIBRATION = auto()  # nothing: the person is following this program's targets
    REMOTE_CALIBRATION = auto()  # nothing: the person is following a client's targets


class GuideStep(Enum):
    """A step of the guided start."""

    CAMERA = auto()
    POSITION = auto()
    CALIBRATION = auto()  # with its validation
    FIRST_CLICK = auto()


class GestureCommand(Enum):
    """What the eye-closure gesture does."""

    CALIBRATE = auto()
    RECENTRE = auto()
    WAKE = auto()
    DISMISS_CALIBRATION = auto()  # of a client


class DemoCondition(Enum):
    """A degradation of the demo's frames. The value is the attribute of `SimulatedUser`."""

    BLINK = "eyes_closed"
    GLARE = "glare"
    DIM_LIGHT = "dim_light"
    HEAD_MOVEMENT = "head_moving"


@dataclass
class SavedProfile:
    """A file in the profiles directory, and its latest known contents."""

    path: Path
    profile: Profile


@dataclass
class AppState:
    """The state that the controllers share. Only controllers write it."""

    source: Source
    is_running: bool = False  # whether the source is open
    sample: Sample | None = None  # None when no frames arrive
    quality_issues: list[QualityIssue] = field(default_factory=list)

    person: str = ""
    eyes: EyeSelection = EyeSelection.BOTH
    profile: Profile | None = None
    is_profile_unsaved: bool = False  # a calibration was neither saved nor discarded
    saved_profile: SavedProfile | None = None  # the file that `profile` derives from
    is_learning: bool = False  # whether clicks are added to `saved_profile`

    view: View = View.PAGES
    guide_step: GuideStep | None = None  # the guided start replaces the pages
    is_gate_enabled: bool = True
    is_resting: bool = False
    is_desktop_active: bool = False
    is_client_calibrating: bool = False

    @property
    def mismatch(self) -> ProfileMismatch | None:
        """Why the pipeline found that `profile` does not apply to the latest frame, or None."""
        if self.sample is None or self.sample.profile is not self.profile:
            return None
        return self.sample.mismatch

    @property
    def can_learn(self) -> bool:
        """Whether samples of `source` may be added to `saved_profile`. Those of a file may not."""
        if self.saved_profile is None or self.is_profile_unsaved or not self.source.is_live:
            return False
        return self.saved_profile.profile.camera_name == self.source.name

    @property
    def input_mode(self) -> InputMode:
        """The mode with the highest priority among those that apply."""
        if self.view is View.STIMULUS:
            return InputMode.CALIBRATION
        if self.is_client_calibrating:
            return InputMode.REMOTE_CALIBRATION
        if self.view is View.VALIDATION:
            return InputMode.VALIDATION if self.source.is_live else InputMode.PRACTICE
        if self.is_desktop_active:
            return InputMode.DESKTOP
        if self.is_resting:
            return InputMode.RESTING
        if not (self.is_gate_enabled and self.source.is_live):
            return InputMode.PRACTICE
        return InputMode.WINDOW
