"""Webcam gaze tracking with an error estimate for every frame. Needs neither Qt nor torch."""

from gazecore.api import open_source, watch
from gazecore.calibration import EyeSelection, Profile, ProfileMismatch, calibrate
from gazecore.errors import (
    CalibrationError,
    CameraError,
    CameraFailure,
    FormatVersionError,
    GazeError,
    ModelError,
    OutputError,
    ProfileError,
    SourceError,
)
from gazecore.estimation import Observation, Tracker
from gazecore.geometry import GazePoint, Screen
from gazecore.interaction import Dwell, DwellConfig, DwellState, DwellStatus, Target
from gazecore.processing import DriftCorrector, GazeFilter, Sample
from gazecore.sources import Frame
from gazecore.text import WordDecoder

__all__ = [
    "CalibrationError",
    "CameraError",
    "CameraFailure",
    "DriftCorrector",
    "Dwell",
    "DwellConfig",
    "DwellState",
    "DwellStatus",
    "EyeSelection",
    "FormatVersionError",
    "Frame",
    "GazeError",
    "GazeFilter",
    "GazePoint",
    "ModelError",
    "Observation",
    "OutputError",
    "Profile",
    "ProfileError",
    "ProfileMismatch",
    "Sample",
    "Screen",
    "SourceError",
    "Target",
    "Tracker",
    "WordDecoder",
    "calibrate",
    "open_source",
    "watch",
]
