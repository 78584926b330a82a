"""The geometric model: from the person's parameters and the screen's pose to pixels."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gazecore.arrays import Array
from gazecore.calibration.observation_batch import ObservationBatch
from gazecore.calibration.priors import TYPICAL_BEZEL_MM, TYPICAL_DIAGONAL_MM, Priors
from gazecore.estimation import EMBEDDING_SIZE, MIRROR, PREDICTION_SIZE, Model
from gazecore.geometry import Screen, build_cross_matrix, cross, intersect_screen_mm

# The layout of the parameter vector. Each entry is in standard deviations of its prior.
_EMBEDDING = slice(0, 6)
CAMERA_OFFSET = slice(6, 8)
_DEPTH = slice(8, 9)
_ROTATION = slice(9, 12)
_LOG_SIZE = 12
_GAIN = slice(13, 15)
_SHEAR = slice(15, 17)
PARAMETER_COUNT = 17

_FINITE_DIFFERENCE_STEP = 0.02
_PERTURBATIONS = np.vstack(
    [np.zeros(PARAMETER_COUNT), _FINITE_DIFFERENCE_STEP * np.eye(PARAMETER_COUNT)]
)
# Only the first perturbations change the embedding, so the others reuse prediction 0.
_EMBEDDING_VARIANT_COUNT = 1 + _EMBEDDING.stop
_PREDICTION_INDICES = np.pad(
    np.arange(_EMBEDDING_VARIANT_COUNT), (0, len(_PERTURBATIONS) - _EMBEDDING_VARIANT_COUNT)
)


class ScreenTransform(NamedTuple):
    """The terms of the mapping that depend on the parameters alone, so not on the frame.

    A perturbed transform has the leading axes (perturbation, 1, 1), before frame and eye.
    """

    embedding: Array  # (2, 3), or one for each of the first perturbations
    prediction_matrix: Array  # per eye: applies the gain and the shear
    prediction_offset: Array
    rotation: Array  # from camera space to the screen's plane
    translation_mm: Array
    px_from_mm: Array
    camera_px: Array
    mm_per_px: float  # the mean over both axes, without perturbation


class ScreenMapping:
    """Maps each eye's network output to a screen point, given a parameter vector."""

    def __init__(
        self,
        model: Model,
        screen: Screen,
        priors: Priors,
        batch: ObservationBatch,
        targets_px: Array,
    ) -> None:
        self._head = model.head
        self._screen = screen
        if screen.size_mm:
            self._mm_per_px = np.divide(screen.size_mm, screen.size_px)
        else:
            self._mm_per_px = np.full(2, TYPICAL_DIAGONAL_MM / screen.diagonal_px)
        self._prior_factor = _build_prior_factor(model, screen, priors)

        # The gain pivots on the mean gaze, which decorrelates it from the offsets.
        prediction = self._head.predict(batch.projected_features, np.zeros(EMBEDDING_SIZE))
        directions = prediction[..., 2:]
        precision = np.broadcast_to(batch.eye_sigma[..., None] ** -2, directions.shape)
        self._mean_direction = np.average(directions, axis=0, weights=precision)
        eye_points_mm = intersect_screen_mm(*batch.cameras.compute_rays(prediction))
        points_mm = (eye_points_mm * batch.eye_weights[..., None]).sum(axis=1)
        self._screen_axes = _find_screen_axes(points_mm, targets_px, batch.sigma**-2)

    @property
    def is_mirrored(self) -> bool:
        """Whether the calibration's frames were mirrored."""
        return bool(np.linalg.det(self._screen_axes) > 0)

    def create_transform(self, parameters: Array) -> ScreenTransform:
        """Return the transform for `map_to_screen`."""
        values = parameters @ self._prior_factor
        return self._build_transform(values, values[_EMBEDDING].reshape(2, EMBEDDING_SIZE))

    def create_perturbed_transform(self, parameters: Array) -> ScreenTransform:
        """Return the transform for `linearise`: at `parameters`, and a step along each axis."""
        values = (parameters + _PERTURBATIONS) @ self._prior_factor
        embeddings = values[:_EMBEDDING_VARIANT_COUNT, _EMBEDDING].reshape(-1, 1, 2, EMBEDDING_SIZE)
        return self._build_transform(values[:, None, None], embeddings)

    def to_camera_space_mm(self, parameters: Array, points_px: Array) -> Array:
        """Convert screen points (n, 2) to camera space (n, 3)."""
        values = parameters @ self._prior_factor
        camera_px, mm_per_px = self._locate_camera(values)
        on_screen_mm = (points_px - camera_px) * mm_per_px @ self._screen_axes.T
        rotated_mm = np.insert(on_screen_mm, 2, -values[_DEPTH], axis=1)
        return np.asarray(rotated_mm - cross(values[_ROTATION], rotated_mm))

    def linearise(
        self, perturbed_transform: ScreenTransform, batch: ObservationBatch
    ) -> tuple[Array, Array]:
        """Return each eye's point (frame, eye, xy) and its Jacobian (frame, eye, xy, parameter)."""
        variants = self._head.predict(batch.projected_features, perturbed_transform.embedding)
        points_px = _project_prediction(perturbed_transform, variants[_PREDICTION_INDICES], batch)
        differences_px = (points_px[1:] - points_px[0]).transpose(1, 2, 3, 0)
        return points_px[0], differences_px / _FINITE_DIFFERENCE_STEP

    def map_to_screen(self, transform: ScreenTransform, batch: ObservationBatch) -> Array:
        """Return each eye's point (frame, eye, xy)."""
        prediction = self._head.predict(batch.projected_features, transform.embedding)
        return _project_prediction(transform, prediction, batch)

    def _build_transform(self, values: Array, embedding: Array) -> ScreenTransform:
        shear = values[..., _SHEAR] * MIRROR[:, :1]
        distortion = np.zeros((*shear.shape[:-1], PREDICTION_SIZE, PREDICTION_SIZE))
        distortion[..., [2, 3], [2, 3]] = values[..., _GAIN]
        distortion[..., [3, 2], [2, 3]] = shear
        camera_px, mm_per_px = self._locate_camera(values)
        return ScreenTransform(
            embedding=embedding,
            prediction_matrix=np.eye(PREDICTION_SIZE) + distortion,
            prediction_offset=-np.vecmat(self._mean_direction, distortion[..., 2:, :]),
            rotation=np.eye(3) + build_cross_matrix(values[..., _ROTATION]),
            translation_mm=values[..., _DEPTH] * (0, 0, 1),
            px_from_mm=self._screen_axes / mm_per_px[..., None, :],
            camera_px=camera_px,
            mm_per_px=float(mm_per_px.ravel()[:2].mean()),
        )

    def _locate_camera(self, values: Array) -> tuple[Array, Array]:
        """Return the camera's position in screen pixels, and the size of a pixel in mm."""
        mm_per_px = self._mm_per_px * np.exp(values[..., _LOG_SIZE, None])
        if self._screen.camera_mm:
            camera_px = self._screen.camera_mm / mm_per_px
        else:
            camera_px = (self._screen.width_px / 2, 0) - (0, TYPICAL_BEZEL_MM) / mm_per_px
        return camera_px + values[..., CAMERA_OFFSET], mm_per_px


