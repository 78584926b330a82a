"""The fit of a profile with several sessions: geometry, then a kernel model of what it leaves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.calibration.appearance import describe_crops
from gazecore.calibration.kernel_model import KernelInputs, KernelModel, fit_kernel_model
from gazecore.calibration.observation_batch import ObservationBatch
from gazecore.calibration.priors import DEFAULT_PRIORS
from gazecore.calibration.selection import mask_untrained_frames, number_fixations
from gazecore.calibration.setup import EyeSelection
from gazecore.calibration.solver import CalibrationFit
from gazecore.estimation import Observation
from gazecore.geometry import Screen, norm

_GEOMETRY_FRAME_COUNT = 96
# Prior standard deviations, in radians of gaze for one unit of the covariate.
_GAIN_PRIOR = 0.2
_LOG_DISTANCE_PRIOR = 0.1
# Over these ranges of the ratio to the samples' median, a frame comes to count as impaired.
_NOVELTY_RANGE = (1.2, 2.0)  # of the kernel model's σ̂
_SIGMA_RATIO_RANGE = (1.15, 1.6)  # of the confidence network's σ̂


class MultiSessionFit(CalibrationFit):
    """A `CalibrationFit` on a subset of the frames, with a `KernelModel` as its residual model.

    `kernel_model` is a stored result for the same inputs, which saves most of the time.
    """

    def __init__(
        self,
        observations: Sequence[Observation],
        targets_px: Array,
        screen: Screen,
        recentring_frame_count: int,
        eyes: EyeSelection,
        session_indices: Indices,
        kernel_model: KernelModel | None = None,
    ) -> None:
        last_row = len(observations) - recentring_frame_count - 1
        rows = np.unique(np.linspace(0, last_row, _GEOMETRY_FRAME_COUNT).astype(int))
        super().__init__([observations[row] for row in rows], targets_px[rows], screen, 0, eyes)
        self.observations = [replace(observation, background=None) for observation in observations]
        self._is_recentred = recentring_frame_count > 0
        batch = self._stack_observations(observations)
        values_px, distance_px = self._map_geometry(batch)
        self.kernel_model = kernel_model or fit_kernel_model(
            self._build_inputs(observations, batch, values_px[:, 0]),
            (targets_px - values_px[:, 0]) / distance_px[:, None],
            session_indices,
            number_fixations(np.column_stack([targets_px, session_indices])),
            is_verified=np.array(np.arange(len(observations)) > last_row, float),
            is_untrained=mask_untrained_frames(observations),
        )
        self._typical_variance = np.median(self.kernel_model.held_out_variances)
        errors_px = self.kernel_model.held_out_errors * distance_px[:, None]
        sigma_px = np.sqrt(self.kernel_model.held_out_variances) * distance_px
        self.held_out_error_px = norm(errors_px)
        self.held_out_points = np.column_stack([targets_px - errors_px, sigma_px, distance_px])

    def rank_samples(self) -> Indices:
        """Return the rows by value. Last are wrong labels, and those with a later duplicate."""
        model = self.kernel_model
        return np.argsort(model.inlier_probabilities * (model.redundancies - 1), kind="stable")

    def _predict(
        self, observations: Sequence[Observation], batch: ObservationBatch
    ) -> tuple[Array, Array, Array]:
        values_px, distance_px = self._map_geometry(batch)
        inputs = self._build_inputs(observations, batch, values_px[:, 0])
        corrections_rad, variances = self.kernel_model.predict(inputs, self._is_recentred)
        values_px[:, 0] += corrections_rad * distance_px[:, None]
        return (
            values_px,
            variances + self._compute_impairment_variances(batch, variances),
            distance_px,
        )

    def _compute_impairment_variances(self, batch: ObservationBatch, variances: Array) -> Array:
        """Restore the network's own σ̂ to frames that it rates worse than the samples.

        The samples vouch only for frames like them, and not for blurred or shaded eyes.
        """
        novelty = np.sqrt(variances / self._typical_variance)
        weights = np.interp(novelty, _NOVELTY_RANGE, (0, 1))
        weights *= np.interp(batch.sigma / self._median_sigma, _SIGMA_RATIO_RANGE, (0, 1))
        excess = np.maximum(batch.sigma - 2 * self._median_sigma, 0.0)
        return np.maximum(weights * batch.sigma**2, excess**2)

    def _build_inputs(
        self, observations: Sequence[Observation], batch: ObservationBatch, points_px: Array
    ) -> KernelInputs:
        frame_count = len(observations)
        appearance = [describe_crops(observation.views.crops) for observation in observations]
        descriptors = np.concatenate(
            [appearance * batch.eye_mask[:, None], batch.features], axis=-1, dtype=np.float32
        )
        covariates = np.concatenate(
            [
                _GAIN_PRIOR / self._mean_distance_px * points_px,
                _LOG_DISTANCE_PRIOR * np.log(batch.distance_mm[:, None]),
                DEFAULT_PRIORS.head_turn * batch.head_turn,
                DEFAULT_PRIORS.landmarks_per_mm * batch.landmarks_mm.reshape(frame_count, -1),
            ],
            axis=1,
        )
        return KernelInputs(descriptors.reshape(frame_count, -1), covariates, batch.sigma)
