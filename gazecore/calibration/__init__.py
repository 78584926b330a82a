"""Fits a person and a screen to frames in which the person looked at known targets."""

from gazecore.calibration.collector import SampleCollector, TrialSamples
from gazecore.calibration.fitting import (
    CalibrationData,
    CalibrationResult,
    calibrate,
    fit_calibration,
)
from gazecore.calibration.mirroring import MIRRORED_SCORE
from gazecore.calibration.priors import DEFAULT_PRIORS
from gazecore.calibration.profile import Profile
from gazecore.calibration.profile_file import PROFILE_FORMAT
from gazecore.calibration.protocol import (
    CONFIRMATION_STIMULI,
    DEFAULT_CALIBRATION,
    EXERCISE_STIMULI,
    RECENTRING_STIMULI,
    VALIDATION_STIMULI,
    ArrowDirection,
    CalibrationMethod,
    NormalisedPoint,
    Prompt,
    RecordingProtocol,
    Stimulus,
    StimulusType,
    create_calibration_stimuli,
    create_fixation_stimuli,
    create_recording_stimuli,
    create_target_grid,
)
from gazecore.calibration.selection import (
    MAX_PROFILE_FRAMES,
    is_readable,
    number_fixations,
    preselect_rows,
    select_fixation_rows,
    split_target_folds,
)
from gazecore.calibration.sessions import ErrorMeasurement
from gazecore.calibration.setup import EyeSelection, ProfileMismatch, Setup
from gazecore.calibration.store import (
    back_up_learnt_profile,
    delete_saved_profile,
    find_profile,
    find_saved_profile,
    list_profile_backups,
    load_profile,
    read_saved_profiles,
    save_profile,
    update_saved_profile,
)
from gazecore.calibration.validation import (
    MAX_FAIR_ERROR_DEG,
    CalibrationGrade,
    TargetResult,
    ValidationResult,
    concatenate_trials,
    convert_to_pixels,
    validate_calibration,
)
from gazecore.calibration.workflow import CalibrationWorkflow, WorkflowState

__all__ = [
    "CONFIRMATION_STIMULI",
    "DEFAULT_CALIBRATION",
    "DEFAULT_PRIORS",
    "EXERCISE_STIMULI",
    "MAX_FAIR_ERROR_DEG",
    "MAX_PROFILE_FRAMES",
    "MIRRORED_SCORE",
    "PROFILE_FORMAT",
    "RECENTRING_STIMULI",
    "VALIDATION_STIMULI",
    "ArrowDirection",
    "CalibrationData",
    "CalibrationGrade",
    "CalibrationMethod",
    "CalibrationResult",
    "CalibrationWorkflow",
    "ErrorMeasurement",
    "EyeSelection",
    "NormalisedPoint",
    "Profile",
    "ProfileMismatch",
    "Prompt",
    "RecordingProtocol",
    "SampleCollector",
    "Setup",
    "Stimulus",
    "StimulusType",
    "TargetResult",
    "TrialSamples",
    "ValidationResult",
    "WorkflowState",
    "back_up_learnt_profile",
    "calibrate",
    "concatenate_trials",
    "convert_to_pixels",
    "create_calibration_stimuli",
    "create_fixation_stimuli",
    "create_recording_stimuli",
    "create_target_grid",
    "delete_saved_profile",
    "find_profile",
    "find_saved_profile",
    "fit_calibration",
    "is_readable",
    "list_profile_backups",
    "load_profile",
    "number_fixations",
    "preselect_rows",
    "read_saved_profiles",
    "save_profile",
    "select_fixation_rows",
    "split_target_folds",
    "update_saved_profile",
    "validate_calibration",
]
