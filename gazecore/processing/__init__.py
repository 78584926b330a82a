"""The frame pipeline, with filtering, drift correction and fixation detection."""

from gazecore.processing.drift import DriftCorrector
from gazecore.processing.filter import GazeFilter
from gazecore.processing.fixations import DISPERSION_SIGMAS, MAX_STEP_S, Fixation, FixationDetector
from gazecore.processing.live import LatestValueQueue, PipelineRunner, request_profile_size
from gazecore.processing.observing import observe_frame, observe_frames
from gazecore.processing.pipeline import Pipeline, Sample

__all__ = [
    "DISPERSION_SIGMAS",
    "MAX_STEP_S",
    "DriftCorrector",
    "Fixation",
    "FixationDetector",
    "GazeFilter",
    "LatestValueQueue",
    "Pipeline",
    "PipelineRunner",
    "Sample",
    "observe_frame",
    "observe_frames",
    "request_profile_size",
]
