"""The error that geometry leaves, as a Bayesian linear function of the frame's covariates."""

import numpy as np

from gazecore.arrays import Array
from gazecore.calibration.observation_batch import ObservationBatch
from gazecore.calibration.priors import Priors

_MAX_RANK = 32
_MIN_SINGULAR_VALUE = 1e-7
_SCREEN_AXES = np.eye(2)[:, :, None]


class ResidualModel:
    """A basis along the principal axes of the calibration's covariates, with unit-prior weights."""

    def __init__(self, priors: Priors, batch: ObservationBatch) -> None:
        self._priors = priors
        covariates = self._stack_covariates(batch)
        self._mean = np.average(covariates, axis=0, weights=batch.sigma**-2)
        _, singular_values, axes = np.linalg.svd(covariates - self._mean, full_matrices=False)
        self._axes = axes[singular_values > _MIN_SINGULAR_VALUE][:_MAX_RANK]
        self.weight_count = 2 * len(self._axes)

    def compute_basis(self, batch: ObservationBatch) -> tuple[Array, Array]:
        """Return the basis in radians (frame, xy, weight), and the variance outside its span."""
        covariates = self._stack_covariates(batch) - self._mean
        projections = covariates @ self._axes.T
        extrapolation_variance = np.vecdot(covariates, covariates) - np.vecdot(
            projections, projections
        )
        basis = _SCREEN_AXES * projections[:, None, None]
        return basis.reshape(len(covariates), 2, -1), np.maximum(extrapolation_variance, 0)

    def _stack_covariates(self, batch: ObservationBatch) -> Array:
        priors = self._priors
        frame_count = len(batch.sigma)
        return np.concatenate(
            [
                batch.is_recentred[:, None] * priors.drift,
                batch.head_turn * priors.head_turn,
                batch.landmarks_mm.reshape(frame_count, -1) * priors.landmarks_per_mm,
                batch.features.reshape(frame_count, -1) * priors.features,
            ],
            axis=1,
        )
