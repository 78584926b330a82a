"""The robust maximum a posteriori fit of a person and a screen, and the resulting σ̂."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Indices
from gazecore.calibration.disparity import DisparityModel
from gazecore.calibration.mirroring import MirrorDetector
from gazecore.calibration.observation_batch import ObservationBatch
from gazecore.calibration.priors import DEFAULT_PRIORS, Priors
from gazecore.calibration.residual import ResidualModel
from gazecore.calibration.screen_mapping import CAMERA_OFFSET, PARAMETER_COUNT, ScreenMapping
from gazecore.calibration.selection import (
    compute_sample_weights,
    mask_untrained_frames,
    split_target_folds,
)
from gazecore.calibration.setup import EyeSelection
from gazecore.estimation import Observation
from gazecore.geometry import CLOSED_SIGMA, GazePoint, Screen, norm

_ITERATION_COUNT = 7
_MAX_BATCH_SIZE = 64  # keeps the intermediate arrays in the processor's cache
_STUDENT_DEGREES_OF_FREEDOM = 4.0
_OUTLIER_RATIO = 3.0  # over the median error: the person was looking elsewhere


class _Linearisation(NamedTuple):
    """Each frame has two measurements: the fused point, and the disparity of the eyes' points."""

    values_px: Array  # (frame, point or disparity, xy)
    jacobian_px: Array  # (frame, point or disparity, xy, parameter)
    distance_px: Array
    extrapolation_variance: Array  # see `ResidualModel.compute_basis`


