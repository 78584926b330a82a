"""Finds probable label errors: a large error in a frame with a small σ̂ (thesis 5.2.2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from gazecore.arrays import Image, Indices
from gazecore.errors import CalibrationError
from gazecore.estimation import Observation, Tracker
from gazecore.evaluation.predictions import GazePredictions, cross_validate_targets
from gazecore.geometry import DEFAULT_THRESHOLD, compute_radius_factor
from gazecore.recording import Recording, label_recording

# The name and the two details of an attention check in a recording's events.csv.
ATTENTION_EVENT = "attention check"
PASSED = "passed"
FAILED = "failed"

_OUTLIER_SIGMA_FACTOR = compute_radius_factor(0.999)
_MAX_FAILED_CHECK_FRACTION = 0.25
_MAX_OUTLIER_FRACTION = 0.15


class InattentionSign(Enum):
    """Evidence that the participant did not fixate the targets."""

    FAILED_CHECKS = auto()
    CALIBRATION_FAILED = auto()
    MANY_OUTLIERS = auto()


@dataclass(frozen=True)
class LabelOutlier:
    """Consecutive outlier frames, with their median error and σ̂ and the middle frame's crops."""

    frame_indices: list[int]
    t_s: float
    error_px: float
    sigma_px: float
    crops: Image


@dataclass(frozen=True)
class LabelReview:
    """The label outliers and attention checks of one recording."""

    labelled_frame_count: int
    check_count: int
    failed_check_count: int
    outliers: list[LabelOutlier]  # in descending order of error over σ̂
    calibration_error: CalibrationError | None = None  # why outliers could not be searched for

    @property
    def outlier_frame_count(self) -> int:
        """The number of frames in all outliers."""
        return sum(len(outlier.frame_indices) for outlier in self.outliers)

    @property
    def outlier_fraction(self) -> float:
        """The fraction of the labelled frames that are outliers."""
        return self.outlier_frame_count / self.labelled_frame_count

    @property
    def inattention_signs(self) -> list[InattentionSign]:
        """The signs that this recording shows."""
        signs = []
        if self.failed_check_count > _MAX_FAILED_CHECK_FRACTION * self.check_count:
            signs.append(InattentionSign.FAILED_CHECKS)
        if self.calibration_error:
            signs.append(InattentionSign.CALIBRATION_FAILED)
        if self.outlier_fraction > _MAX_OUTLIER_FRACTION:
            signs.append(InattentionSign.MANY_OUTLIERS)
        return signs


def review_labels(
    recording: Recording, tracker: Tracker, progress: Callable[[float], None]
) -> LabelReview:
    """Cross-validate `recording` by target. `progress` receives the fraction of frames read."""
    dataset = label_recording(recording, with_excluded=True)
    observations = dataset.observe_frames(tracker, progress)
    check_results = [
        event.detail for event in recording.read_events() if event.name == ATTENTION_EVENT
    ]
    counts = (len(observations), len(check_results), check_results.count(FAILED))
    try:
        predictions = cross_validate_targets(observations, dataset.targets_px, dataset.screen)
    except CalibrationError as error:
        return LabelReview(*counts, outliers=[], calibration_error=error)
    outliers = _find_outliers(recording, dataset.frame_indices, observations, predictions)
    outliers.sort(key=lambda outlier: -outlier.error_px / outlier.sigma_px)
    return LabelReview(*counts, outliers=outliers)


def _find_outliers(
    recording: Recording,
    frame_indices: Indices,
    observations: Sequence[Observation | None],
    predictions: GazePredictions,
) -> list[LabelOutlier]:
    error_px = predictions.error_px
    crops_by_row = {
        row: observation.views.crops
        for row, observation in enumerate(observations)
        if observation
        and observation.network_output.min_sigma < DEFAULT_THRESHOLD
        and error_px[row] > _OUTLIER_SIGMA_FACTOR * predictions.sigma_px[row]
    }
    if not crops_by_row:
        return []
    outlier_rows = np.array(list(crops_by_row))
    run_starts = np.flatnonzero(np.diff(frame_indices[outlier_rows]) != 1) + 1
    outliers = []
    for rows in np.split(outlier_rows, run_starts):
        recording_row = recording.frame_indices.searchsorted(frame_indices[rows[0]])
        outliers.append(
            LabelOutlier(
                frame_indices=frame_indices[rows].tolist(),
                t_s=float(recording.times_s[recording_row]),
                error_px=float(np.median(error_px[rows])),
                sigma_px=float(np.median(predictions.sigma_px[rows])),
                crops=crops_by_row[int(rows[len(rows) // 2])],
            )
        )
    return outliers
