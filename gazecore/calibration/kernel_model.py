"""A kernel model of the error that geometry leaves, learnt from the samples of many sessions."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Indices
from gazecore.calibration.selection import number_fixations
from gazecore.calibration.session_regression import (
    SESSION_OFFSET_RAD,
    hold_out_groups,
    solve_regression,
)
from gazecore.geometry import compute_radius_factor, norm

_DESCRIPTOR_RANK = 128
_APPEARANCE_AMPLITUDE_RAD = 0.12
_APPEARANCE_LENGTH_SCALE = 1.1
_OFFSET_RAD = 0.1
_NOISE_PER_SIGMA = 0.2
_NOISE_FLOOR_RAD = 0.012
_HEAVY_TAIL_FACTOR = 1.15  # the 95% circle needs more than a Gaussian of the same median
_MAX_GROUP_FRACTION = 0.25
_MIN_SPLIT_SESSION_SIZE = 32
# The latest session's offset applies to a frame in proportion to how well that session's best
# sample matches it, relative to the best of all samples.
_SIMILARITY_RATIO_RANGE = (0.75, 0.9)


class KernelInputs(NamedTuple):
    """The inputs of the model, with one row for each frame."""

    descriptors: Array  # of the eyes' appearance, in single precision
    covariates: Array  # each scaled by its prior, so in radians of gaze
    sigma: Array


@dataclass(frozen=True)
class KernelModel:
    """The posterior, as plain arrays. The field names are keys in a profile's file.

    Fields from `descriptors` onwards have one row for each sample. Errors are in radians.
    """

    descriptor_mean: Array
    descriptor_axes: Array
    covariate_mean: Array
    covariate_covariance: Array  # of their linear weights
    latest_offset: Array
    variance_scale: Array  # a scalar
    descriptors: Array  # projected on the axes
    squared_norms: Array  # of the descriptors before the projection
    covariates: Array
    weights: Array
    is_latest_session: Array
    inlier_probabilities: Array
    redundancies: Array  # the highest similarity to any later sample
    held_out_errors: Array
    held_out_variances: Array

    def predict(self, inputs: KernelInputs, is_recentred: bool) -> tuple[Array, Array]:
        """Return each frame's (x, y) correction and its variance."""
        descriptors = inputs.descriptors - self.descriptor_mean
        covariates = inputs.covariates - self.covariate_mean
        products = descriptors @ self.descriptor_axes @ self.descriptors.T
        squared_norms = np.vecdot(descriptors, descriptors)[:, None]
        similarities = _to_similarities(squared_norms + self.squared_norms - 2 * products)
        corrections = _combine_kernels(similarities, covariates @ self.covariates.T) @ self.weights
        if is_recentred:
            corrections += self.latest_offset
        else:  # the latest session may have been another person's
            latest_similarities = (similarities * self.is_latest_session).max(axis=1)
            ratios = latest_similarities / (similarities.max(axis=1) + 1e-9)
            latest_weights = np.interp(ratios, _SIMILARITY_RATIO_RANGE, (0, 1))
            corrections += latest_weights[:, None] * self.latest_offset
        return corrections, self.compute_variances(similarities, covariates, inputs.sigma)

    def compute_variances(self, similarities: Array, covariates: Array, sigma: Array) -> Array:
        """Return each frame's variance, which grows with its distance from the nearest sample."""
        nearest = (similarities * (self.inlier_probabilities > 0.5)).max(axis=1).astype(float)
        variances = (_APPEARANCE_AMPLITUDE_RAD * (1 - nearest**2)) ** 2
        variances += np.vecdot(covariates @ self.covariate_covariance, covariates)
        return np.asarray(self.variance_scale * (variances + _compute_noise_variances(sigma)))


