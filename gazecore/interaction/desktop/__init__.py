"""Controls the system pointer and keyboard by gaze."""

from gazecore.interaction.desktop.accessibility import (
    AccessibilityBackend,
    AccessibilityError,
    ControlCache,
)
from gazecore.interaction.desktop.choice_layout import CARD_NAMES, Choice
from gazecore.interaction.desktop.control import DesktopControl, OverlayState
from gazecore.interaction.desktop.head_pointer import HeadMotion
from gazecore.interaction.desktop.input_backend import InputBackend, MouseButton
from gazecore.interaction.desktop.layout import DesktopAction
from gazecore.interaction.desktop.pointer import Pointer
from gazecore.interaction.desktop.pointing_config import PointingConfig, Trigger
from gazecore.interaction.desktop.posterior import Candidate, CandidateKind

__all__ = [
    "CARD_NAMES",
    "AccessibilityBackend",
    "AccessibilityError",
    "Candidate",
    "CandidateKind",
    "Choice",
    "ControlCache",
    "DesktopAction",
    "DesktopControl",
    "HeadMotion",
    "InputBackend",
    "MouseButton",
    "OverlayState",
    "Pointer",
    "PointingConfig",
    "Trigger",
]
