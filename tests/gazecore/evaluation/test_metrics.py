import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.evaluation.metrics import (
    compute_bootstrap_interval,
    compute_coverage,
    compute_sparsification_curve,
    compute_thesis_scores,
    compute_worst_error_auroc,
    fit_constant_sigma,
)


def sample_errors(sigma):
    return np.linalg.norm(np.random.default_rng(0).normal(0, sigma, (2, len(sigma))), axis=0)


@pytest.mark.parametrize("probability", [0.5, 0.95])
def test_exact_sigma_has_nominal_coverage(probability):
    sigma = np.linspace(1, 5, 40_000)
    coverage = compute_coverage(sample_errors(sigma), sigma, probability)
    assert coverage == pytest.approx(probability, abs=0.01)


def test_exact_sigma_has_known_median_thesis_score():
    sigma = np.linspace(1, 5, 40_000)
    scores = compute_thesis_scores(sample_errors(sigma), sigma)
    assert np.median(scores) == pytest.approx(0.766, abs=0.01)


def test_thesis_score_follows_equation():
    assert compute_thesis_scores(np.sqrt([2.0, 8.0]), 1.0) == pytest.approx([1, 4 * np.exp(-3)])


def test_constant_sigma_recovers_true_sigma():
    assert fit_constant_sigma(sample_errors(np.full(40_000, 3.0))) == pytest.approx(3, rel=0.01)


@given(st.lists(st.integers(0, 4), min_size=10, max_size=10).map(np.array))
def test_auroc_equals_fraction_of_ordered_pairs(sigma):
    pair_scores = (np.sign(np.subtract.outer(sigma[8:], sigma[:8])) + 1) / 2
    assert compute_worst_error_auroc(np.arange(10.0), sigma) == pytest.approx(pair_scores.mean())


@pytest.mark.parametrize(
    ("sigma", "expected"), [([4, 1, 3, 2], [2, 8 / 3, 4]), ([1, 1, 1, 1], [4, 4, 4])]
)
def test_sparsification_curve_keeps_smallest_sigmas(sigma, expected):
    error = np.array([8.0, 2.0, 4.0, 2.0])
    curve = compute_sparsification_curve(error, np.array(sigma), np.array([0.25, 0.75, 1.0]))
    assert curve == pytest.approx(expected)


def test_duplicates_within_group_do_not_narrow_interval():
    values = np.repeat(np.random.default_rng(0).normal(size=100), 20)
    low, high = compute_bootstrap_interval(lambda rows: values[rows].mean(), np.arange(2000) // 20)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.15)