def fit_kernel_model(
    inputs: KernelInputs,
    errors_rad: Array,
    session_indices: Indices,
    fixation_indices: Indices,
    is_verified: Array,
    is_untrained: NDArray[np.bool],
) -> KernelModel:
    """Fit the model to `errors_rad`. `session_indices` count up from 0, in time order.

    Only the rows of `is_untrained` determine the scale of the variance.
    """
    descriptor_mean = inputs.descriptors.mean(axis=0)
    centred = inputs.descriptors - descriptor_mean
    axes = _find_principal_axes(centred)
    descriptors = centred @ axes
    squared_norms = (centred**2).sum(axis=1)
    # What the projection drops is treated as orthogonal between any two frames.
    distances = squared_norms[:, None] + squared_norms - 2 * descriptors @ descriptors.T
    similarities = _to_similarities(distances.astype(float))
    np.fill_diagonal(similarities, 1.0)
    covariate_mean = inputs.covariates.mean(axis=0)
    covariates = inputs.covariates - covariate_mean

    frames_per_fixation = np.bincount(fixation_indices)[fixation_indices]
    solution = solve_regression(
        _combine_kernels(similarities, covariates @ covariates.T),
        errors_rad,
        _compute_noise_variances(inputs.sigma) * frames_per_fixation,
        session_indices,
        fixation_indices,
        is_verified,
    )
    is_latest_session = session_indices == session_indices.max()
    # An ordinary offset may or may not outlast its session; an exceptional one does.
    persistent_variance = solution.session_variances[-1] - SESSION_OFFSET_RAD**2 / 2
    explained_covariance = covariates.T @ solution.precision @ covariates
    model = KernelModel(
        descriptor_mean=descriptor_mean,
        descriptor_axes=axes,
        covariate_mean=covariate_mean,
        covariate_covariance=np.eye(len(covariate_mean)) - explained_covariance,
        latest_offset=persistent_variance * solution.weights[is_latest_session].sum(axis=0),
        variance_scale=np.array(1.0),
        descriptors=descriptors,
        squared_norms=squared_norms,
        covariates=covariates,
        weights=solution.weights,
        is_latest_session=is_latest_session.astype(np.float32),
        inlier_probabilities=solution.inlier_probabilities,
        redundancies=np.triu(similarities, 1).max(axis=1),
        held_out_errors=hold_out_groups(solution, fixation_indices)[0],
        held_out_variances=np.ones(len(errors_rad)),
    )

    def compute_held_out_variances(group_indices: Indices) -> Array:
        other_similarities = similarities * (group_indices[:, None] != group_indices)
        return model.compute_variances(other_similarities, covariates, inputs.sigma)

    # The scale comes from the median error on held-out sessions, which wrong labels hardly move.
    group_indices = _split_validation_groups(session_indices)
    ratios = norm(hold_out_groups(solution, group_indices)[0])
    ratios /= np.sqrt(compute_held_out_variances(group_indices))
    weights = model.inlier_probabilities[is_untrained]
    median = np.quantile(ratios[is_untrained], 0.5, weights=weights, method="inverted_cdf")
    scale = np.array(_HEAVY_TAIL_FACTOR * median / compute_radius_factor(0.5)) ** 2
    return replace(
        model,
        variance_scale=scale,
        held_out_variances=scale * compute_held_out_variances(fixation_indices),
    )


def _find_principal_axes(centred: Array) -> Array:
    """Return orthonormal columns, from one randomised power iteration."""
    rng = np.random.default_rng(0)
    axes = centred.T @ rng.standard_normal((len(centred), _DESCRIPTOR_RANK), np.float32)
    return np.ascontiguousarray(np.linalg.qr(centred.T @ (centred @ np.linalg.qr(axes).Q)).Q)


def _to_similarities(squared_distances: Array) -> Array:
    return np.exp(squared_distances / (-2 * _APPEARANCE_LENGTH_SCALE**2))


def _combine_kernels(similarities: Array, covariate_products: Array) -> Array:
    return _APPEARANCE_AMPLITUDE_RAD**2 * similarities + (covariate_products + _OFFSET_RAD**2)


def _compute_noise_variances(sigma: Array) -> Array:
    return (_NOISE_PER_SIGMA * sigma) ** 2 + _NOISE_FLOOR_RAD**2


def _split_validation_groups(session_indices: Indices) -> Indices:
    """Return a group for each session. One that holds much of the data is split in time order."""
    max_row_count = max(_MAX_GROUP_FRACTION * len(session_indices), _MIN_SPLIT_SESSION_SIZE)
    offsets = np.arange(len(session_indices)) - session_indices.searchsorted(session_indices)
    return number_fixations(np.column_stack([session_indices, offsets // max_row_count]))
