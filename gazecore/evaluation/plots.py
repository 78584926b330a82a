"""Plots the errors on the screen, and how well σ̂ predicts them. Imports Matplotlib."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazecore.arrays import Array
from gazecore.evaluation.metrics import (
    compute_coverage,
    compute_sparsification_curve,
    fit_constant_sigma,
)
from gazecore.evaluation.predictions import GazePredictions
from gazecore.geometry import Screen, compute_radius_factor
from gazecore.storage import atomic_write

_MODEL_COLOUR = "#0072b2"
_BASELINE_COLOUR = "#e69f00"
_REFERENCE_COLOUR = "#777777"
_MAX_SCATTER_POINTS = 1500


def save_plots(predictions: GazePredictions, screen: Screen, path: Path) -> None:
    """Write four plots of `predictions` to `path` as one PNG image."""
    detected = predictions.select_rows(predictions.has_face)
    subsample = detected.select_rows(np.s_[:: 1 + len(detected) // _MAX_SCATTER_POINTS])
    figure = Figure((11, 8), layout="constrained")
    screen_axes, scatter_axes, coverage_axes, sparsification_axes = figure.subplots(2, 2).flat
    _plot_error_vectors(screen_axes, subsample.select_rows(subsample.is_readable), screen)
    _plot_error_against_sigma(scatter_axes, subsample.error_px, subsample.sigma_px)
    _plot_coverage(coverage_axes, detected.error_px, detected.sigma_px)
    _plot_sparsification(sparsification_axes, detected.error_px, detected.sigma_px)
    for axes in (scatter_axes, coverage_axes, sparsification_axes):
        axes.legend(frameon=False)
        axes.grid(alpha=0.25)
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=110)


def _plot_error_vectors(axes: Axes, predictions: GazePredictions, screen: Screen) -> None:
    width_px, height_px = screen.size_px
    axes.add_patch(Rectangle((0, 0), width_px, height_px, fill=False, color=_REFERENCE_COLOUR))
    segments = list(np.stack([predictions.targets_px, predictions.points_px], axis=1))
    axes.add_collection(LineCollection(segments, color=_MODEL_COLOUR, alpha=0.25, linewidth=0.7))
    axes.plot(*predictions.points_px.T, ".", color=_MODEL_COLOUR, markersize=4)
    axes.scatter(*np.unique(predictions.targets_px, axis=0).T, marker="+", color="black")
    axes.set(title="Gaze points and their targets (px)", aspect="equal")
    axes.set(xlim=(-0.15 * width_px, 1.15 * width_px), ylim=(1.2 * height_px, -0.2 * height_px))


def _plot_error_against_sigma(axes: Axes, error_px: Array, sigma_px: Array) -> None:
    axes.scatter(sigma_px, error_px, s=9, color=_MODEL_COLOUR, alpha=0.5, linewidth=0)
    sigma_range_px = np.array([sigma_px.min(), sigma_px.max()])
    for probability, line_style in ((0.95, "--"), (0.5, ":")):
        radius_px = compute_radius_factor(probability) * sigma_range_px
        label = f"{probability:.0%} circle"
        axes.plot(sigma_range_px, radius_px, line_style, color=_REFERENCE_COLOUR, label=label)
    axes.set(title="Error against σ̂", xlabel="σ̂ (px)", ylabel="error (px)")
    axes.set(xscale="log", yscale="log")


def _plot_coverage(axes: Axes, error_px: Array, sigma_px: Array) -> None:
    probabilities = np.linspace(0, 0.99, 100)
    axes.plot((0, 100), (0, 100), "--", color=_REFERENCE_COLOUR, label="ideal")
    for label, colour, estimate_px in (
        ("σ̂", _MODEL_COLOUR, sigma_px),
        ("constant σ̂", _BASELINE_COLOUR, fit_constant_sigma(error_px)),
    ):
        coverage = [compute_coverage(error_px, estimate_px, nominal) for nominal in probabilities]
        axes.plot(100 * probabilities, 100 * np.array(coverage), color=colour, label=label)
    axes.set(title="Coverage", xlabel="nominal coverage (%)", ylabel="observed coverage (%)")


def _plot_sparsification(axes: Axes, error_px: Array, sigma_px: Array) -> None:
    kept_fractions = np.linspace(0.05, 1, 96)
    for label, colour, line_style, ranking in (
        ("σ̂", _MODEL_COLOUR, "-", sigma_px),
        ("constant σ̂", _BASELINE_COLOUR, "-", np.ones_like(sigma_px)),
        ("ideal", _REFERENCE_COLOUR, "--", error_px),
    ):
        curve_px = compute_sparsification_curve(error_px, ranking, kept_fractions)
        axes.plot(100 * kept_fractions, curve_px, line_style, color=colour, label=label)
    axes.set(title="Error of the frames kept", xlabel="frames kept (%)", ylabel="mean error (px)")
    axes.set_ylim(bottom=0)
