"""The options of position selection."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Trigger(StrEnum):
    """What completes each step of a position selection."""

    DWELL = auto()
    SWITCH = auto()
    BLINK = auto()


@dataclass(frozen=True)
class PointingConfig:
    """How positions are selected. The dwell times are those of `DwellConfig`."""

    snaps_to_controls: bool = True
    repeats_click: bool = False  # a left click needs no selection on the toolbar
    trigger: Trigger = Trigger.DWELL
    min_blink_s: float = 0.5  # for `Trigger.BLINK`
    uses_head: bool = False  # head movement replaces the magnifier
    head_gain: float = 1.0  # at 1, 10 mm of head movement is a tenth of the screen's width
