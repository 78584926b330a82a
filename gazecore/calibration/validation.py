"""Fits a profile to collected trials, and measures its error on targets outside the fit."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from enum import StrEnum, auto
from statistics import fmean, median

import numpy as np

from gazecore.arrays import Array
from gazecore.calibration.collector import TrialSamples
from gazecore.calibration.fitting import CalibrationData, fit_calibration
from gazecore.calibration.profile import Profile
from gazecore.calibration.protocol import NormalisedPoint, StimulusType
from gazecore.calibration.setup import EyeSelection
from gazecore.estimation import Observation
from gazecore.geometry import GazePoint, Screen

_MAX_GOOD_ERROR_DEG = 2.5
MAX_FAIR_ERROR_DEG = 4.5
# A target was not fixated if its error exceeds both of these.
_MIN_OUTLIER_ERROR_DEG = 4.0
_MIN_OUTLIER_RATIO = 3.0  # to the median error


class CalibrationGrade(StrEnum):
    """A rating of the mean validation error."""

    GOOD = auto()
    FAIR = auto()
    POOR = auto()


@dataclass(frozen=True)
class TargetResult:
    """One fixation target, and its median gaze point from a fit that excluded it."""

    trial_index: int
    target_px: tuple[float, float]
    point: GazePoint | None  # None if the trial has no usable frame
    is_validation: bool

    @property
    def error_deg(self) -> float:
        """The angular error, or infinity without a point."""
        if self.point is None:
            return math.inf
        error_px = math.dist((self.point.x, self.point.y), self.target_px)
        return math.degrees(math.atan(error_px / self.point.distance_px))


@dataclass(frozen=True)
class ValidationResult:
    """A fitted profile, with the result at every fixation target."""

    profile: Profile
    targets: list[TargetResult]

    @property
    def error_deg(self) -> float:
        """The mean over the validation targets, or infinity unless most of them have a point."""
        errors_deg = [target.error_deg for target in self.targets if target.is_validation]
        finite_errors_deg = [*filter(math.isfinite, errors_deg)]
        if 2 * len(finite_errors_deg) <= len(errors_deg):
            return math.inf
        return fmean(finite_errors_deg)

    @property
    def grade(self) -> CalibrationGrade:
        """The rating of `error_deg`."""
        if self.error_deg <= _MAX_GOOD_ERROR_DEG:
            return CalibrationGrade.GOOD
        if self.error_deg <= MAX_FAIR_ERROR_DEG:
            return CalibrationGrade.FAIR
        return CalibrationGrade.POOR

    def find_outliers(self) -> list[int]:
        """Return the indices of the calibration trials that were unreadable or not fixated."""
        median_error_deg = median(target.error_deg for target in self.targets)
        limit_deg = max(_MIN_OUTLIER_RATIO * median_error_deg, _MIN_OUTLIER_ERROR_DEG)
        return [
            target.trial_index
            for target in self.targets
            if not target.is_validation and target.error_deg >= limit_deg
        ]


def convert_to_pixels(position: NormalisedPoint, screen: Screen) -> tuple[float, float]:
    """Return `position`, in fractions of `screen`, as pixels."""
    return position[0] * screen.width_px, position[1] * screen.height_px


def concatenate_trials(
    trials: Sequence[TrialSamples], screen: Screen
) -> tuple[list[Observation], Array]:
    """Return the observations of all `trials`, and their targets in pixels, shape (frame, 2)."""
    observations = [observation for trial in trials for observation in trial.observations]
    positions = [position for trial in trials for position in trial.positions]
    return observations, np.reshape(positions, (-1, 2)) * screen.size_px


def validate_calibration(
    trials: Sequence[TrialSamples],
    validation_count: int,
    screen: Screen,
    eyes: EyeSelection = EyeSelection.BOTH,
) -> ValidationResult:
    """Fit a profile to all but the last `validation_count` of `trials`, and test it on those."""
    fitted_count = len(trials) - validation_count
    observations, targets_px = concatenate_trials(trials[:fitted_count], screen)
    data = CalibrationData([*observations], [(x, y) for x, y in targets_px.tolist()])
    result = fit_calibration(data, screen, eyes)
    targets = []
    for index, trial in enumerate(trials):
        if trial.stimulus.stimulus_type is not StimulusType.FIXATION:
            continue
        target_px = convert_to_pixels(trial.stimulus.position, screen)
        is_validation = index >= fitted_count
        if trial.observations and not is_validation and target_px in result.held_out_points:
            point = result.held_out_points.get(target_px)
        else:
            point = _compute_median_point(result.profile, trial.observations)
        targets.append(TargetResult(index, target_px, point, is_validation))
    return ValidationResult(result.profile, targets)


def _compute_median_point(profile: Profile, observations: list[Observation]) -> GazePoint | None:
    if not observations:
        return None
    points = [astuple(profile.locate(observation)) for observation in observations]
    return GazePoint(*np.median(points, axis=0).tolist())
