"""Estimates gaze rays and their σ̂ from frames."""

from gazecore.estimation.background import Background
from gazecore.estimation.camera_change import (
    NO_CAMERA_CHANGE,
    CameraChange,
    align_observations,
    measure_camera_change,
)
from gazecore.estimation.image_quality import QualityIssue, detect_quality_issues
from gazecore.estimation.model import (
    EMBEDDING_SIZE,
    HEAD_INPUT_SIZE,
    PREDICTION_SIZE,
    Model,
    NetworkOutput,
    PopulationStatistics,
    PredictionHead,
    compute_crop_checksum,
    load_weights,
)
from gazecore.estimation.normalisation import (
    CROP_HEIGHT_PX,
    CROP_WIDTH_PX,
    GEOMETRY_SHAPES,
    GREY_FROM_BGR,
    INTEROCULAR_MM,
    MIRROR,
    MM_PER_CROP_PX,
    EyeCameras,
    NormalisedEyes,
    build_camera_matrix,
    normalise_eyes,
)
from gazecore.estimation.observation import Observation, Ray, create_observation, fuse_sigmas
from gazecore.estimation.stage_timer import Stage, StageTimer
from gazecore.estimation.tracker import Tracker

__all__ = [
    "CROP_HEIGHT_PX",
    "CROP_WIDTH_PX",
    "EMBEDDING_SIZE",
    "GEOMETRY_SHAPES",
    "GREY_FROM_BGR",
    "HEAD_INPUT_SIZE",
    "INTEROCULAR_MM",
    "MIRROR",
    "MM_PER_CROP_PX",
    "NO_CAMERA_CHANGE",
    "PREDICTION_SIZE",
    "Background",
    "CameraChange",
    "EyeCameras",
    "Model",
    "NetworkOutput",
    "NormalisedEyes",
    "Observation",
    "PopulationStatistics",
    "PredictionHead",
    "QualityIssue",
    "Ray",
    "Stage",
    "StageTimer",
    "Tracker",
    "align_observations",
    "build_camera_matrix",
    "compute_crop_checksum",
    "create_observation",
    "detect_quality_issues",
    "fuse_sigmas",
    "load_weights",
    "measure_camera_change",
    "normalise_eyes",
]