class CalibrationFit:
    """The posterior of the calibration parameters, for one model.

    Attributes
    ----------
    held_out_points : ndarray, shape (frame, 4)
        Each frame's x, y, σ̂ and viewing distance in pixels, from a fit without its target.
    held_out_error_px : ndarray, shape (frame,)
        The distance from each of those points to its target.
    camera_px : ndarray, shape (2,)
        The camera's position in screen pixels.
    """

    def __init__(
        self,
        observations: Sequence[Observation],
        targets_px: Array,
        screen: Screen,
        recentring_frame_count: int = 0,
        eyes: EyeSelection = EyeSelection.BOTH,
        priors: Priors = DEFAULT_PRIORS,
    ) -> None:
        self.observations = [replace(observation, background=None) for observation in observations]
        self._screen = screen
        self._priors = priors
        self._eyes = eyes
        self._recentring_frame_count = recentring_frame_count
        batch = self._stack_observations(observations)
        self._mapping = ScreenMapping(observations[0].model, screen, priors, batch, targets_px)
        self._residual_model = ResidualModel(priors, batch)
        self._set_parameters(np.zeros(PARAMETER_COUNT + self._residual_model.weight_count))
        self._median_sigma = float(np.median(batch.sigma))
        self.mirror_detector = MirrorDetector(observations)

        sample_weights = compute_sample_weights(targets_px)
        solution, weights, precision = self._solve_parameters(batch, targets_px, sample_weights)
        self._covariance: Array = np.linalg.inv(precision)
        self._transform = self._mapping.create_transform(self._geometry_parameters)
        self.camera_px = self._transform.camera_px

        self._sigma_scale = 1.0
        points_px, sigma_px = self._cross_validate(batch, targets_px, solution, weights, precision)
        self.held_out_error_px = norm(points_px - targets_px)
        is_untrained = mask_untrained_frames(observations)
        self._sigma_scale = _fit_sigma_scale(
            (self.held_out_error_px / sigma_px)[is_untrained], sample_weights[is_untrained], priors
        )
        self.held_out_points = np.column_stack(
            [points_px, self._sigma_scale * sigma_px, solution.distance_px]
        )
        self._mean_distance_px = solution.distance_px.mean()
        self._disparity_model = DisparityModel(
            targets_px / self._mean_distance_px,
            solution.values_px[:, 1] / solution.distance_px[:, None],
            batch.eye_sigma,
        )

    @property
    def embedding(self) -> Array:
        """The person's parameters (2, 3), for the right and the left eye."""
        return self._transform.embedding

    @property
    def is_mirrored(self) -> bool:
        """Whether the calibration's frames were mirrored."""
        return self._mapping.is_mirrored

    def locate(self, observation: Observation) -> GazePoint:
        """Return the screen point of `observation`, for a camera that is as it was calibrated."""
        return self._locate_batch([observation])[0]

    def locate_all(self, observations: Iterable[Observation]) -> list[GazePoint]:
        """Return `locate` of each observation, at a fraction of its cost."""
        batches = batched(observations, _MAX_BATCH_SIZE, strict=False)
        return [point for batch in batches for point in self._locate_batch(batch)]

    def rank_samples(self) -> Indices:
        """Return the rows, with the most valuable first."""
        return np.argsort(self.held_out_error_px, kind="stable")

    def to_camera_space_mm(self, points_px: Array) -> Array:
        """Convert screen points (n, 2) to camera space (n, 3)."""
        return self._mapping.to_camera_space_mm(self._geometry_parameters, points_px)

    @property
    def _geometry_parameters(self) -> Array:
        return self._parameters[:PARAMETER_COUNT]

    def _stack_observations(self, observations: Sequence[Observation]) -> ObservationBatch:
        return ObservationBatch.from_observations(
            observations, self._screen, self._recentring_frame_count, self._eyes
        )

    def _set_parameters(self, parameters: Array) -> None:
        self._parameters = parameters
        self._perturbed_transform = self._mapping.create_perturbed_transform(
            self._geometry_parameters
        )

    def _locate_batch(self, observations: Sequence[Observation]) -> list[GazePoint]:
        batch = self._stack_observations(observations)
        values_px, variances, distances_px = self._predict(observations, batch)
        variances += self._disparity_model.compute_variance(
            values_px[:, 0] / self._mean_distance_px,
            values_px[:, 1] / distances_px[:, None],
            batch.eye_sigma,
        )
        points = []
        columns = values_px[:, 0], variances, distances_px, batch.eye_sigma
        for (x, y), variance, distance_px, eye_sigmas in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            sigma = CLOSED_SIGMA if min(eye_sigmas) >= CLOSED_SIGMA else variance**0.5
            points.append(GazePoint(x, y, sigma * distance_px, distance_px))
        return points

    def _predict(
        self, observations: Sequence[Observation], batch: ObservationBatch
    ) -> tuple[Array, Array, Array]:
        """Return each frame's point and disparity, angular variance and viewing distance."""
        linearisation = self._linearise(batch)
        distance_px = linearisation.distance_px
        sigma_px = self._compute_sigma_px(batch, linearisation, self._covariance)
        return linearisation.values_px, (sigma_px / distance_px) ** 2, distance_px

    def _map_geometry(self, batch: ObservationBatch) -> tuple[Array, Array]:
        """Return the points and disparities without the residual model, and the distances."""
        eye_points_px = self._mapping.map_to_screen(self._transform, batch)
        distance_px = batch.distance_mm / self._transform.mm_per_px
        return _build_eye_mixing(batch) @ eye_points_px, distance_px

    def _solve_parameters(
        self, batch: ObservationBatch, targets_px: Array, sample_weights: Array
    ) -> tuple[_Linearisation, Array, Array]:
        """Run reweighted Gauss-Newton. Return the last linearisation, weights and precision."""
        noise_rad = self._priors.noise * np.column_stack([batch.sigma, norm(batch.eye_sigma)])
        robust_weights = np.ones_like(noise_rad)
        prior_precision = np.ones_like(self._parameters)
        prior_precision[CAMERA_OFFSET] = 0.1  # weak at first, so that any camera position is found
        for _ in range(_ITERATION_COUNT):
            linearisation = self._linearise(batch)
            jacobian_px = linearisation.jacobian_px
            errors_px = _compute_errors_px(linearisation, targets_px)
            noise_px = noise_rad * linearisation.distance_px[:, None]
            weights = robust_weights * sample_weights[:, None] / noise_px**2
            information, gradient = _build_normal_equations(jacobian_px, errors_px, weights)
            precision = information + np.diag(prior_precision)
            step = -np.linalg.solve(precision, gradient + prior_precision * self._parameters)
            self._set_parameters(self._parameters + step)
            residuals = norm(errors_px + jacobian_px @ step) / noise_px
            robust_weights = (_STUDENT_DEGREES_OF_FREEDOM + 2) / (
                _STUDENT_DEGREES_OF_FREEDOM + residuals**2
            )
            prior_precision[CAMERA_OFFSET] = 3 / (2 + self._parameters[CAMERA_OFFSET] ** 2)
        values_px = linearisation.values_px + jacobian_px @ step
        return linearisation._replace(values_px=values_px), weights, precision

    def _cross_validate(
        self,
        batch: ObservationBatch,
        targets_px: Array,
        solution: _Linearisation,
        weights: Array,
        precision: Array,
    ) -> tuple[Array, Array]:
        """Return each frame's point and σ̂ with its target held out, by one Newton step."""
        errors_px = _compute_errors_px(solution, targets_px)
        points_px = solution.values_px[:, 0].copy()
        sigma_px = np.zeros(len(targets_px))
        for fold in split_target_folds(targets_px):
            jacobian_px = solution.jacobian_px[fold]
            information, gradient = _build_normal_equations(
                jacobian_px, errors_px[fold], weights[fold]
            )
            covariance = np.linalg.inv(precision - information)
            points_px[fold] += jacobian_px[:, 0] @ covariance @ gradient
            sigma_px[fold] = self._compute_sigma_px(batch, solution, covariance, fold)
        return points_px, sigma_px

    def _compute_sigma_px(
        self,
        batch: ObservationBatch,
        linearisation: _Linearisation,
        covariance: Array,
        rows: slice | NDArray[Any] = slice(None),
    ) -> Array:
        priors = self._priors
        jacobian_px = linearisation.jacobian_px[rows, 0]
        distance_px = linearisation.distance_px[rows]
        extrapolation_variance = linearisation.extrapolation_variance[rows]
        sigma = batch.sigma[rows]
        fit_variance = np.vecdot(jacobian_px @ covariance, jacobian_px).sum(axis=1) / 2
        fit_variance /= distance_px**2
        variance = (priors.noise * sigma) ** 2 + fit_variance + extrapolation_variance
        variance *= self._sigma_scale**2
        # The scale was measured on frames like the calibration's, so it does not reduce the
        # variance of a frame that is worse than those, or far from them.
        variance += np.maximum(sigma - self._median_sigma, 0.0) ** 2
        variance += priors.extrapolation_weight * extrapolation_variance
        variance += (extrapolation_variance / priors.extrapolation_scale) ** 2
        return np.asarray(np.sqrt(variance) * distance_px)

    def _linearise(self, batch: ObservationBatch) -> _Linearisation:
        eye_points_px, eye_jacobian_px = self._mapping.linearise(self._perturbed_transform, batch)
        distance_px = batch.distance_mm / self._perturbed_transform.mm_per_px
        basis, extrapolation_variance = self._residual_model.compute_basis(batch)

        eye_mixing = _build_eye_mixing(batch)
        jacobian_px = np.zeros((*eye_points_px.shape, len(self._parameters)))
        jacobian_px[..., :PARAMETER_COUNT] = (
            eye_mixing[:, None] @ eye_jacobian_px.swapaxes(1, 2)
        ).swapaxes(1, 2)
        jacobian_px[:, 0, :, PARAMETER_COUNT:] = basis * distance_px[:, None, None]
        residual_px = jacobian_px[..., PARAMETER_COUNT:] @ self._parameters[PARAMETER_COUNT:]
        values_px = eye_mixing @ eye_points_px + residual_px
        return _Linearisation(values_px, jacobian_px, distance_px, extrapolation_variance)


