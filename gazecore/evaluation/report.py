"""Computes the report of `gazedemo evaluate`. Field names are the keys of `report.json`."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gazecore.arrays import Array
from gazecore.errors import DatasetError
from gazecore.evaluation.metrics import (
    compute_bootstrap_interval,
    compute_coverage,
    compute_sparsification_curve,
    compute_thesis_scores,
    compute_worst_error_auroc,
    fit_constant_sigma,
)
from gazecore.evaluation.predictions import GazePredictions
from gazecore.geometry import Screen, norm

_KEPT_PERCENTAGES = (100, 80, 60, 40, 20)


@dataclass(frozen=True)
class ScreenDistance:
    """A distance on the screen in each unit. `degrees` needs the screen's physical size."""

    px: float
    percent_of_diagonal: float
    degrees: float | None


@dataclass(frozen=True)
class SigmaMetrics:
    """How well an error estimate describes the errors of all frames with a face."""

    coverage_50_percent: float
    coverage_95_percent: float
    auroc_worst_fifth: float
    thesis_score_median: float
    mean_error_px_by_percent_kept: dict[int, float]


@dataclass(frozen=True)
class EvaluationReport:
    """Accuracy and precision of the readable frames, data loss, and the quality of σ̂."""

    protocol: str
    model_hash: str
    frames: int
    no_face_percent: float
    data_loss_percent: float
    gate_open_percent: float
    accuracy_mean: ScreenDistance
    accuracy_mean_low: ScreenDistance  # the bounds of the mean's 95% interval
    accuracy_mean_high: ScreenDistance
    accuracy_median: ScreenDistance
    accuracy_after_gate: ScreenDistance | None  # None if no frame is confident
    precision_rms: ScreenDistance | None  # None if no fixation has two frames
    precision_sd: ScreenDistance | None
    sigma: SigmaMetrics
    constant_sigma: SigmaMetrics  # the baseline: the best single σ̂ for these errors

    def to_json(self) -> str:
        """Return the text of `report.json`."""
        return json.dumps(asdict(self, dict_factory=_omit_unknown_degrees), indent=2)


def create_report(
    predictions: GazePredictions, screen: Screen, protocol: str, model_hash: str
) -> EvaluationReport:
    """Summarise `predictions`, or raise `DatasetError` if no frame is readable."""
    readable = predictions.select_rows(predictions.is_readable)
    if not len(readable):
        raise DatasetError(f"none of the {len(predictions)} frames has open, readable eyes")
    degrees_per_px = float(np.degrees(1 / np.median(readable.distance_px)))

    def convert_units(distance_px: float) -> ScreenDistance:
        percent = distance_px * (100 / screen.diagonal_px)
        # Without `size_mm`, the viewing distance in pixels is mostly determined by its prior.
        degrees = distance_px * degrees_per_px if screen.size_mm else None
        return ScreenDistance(distance_px, percent, degrees)

    error_px = readable.error_px
    low_px, high_px = compute_bootstrap_interval(
        lambda rows: error_px[rows].mean(), readable.fixation_indices
    )
    accuracy_after_gate = None
    if readable.is_confident.any():
        accuracy_after_gate = convert_units(float(error_px[readable.is_confident].mean()))
    precision_rms = None
    precision_sd = None
    if precision_px := compute_precision_px(readable):
        precision_rms, precision_sd = map(convert_units, precision_px)
    detected = predictions.select_rows(predictions.has_face)
    constant_sigma_px = np.full(len(detected), fit_constant_sigma(detected.error_px))
    return EvaluationReport(
        protocol=protocol,
        model_hash=model_hash,
        frames=len(predictions),
        no_face_percent=100 * float(np.mean(~predictions.has_face)),
        data_loss_percent=100 * float(1 - predictions.is_readable.mean()),
        gate_open_percent=100 * float(predictions.is_confident.mean()),
        accuracy_mean=convert_units(float(error_px.mean())),
        accuracy_mean_low=convert_units(low_px),
        accuracy_mean_high=convert_units(high_px),
        accuracy_median=convert_units(float(np.median(error_px))),
        accuracy_after_gate=accuracy_after_gate,
        precision_rms=precision_rms,
        precision_sd=precision_sd,
        sigma=_compute_sigma_metrics(detected.error_px, detected.sigma_px),
        constant_sigma=_compute_sigma_metrics(detected.error_px, constant_sigma_px),
    )


def compute_precision_px(predictions: GazePredictions) -> tuple[float, float] | None:
    """Return the frame-to-frame RMS and the pooled standard deviation within fixations.

    Returns None if no fixation has two frames.
    """
    is_same_fixation = np.diff(predictions.fixation_indices) == 0
    steps_px = norm(np.diff(predictions.points_px, axis=0))[is_same_fixation]
    if not steps_px.size:
        return None
    fixations = np.split(predictions.points_px, np.flatnonzero(~is_same_fixation) + 1)
    sum_of_squares = sum(float(((points - points.mean(axis=0)) ** 2).sum()) for points in fixations)
    return float(np.sqrt(np.mean(steps_px**2))), (sum_of_squares / steps_px.size) ** 0.5


def _compute_sigma_metrics(error_px: Array, sigma_px: Array) -> SigmaMetrics:
    curve_px = compute_sparsification_curve(error_px, sigma_px, np.divide(_KEPT_PERCENTAGES, 100))
    return SigmaMetrics(
        coverage_50_percent=100 * compute_coverage(error_px, sigma_px, 0.5),
        coverage_95_percent=100 * compute_coverage(error_px, sigma_px, 0.95),
        auroc_worst_fifth=compute_worst_error_auroc(error_px, sigma_px),
        thesis_score_median=float(np.median(compute_thesis_scores(error_px, sigma_px))),
        mean_error_px_by_percent_kept=dict(zip(_KEPT_PERCENTAGES, curve_px.tolist(), strict=True)),
    )


def _omit_unknown_degrees(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in items if key != "degrees" or value is not None}
