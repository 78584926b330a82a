"""Metrics of an error estimate. `error` is a distance and `sigma` is per axis, in the same unit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.geometry import compute_radius_factor

type Statistic = Callable[[Indices], float | np.floating[Any]]  # a function of row indices

_WORST_FRACTION = 0.2
_RESAMPLE_COUNT = 1000


def compute_coverage(error: Array, sigma: Array | float, probability: float) -> float:
    """Return the fraction of errors inside the circle of nominal coverage `probability`."""
    return float(np.mean(error <= compute_radius_factor(probability) * sigma))


def fit_constant_sigma(error: Array) -> float:
    """Return the maximum-likelihood σ̂ that is the same for every error."""
    return float(np.sqrt(np.mean(error**2) / 2))


def compute_thesis_scores(error: Array, sigma: Array | float) -> Array:
    """Return equation 3.14: 1 where `sigma` is `error` / √2, and towards 0 on either side."""
    ratio = error**2 / (2 * sigma**2)
    return np.asarray(ratio * np.exp(1 - ratio))


def compute_worst_error_auroc(error: Array, sigma: Array) -> float:
    """Return the AUROC of `sigma` as a detector of the largest 20% of errors."""
    is_worst = error > np.quantile(error, 1 - _WORST_FRACTION)
    if not is_worst.any():
        return 0.5
    other_sigmas = np.sort(sigma[~is_worst])
    smaller_counts = other_sigmas.searchsorted(sigma[is_worst])
    smaller_or_equal_counts = other_sigmas.searchsorted(sigma[is_worst], "right")
    return float(np.mean(smaller_counts + smaller_or_equal_counts) / 2 / len(other_sigmas))


def compute_sparsification_curve(error: Array, sigma: Array, kept_fractions: Array) -> Array:
    """Return the mean error of the frames with the smallest σ̂, for each of `kept_fractions`."""
    _, sigma_ranks, tie_counts = np.unique(sigma, return_inverse=True, return_counts=True)
    # Interpolation keeps tied frames in proportion, so a constant σ̂ gives a flat curve.
    cumulative_counts = np.append(0, np.cumsum(tie_counts))
    cumulative_errors = np.append(0, np.cumsum(np.bincount(sigma_ranks, error)))
    kept_counts = np.maximum(kept_fractions * len(error), 1)
    return np.asarray(np.interp(kept_counts, cumulative_counts, cumulative_errors) / kept_counts)


def compute_bootstrap_interval(
    statistic: Statistic, groups: Indices, strata: Indices | None = None
) -> tuple[float, float]:
    """Return the 95% interval of `statistic` from a seeded cluster bootstrap.

    Rows with the same value in `groups` are correlated, and are resampled together. Each value in
    `strata` keeps its number of groups.
    """
    rng = np.random.default_rng(0)
    order = np.argsort(groups, kind="stable")
    rows_by_group = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    group_strata = np.array([0 if strata is None else strata[rows[0]] for rows in rows_by_group])
    pools = [np.flatnonzero(group_strata == stratum) for stratum in np.unique(group_strata)]

    def resample_rows() -> Indices:
        sampled_groups = np.concatenate([rng.choice(pool, len(pool)) for pool in pools])
        return np.concatenate([rows_by_group[group] for group in sampled_groups])

    estimates = [float(statistic(resample_rows())) for _ in range(_RESAMPLE_COUNT)]
    low, high = np.quantile(estimates, (0.025, 0.975))
    return float(low), float(high)
