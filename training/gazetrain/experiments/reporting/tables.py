"""The thesis's tables for a set of methods (sections 3.7.4 and 3.7.5)."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import wilcoxon

from gazecore.arrays import Array
from gazecore.evaluation import compute_coverage, compute_thesis_scores, compute_worst_error_auroc
from gazecore.geometry import DEFAULT_THRESHOLD
from gazetrain.data.schema import DatasetType
from gazetrain.experiments.reporting.html_report import Cell, HtmlReport
from gazetrain.experiments.reporting.published import THESIS_RESULTS
from gazetrain.experiments.reporting.results import MethodResults

_WILCOXON_SAMPLE_COUNT = 1000


def add_method_tables(
    report: HtmlReport, methods: Mapping[str, MethodResults], dataset_type: DatasetType | None
) -> None:
    """Add every table. The first of `methods` is the reference in the significance tests."""
    report.add_table(
        "Data dependency",
        "The mean and the standard deviation over the splits. The score is equation 3.14.",
        {name: _build_dependency_row(results) for name, results in methods.items()},
    )
    report.add_table(
        "Performance",
        "On all the splits' test people together. Unreliable is a true σ over 0.07. Coverage is "
        "the fraction of errors inside the circle. AUROC is for finding the worst fifth of the "
        "errors, and its mean over the splits, so a constant σ̂ has 0.5.",
        {name: _build_performance_row(results) for name, results in methods.items()},
    )
    (reference_name, reference), *others = methods.items()
    report.add_table(
        "Wilcoxon tests",
        f"Each method against “{reference_name}”, on up to {_WILCOXON_SAMPLE_COUNT} paired "
        "samples. The samples of one person are correlated, so these p-values are too small.",
        {
            name: _build_wilcoxon_row(reference, results)
            for name, results in others
            if results.estimates_sigma
        },
    )
    report.add_table(
        "Time and memory",
        "Of what the method adds to one prediction network, for a frame of two eyes, in torch.",
        {name: results.costs for name, results in methods.items() if results.costs},
    )
    if dataset_type is DatasetType.MPIIGAZE:
        rows = {
            name: _build_comparison_row(methods[name], published)
            for name, published in THESIS_RESULTS.items()
            if name in methods
        }
        report.add_table("Beside the thesis", "Its results on MPIIGaze, and ours.", rows)


def format_mean_and_std(values: Sequence[float], decimals: int) -> str:
    """Return "mean ± standard deviation", only the mean for one value, or "" for none."""
    if not values:
        return ""
    text = f"{np.mean(values):.{decimals}f}"
    if len(values) > 1:
        text += f" ± {np.std(values, ddof=1):.{decimals}f}"
    return text


def _compute_median_scores(results: MethodResults) -> list[float]:
    """Return each split's median thesis score."""
    if not results.estimates_sigma:
        return []
    scores = map(compute_thesis_scores, results.split_errors, results.split_sigmas, strict=True)
    return [float(np.median(split_scores)) for split_scores in scores]


def _compute_class_accuracies(results: MethodResults) -> dict[str, Cell]:
    is_unreliable = results.true_sigma > DEFAULT_THRESHOLD
    is_correct = is_unreliable == (results.sigma > DEFAULT_THRESHOLD)
    subsets = {
        "all": is_correct,
        "unreliable": is_correct[is_unreliable],
        "adequate": is_correct[~is_unreliable],
    }
    return {
        f"accuracy: {name}": subset.mean() if subset.size else ""
        for name, subset in subsets.items()
    }


def _build_dependency_row(results: MethodResults) -> dict[str, Cell]:
    return {
        "median score": format_mean_and_std(_compute_median_scores(results), 2),
        "best epoch": format_mean_and_std(results.best_epochs, 1),
    }


def _build_performance_row(results: MethodResults) -> dict[str, Cell]:
    row: dict[str, Cell] = {}
    if results.estimates_sigma:
        row["median score"] = float(np.median(results.scores))
        for probability in (0.5, 0.95):
            coverage = compute_coverage(results.error, results.sigma, probability)
            row[f"coverage {probability:.0%}"] = coverage
    aurocs = map(compute_worst_error_auroc, results.split_errors, results.split_sigmas, strict=True)
    row["AUROC"] = float(np.mean(list(aurocs)))
    return row | _compute_class_accuracies(results)


def _build_wilcoxon_row(reference: MethodResults, results: MethodResults) -> dict[str, Cell]:
    indices = np.random.default_rng(0).permutation(len(reference.error))[:_WILCOXON_SAMPLE_COUNT]
    differences = {"σ̂": results.sigma - reference.sigma, "score": results.scores - reference.scores}
    row: dict[str, Cell] = {}
    for name, values in differences.items():
        z_statistic, p_value = _run_wilcoxon_test(values[indices])
        row[f"{name}: z"] = z_statistic
        row[f"{name}: p"] = "< 0.01" if p_value < 0.01 else f"{p_value:.2f}"
    return row


def _run_wilcoxon_test(differences: Array) -> tuple[float, float]:
    """Return the z statistic and the p-value."""
    if not differences.any():
        return 0.0, 1.0
    result = wilcoxon(differences, method="approx")
    return float(result.zstatistic), float(result.pvalue)


def _build_comparison_row(results: MethodResults, published: Sequence[float]) -> dict[str, Cell]:
    measured = {
        "median score": float(np.mean(_compute_median_scores(results))),
        **_compute_class_accuracies(results),
    }
    row: dict[str, Cell] = {}
    for (name, value), published_value in zip(measured.items(), published, strict=True):
        row[name] = value
        row[f"{name} (thesis)"] = f"{published_value:.2f}"
    return row