def _project_prediction(
    transform: ScreenTransform, prediction: Array, batch: ObservationBatch
) -> Array:
    corrected = np.vecmat(prediction, transform.prediction_matrix) + transform.prediction_offset
    origin_mm, direction = batch.cameras.compute_rays(corrected)
    points_mm = intersect_screen_mm(
        np.vecmat(origin_mm, transform.rotation) + transform.translation_mm,
        np.vecmat(direction, transform.rotation),
    )
    return transform.camera_px + np.vecmat(points_mm, transform.px_from_mm)


def _build_prior_factor(model: Model, screen: Screen, priors: Priors) -> Array:
    """Return the matrix that converts standardised parameters to their physical values."""
    offset = priors.measured_camera_offset if screen.camera_mm else priors.camera_offset
    deviations = np.zeros(PARAMETER_COUNT)
    deviations[CAMERA_OFFSET] = offset * screen.diagonal_px
    deviations[_DEPTH] = priors.screen_depth_mm
    deviations[_ROTATION] = priors.screen_rotation
    deviations[_LOG_SIZE] = priors.measured_log_size if screen.size_mm else priors.log_size
    deviations[_GAIN] = priors.gain
    deviations[_SHEAR] = priors.shear
    factor = np.diag(deviations)
    covariance = model.population.embedding_covariance + 1e-6 * np.eye(2 * EMBEDDING_SIZE)
    factor[_EMBEDDING, _EMBEDDING] = priors.embedding * np.linalg.cholesky(covariance).T
    return factor


def _find_screen_axes(points_mm: Array, targets_px: Array, weights: Array) -> Array:
    """Return the screen's axes in camera space. The camera may be mirrored or rotated by 90°s."""
    covariance = np.cov(points_mm, targets_px, rowvar=False, aweights=weights)
    deviations = np.sqrt(covariance.diagonal()) + 1e-9
    correlation = (covariance / np.outer(deviations, deviations))[:2, 2:]
    default_axes = np.diag([-1.0, 1.0])  # the camera faces the person, so their right is its left
    best_axes = max(
        (np.diag(signs)[::order] for signs in product((-1.0, 1.0), repeat=2) for order in (1, -1)),
        key=lambda axes: (axes * correlation).sum(),
    )
    return best_axes if ((best_axes - default_axes) * correlation).sum() > 1 else default_axes
