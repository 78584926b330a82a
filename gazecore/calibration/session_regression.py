"""Robust Gaussian-process regression of 2D errors on samples from several sessions.

An error is the sum of three terms: a permanent function of the frame, a constant offset for each
session, and noise. Session offsets and noise are heavy-tailed, so neither a moved camera nor a
wrong label bends the permanent function. All errors are angles in radians.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gazecore.arrays import Array, Indices

SESSION_OFFSET_RAD = 0.01
_INITIAL_SESSION_OFFSET_RAD = 0.08  # wide, so that the iteration finds a large offset
_SESSION_DEGREES_OF_FREEDOM = 2.0
_ITERATION_COUNT = 5
_OUTLIER_PRIOR = 0.05
_OUTLIER_STD_RAD = 0.25
_MIN_INLIER_PROBABILITY = 1e-4
_RAYLEIGH_MEDIAN_SQUARED = 1.386


@dataclass(frozen=True)
class RegressionSolution:
    """The posterior. Arrays have one row for each sample, except `session_variances`."""

    precision: Array  # the inverse of the samples' covariance
    weights: Array  # `precision` times the errors
    noise_variances: Array
    session_variances: Array
    inlier_probabilities: Array


def solve_regression(
    kernel: Array,
    errors_rad: Array,
    noise_variances: Array,
    session_indices: Indices,
    fixation_indices: Indices,
    is_verified: Array,
) -> RegressionSolution:
    """Fit by expectation-maximisation. A sample for which `is_verified` is 1 is no outlier."""
    membership = session_indices[:, None] == np.arange(session_indices.max() + 1)
    is_same_session = session_indices[:, None] == session_indices
    session_variances = np.full(membership.shape[1], _INITIAL_SESSION_OFFSET_RAD**2)
    # Before there is a fit, a label is judged by its distance from its session's median error.
    medians_rad = np.array([np.median(errors_rad[rows], axis=0) for rows in membership.T])
    probabilities = _compute_inlier_probabilities(
        errors_rad - medians_rad[session_indices], np.ones(len(errors_rad))
    )
    for iteration in range(_ITERATION_COUNT):
        probabilities = np.maximum(probabilities, is_verified)
        effective_variances = noise_variances / probabilities**2
        covariance = kernel + is_same_session * session_variances[session_indices]
        precision = np.linalg.inv(covariance + np.diag(effective_variances))
        solution = RegressionSolution(
            precision, precision @ errors_rad, effective_variances, session_variances, probabilities
        )
        if iteration == _ITERATION_COUNT - 1:
            break
        residuals_rad, variances = hold_out_groups(solution, fixation_indices)
        probabilities = _compute_inlier_probabilities(residuals_rad, variances + noise_variances)
        session_variances = _update_session_variances(solution, membership.astype(float))
    return solution


def hold_out_groups(solution: RegressionSolution, group_indices: Indices) -> tuple[Array, Array]:
    """Return each sample's residual and noise-free variance, had its group been left out."""
    variances = 1 / solution.precision.diagonal()
    residuals_rad = solution.weights * variances[:, None]
    for rows in _find_multi_row_groups(group_indices):
        covariance = np.linalg.inv(solution.precision[np.ix_(rows, rows)])
        residuals_rad[rows] = covariance @ solution.weights[rows]
        variances[rows] = covariance.diagonal()
    return residuals_rad, np.maximum(variances - solution.noise_variances, 0.0)


def _find_multi_row_groups(group_indices: Indices) -> Iterator[Indices]:
    for group in np.flatnonzero(np.bincount(group_indices) > 1):
        yield np.flatnonzero(group_indices == group)


def _compute_inlier_probabilities(residuals_rad: Array, relative_variances: Array) -> Array:
    """Compare a Student distribution, scaled to the median residual, with uniform labels."""
    squares = (residuals_rad**2).sum(axis=1)
    scale = np.median(squares / relative_variances) / _RAYLEIGH_MEDIAN_SQUARED
    variances = np.maximum(scale * relative_variances, 1e-6)
    inlier_density = (1 - _OUTLIER_PRIOR) / variances * (1 + squares / variances / 10) ** -6
    outlier_density = _OUTLIER_PRIOR / _OUTLIER_STD_RAD**2
    return np.maximum(inlier_density / (inlier_density + outlier_density), _MIN_INLIER_PROBABILITY)


def _update_session_variances(solution: RegressionSolution, membership: Array) -> Array:
    variances = solution.session_variances
    offsets_rad = variances[:, None] * (membership.T @ solution.weights)
    explained = ((solution.precision @ membership) * membership).sum(axis=0)
    expected_squares = (offsets_rad**2).sum(axis=1) + 2 * (variances - variances**2 * explained)
    degrees = _SESSION_DEGREES_OF_FREEDOM
    return np.asarray((degrees * SESSION_OFFSET_RAD**2 + expected_squares) / (degrees + 2))