def _build_eye_mixing(batch: ObservationBatch) -> Array:
    """Return the matrices that turn the two eyes' points into a fused point and a disparity."""
    eye_mixing = np.empty((len(batch.sigma), 2, 2))
    eye_mixing[:, 0] = batch.eye_weights
    eye_mixing[:, 1] = 1.0, -1.0
    return eye_mixing


def _compute_errors_px(linearisation: _Linearisation, targets_px: Array) -> Array:
    expected_px: Array = np.stack([targets_px, np.zeros_like(targets_px)], axis=1)
    return linearisation.values_px - expected_px


def _build_normal_equations(jacobian: Array, errors: Array, weights: Array) -> tuple[Array, Array]:
    rows = jacobian.reshape(-1, jacobian.shape[-1])
    weighted = rows.T * np.repeat(weights.ravel(), 2)
    return weighted @ rows, weighted @ errors.ravel()


def _fit_sigma_scale(errors_in_sigmas: Array, sample_weights: Array, priors: Priors) -> float:
    """Return the ratio of the held-out errors to their σ̂, shrunk towards the prior."""
    capped = np.minimum(errors_in_sigmas, _OUTLIER_RATIO * np.median(errors_in_sigmas))
    prior_weight = priors.sigma_scale_target_count
    sum_of_squares = sample_weights @ capped**2 / 2 + prior_weight * priors.sigma_scale**2
    return float(np.sqrt(sum_of_squares / (sample_weights.sum() + prior_weight)))
