"""Formats results as Markdown tables, with bootstrap intervals."""

from collections.abc import Iterable, Sequence

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.evaluation import Statistic, compute_bootstrap_interval


def format_estimate(
    statistic: Statistic, groups: Indices, strata: Indices | None = None, digits: int = 1
) -> str:
    """Return `statistic` of all rows, and its 95% bootstrap interval over `groups`."""
    estimate = statistic(np.arange(len(groups)))
    low, high = compute_bootstrap_interval(statistic, groups, strata)
    return f"{estimate:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def format_mean(values: Array, groups: Indices) -> str:
    """Return the mean of `values`, and its 95% bootstrap interval over `groups`."""
    return format_estimate(lambda rows: values[rows].mean(), groups)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, followed by an empty line."""
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|")
    print()
