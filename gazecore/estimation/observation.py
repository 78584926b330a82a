"""The gaze estimate of one frame, in camera space and before calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazecore.arrays import Array
from gazecore.estimation.background import Background
from gazecore.estimation.model import EMBEDDING_SIZE, Model, NetworkOutput
from gazecore.estimation.normalisation import NormalisedEyes
from gazecore.geometry import compute_eye_weights, normalise_vectors


@dataclass(frozen=True, eq=False)
class Ray:
    """A gaze ray in OpenCV's camera axes, with its σ̂ as the tangent of an angle."""

    origin_mm: Array
    direction: Array  # of unit length
    sigma: float


@dataclass(frozen=True, eq=False)
class EyeRay(Ray):
    """The ray of one eye, and whether that eye is closed."""

    closed: bool


@dataclass(frozen=True, eq=False, repr=False)
class Observation:
    """The gaze estimate of one frame, before calibration. `Tracker.observe` returns it.

    Attributes
    ----------
    origin_mm, direction : ndarray, shape (3,)
        The origin and unit direction of the two eyes' fused ray, in OpenCV's camera axes.
    sigma : float
        The fused ray's σ̂ on each axis, as the tangent of an angle.
    eyes : tuple of EyeRay
        The rays of the person's right and left eye.
    eyes_closed : bool
        Whether both eyes are closed.
    """

    views: NormalisedEyes
    network_output: NetworkOutput
    model: Model
    background: Background | None = None

    @cached_property
    def eyes(self) -> tuple[EyeRay, EyeRay]:
        output = self.network_output
        prediction = self.model.head.predict(output.projected_features, np.zeros(EMBEDDING_SIZE))
        origins_mm, directions = self.views.cameras.compute_rays(prediction)
        sigmas = np.hypot(output.sigma, self.model.population.uncalibrated_sigma).tolist()
        right, left = map(
            EyeRay, origins_mm, directions, sigmas, output.closed.tolist(), strict=True
        )
        return right, left

    @cached_property
    def ray(self) -> Ray:
        """The two eyes' rays, fused by inverse variance."""
        sigmas = np.array([eye.sigma for eye in self.eyes])
        weights = compute_eye_weights(sigmas)
        return Ray(
            origin_mm=weights @ [eye.origin_mm for eye in self.eyes],
            direction=normalise_vectors(weights @ [eye.direction for eye in self.eyes]),
            sigma=float(fuse_sigmas(sigmas, self.model.population.eye_correlation)),
        )

    @property
    def origin_mm(self) -> Array:
        return self.ray.origin_mm

    @property
    def direction(self) -> Array:
        return self.ray.direction

    @property
    def sigma(self) -> float:
        return self.ray.sigma

    @property
    def eyes_closed(self) -> bool:
        return all(self.network_output.closed)

    def __repr__(self) -> str:
        return f"Observation({self.ray})"


def fuse_sigmas(sigmas: Array, correlation: float) -> Array:
    """Return the σ̂ of the inverse-variance mean of `sigmas` (..., 2), with correlated errors."""
    right = sigmas[..., 0]
    left = sigmas[..., 1]
    product = right * left
    sum_of_squares = np.vecdot(sigmas, sigmas)
    fused = product / sum_of_squares * np.sqrt(sum_of_squares + 2 * correlation * product)
    return np.minimum(fused, np.minimum(right, left))


def create_observation(
    model: Model, views: NormalisedEyes, background: Background | None = None
) -> Observation:
    """Run `model` on the eye crops of `views`."""
    return Observation(views, model.run_inference(views.crops, views.head_turn), model, background)
