"""The figures of both papers."""

import math
from collections.abc import Mapping
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from torch import Tensor

from gazecore.arrays import Array, Image
from gazecore.geometry import DEFAULT_THRESHOLD
from gazetrain.experiments.reporting.html_report import HtmlReport
from gazetrain.experiments.reporting.results import CONSTANT_METHOD, MethodResults

_HALF_SCORE_RATIOS = (0.611, 2.076)  # the values of σ̂ / σ that score 0.5 (equation 3.27)
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00")
_HISTOGRAM_BIN_COUNT = 30
_GALLERY_COLUMN_COUNT = 8
_PANEL_COLUMN_COUNT = 4


def add_method_figures(
    report: HtmlReport, methods: Mapping[str, MethodResults], crops: Tensor
) -> None:
    """Add the thesis's figures. `crops` (frame, eye, height, width) are those of all splits."""
    plotted_methods = {
        name: results
        for name, results in methods.items()
        if results.estimates_sigma and name != CONSTANT_METHOD
    }
    reference = next(iter(plotted_methods.values()))
    max_sigma = 1.3 * float(np.quantile(reference.true_sigma, 0.98))
    report.add_figure(
        "Distributions",
        "As figures 4.2 and 4.3.",
        _plot_histograms(plotted_methods, reference.true_sigma, max_sigma),
    )
    report.add_figure(
        "True σ against σ̂",
        "As figures 4.4 and 4.5. The solid line scores 1, the dashed ones 0.5, and the dotted "
        "lines are the threshold.",
        _plot_joint_histograms(plotted_methods, max_sigma),
    )
    report.add_figure(
        "Samples",
        "As figures 4.10 to 4.15, for the first method.",
        _plot_gallery(reference, crops.flatten(0, 1).cpu().numpy()),
    )


def plot_heatmaps(crops: Image, true_heatmaps: Array, predicted_heatmaps: Array) -> Figure:
    """Return a column for each of `crops`, with its two heat maps."""
    figure = Figure((12, 4.4), layout="constrained")
    rows = {"eye": crops, "true gaze": true_heatmaps, "predicted": predicted_heatmaps}
    for row_axes, (name, images) in zip(figure.subplots(3, len(crops)), rows.items(), strict=True):
        for axes, image in zip(row_axes, images, strict=True):
            axes.imshow(image, cmap="gray" if name == "eye" else "viridis")
            axes.set(xticks=[], yticks=[])
        row_axes[0].set_ylabel(name)
    return figure


def plot_training_curves(history: Mapping[str, list[tuple[int, float]]]) -> Figure:
    """Return a panel for each metric's (step, value) points."""
    figure = Figure((12, 2.8), layout="constrained")
    for number, (name, points) in enumerate(history.items(), start=1):
        axes = figure.add_subplot(1, len(history), number)
        steps, values = zip(*points, strict=True)
        axes.plot(steps, values, color=_COLOURS[0], marker="." if len(points) < 5 else "")
        axes.set(title=name, xlabel="step")
    return figure


def _plot_histograms(
    methods: Mapping[str, MethodResults], true_sigma: Array, max_sigma: float
) -> Figure:
    figure = Figure((12, 4.2), layout="constrained")
    sigma_axes, score_axes = figure.subplots(1, 2)
    sigma_axes.hist(
        true_sigma, _HISTOGRAM_BIN_COUNT, range=(0, max_sigma), color="#dddddd", label="true σ"
    )
    styles = cycle(product(("-", "--"), _COLOURS))
    for (name, results), (line_style, colour) in zip(methods.items(), styles, strict=False):
        panels = ((sigma_axes, results.sigma, max_sigma), (score_axes, results.scores, 1))
        for axes, values, limit in panels:
            counts, edges = np.histogram(values, _HISTOGRAM_BIN_COUNT, (0, limit))
            axes.plot((edges[1:] + edges[:-1]) / 2, counts, line_style, color=colour, label=name)
    sigma_axes.set(xlabel="σ̂", ylabel="samples")
    score_axes.set(xlabel="score")
    sigma_axes.legend(fontsize=8)
    return figure


def _plot_joint_histograms(methods: Mapping[str, MethodResults], max_sigma: float) -> Figure:
    row_count = math.ceil(len(methods) / _PANEL_COLUMN_COUNT)
    figure = Figure((12, 3.1 * row_count), layout="constrained")
    limits = (0, max_sigma)
    for number, (name, results) in enumerate(methods.items(), start=1):
        axes = figure.add_subplot(row_count, _PANEL_COLUMN_COUNT, number)
        true_sigma, sigma = np.minimum([results.true_sigma, results.sigma], max_sigma)
        axes.hist2d(true_sigma, sigma, 40, range=[limits, limits], norm=LogNorm())
        axes.plot(limits, limits, "k-", linewidth=0.8)
        for ratio in _HALF_SCORE_RATIOS:
            axes.plot(limits, (0, ratio * max_sigma), "k--", linewidth=0.8)
        for draw_line in (axes.axhline, axes.axvline):
            draw_line(DEFAULT_THRESHOLD, color="k", linestyle=":", linewidth=0.8)
        axes.set(title=name, xlabel="true σ", ylabel="σ̂", xlim=limits, ylim=limits)
    return figure


def _plot_gallery(results: MethodResults, crops: Image) -> Figure:
    true_sigma = results.true_sigma
    sigma = results.sigma
    sigma_if_accurate = np.where(true_sigma < DEFAULT_THRESHOLD / 2, sigma, 0)
    rankings = {
        "largest true σ": true_sigma,
        "largest σ̂": sigma,
        "largest σ̂ where the true σ is under half the threshold": sigma_if_accurate,
    }
    figure = Figure((12, 4.8), layout="constrained")
    subfigures: Any = figure.subfigures(len(rankings), 1)
    for subfigure, (title, values) in zip(subfigures, rankings.items(), strict=True):
        subfigure.suptitle(title)
        row_axes = subfigure.subplots(1, _GALLERY_COLUMN_COUNT)
        for axes, index in zip(row_axes, np.argsort(-values), strict=False):
            axes.axis("off")
            if values[index]:
                axes.imshow(crops[index], cmap="gray", vmin=0, vmax=255)
                axes.set_title(f"σ {true_sigma[index]:.3f}   σ̂ {sigma[index]:.3f}", fontsize=9)
    return figure
