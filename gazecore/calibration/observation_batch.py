"""Observations as stacked arrays, so that a whole calibration takes a few NumPy calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazecore.arrays import Array
from gazecore.calibration.setup import EyeSelection
from gazecore.estimation import MIRROR, EyeCameras, Observation, fuse_sigmas
from gazecore.geometry import CLOSED_SIGMA, Screen, compute_eye_weights

_EYE_MASKS = {
    EyeSelection.BOTH: np.array([1.0, 1.0]),
    EyeSelection.RIGHT: np.array([1.0, 0.0]),
    EyeSelection.LEFT: np.array([0.0, 1.0]),
}
# Per eye: the weights that average the selected eyes' unmirrored (x, y) values.
_LANDMARK_WEIGHTS = {eyes: MIRROR * mask[:, None] / mask.sum() for eyes, mask in _EYE_MASKS.items()}
_HEAD_TURN_WEIGHTS = MIRROR / 2


@dataclass(frozen=True)
class ObservationBatch:
    """The inputs of the calibration model. Each field has one row for each frame."""

    cameras: EyeCameras
    projected_features: Array  # see `PredictionHead.project_features`
    features: Array  # divided by their standard deviation among people
    landmarks_mm: Array  # the iris and lids, averaged over the eyes
    head_turn: Array
    eye_sigma: Array
    eye_weights: Array
    sigma: Array  # of the fused gaze
    distance_mm: Array
    eye_mask: Array  # (2,): 1 for each selected eye
    is_recentred: Array  # 1 from the recentring onwards, else 0

    @classmethod
    def from_observations(
        cls,
        observations: Sequence[Observation],
        screen: Screen,
        recentred_count: int,
        eyes: EyeSelection,
    ) -> Self:
        """Stack `observations`, of which the last `recentred_count` follow the recentring.

        An eye outside `eyes` counts as closed, and contributes no covariates.
        """
        views = [observation.views for observation in observations]
        outputs = [observation.network_output for observation in observations]
        population = observations[0].model.population
        cameras = EyeCameras(
            np.array([view.cameras.rotation for view in views]),
            np.array([view.cameras.distance_mm for view in views]),
        )
        if screen.field_of_view_deg:
            cameras = cameras.with_field_of_view(screen.field_of_view_deg)
        mask = _EYE_MASKS[eyes]
        eye_sigma = np.array([output.sigma for output in outputs])
        features = np.array([output.features for output in outputs], float)
        if eyes is not EyeSelection.BOTH:
            eye_sigma = np.where(mask, eye_sigma, CLOSED_SIGMA)
            features *= mask[:, None]
        marks_mm = np.array([view.marks_mm for view in views])
        head_turns = np.array([view.head_turn for view in views])
        is_recentred = np.zeros(len(views))
        is_recentred[max(len(views) - recentred_count, 0) :] = 1.0
        return cls(
            cameras=cameras,
            projected_features=np.array([output.projected_features for output in outputs]),
            features=features / population.feature_spread,
            landmarks_mm=np.vecdot(marks_mm.transpose(0, 2, 3, 1), _LANDMARK_WEIGHTS[eyes].T),
            head_turn=np.vecdot(head_turns.mT, _HEAD_TURN_WEIGHTS.T),
            eye_sigma=eye_sigma,
            eye_weights=compute_eye_weights(eye_sigma),
            sigma=fuse_sigmas(eye_sigma, population.eye_correlation),
            distance_mm=(cameras.distance_mm[:, 0] + cameras.distance_mm[:, 1]) / 2,
            eye_mask=mask,
            is_recentred=is_recentred,
        )
