"""Interaction techniques that turn gaze points and frame times into selections. No drawing."""

from gazecore.interaction.dwell import Dwell, DwellConfig, DwellState, DwellStatus
from gazecore.interaction.foveation import (
    FOVEATION_COVERAGE,
    RING_PIXEL_PITCHES,
    FoveationStatistics,
    compute_ring_radii_px,
)
from gazecore.interaction.gesture import ClosurePhase, EyeClosureGesture
from gazecore.interaction.pointing_task import TARGET_COUNT, PointingTask
from gazecore.interaction.target import DELIBERATE_DWELL_MULTIPLIER, Target, create_grid
from gazecore.interaction.zoom import SelectionState, ZoomingDwell
from gazecore.interaction.zoom_layout import CANCEL_TARGET_NAME

__all__ = [
    "CANCEL_TARGET_NAME",
    "DELIBERATE_DWELL_MULTIPLIER",
    "FOVEATION_COVERAGE",
    "RING_PIXEL_PITCHES",
    "TARGET_COUNT",
    "ClosurePhase",
    "Dwell",
    "DwellConfig",
    "DwellState",
    "DwellStatus",
    "EyeClosureGesture",
    "FoveationStatistics",
    "PointingTask",
    "SelectionState",
    "Target",
    "ZoomingDwell",
    "compute_ring_radii_px",
    "create_grid",
]
