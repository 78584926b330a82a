"""Rays and the two error models of the thesis (sections 3.2 and 3.5.2).

Camera space has OpenCV's axes: x right, y down, z forward. Lengths are millimetres.
Every function broadcasts over leading axes.
"""

import numpy as np

from gazecore.arrays import Array

# The lower limit of a ray's cosine to a plane's normal, which keeps intersections finite.
MIN_INCIDENCE = 0.05
_NEXT_AXIS = np.array([1, 2, 0])
_CROSS_MATRICES = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


def dot(a: Array, b: Array) -> Array:
    """Return the dot product along the last axis, keeping that axis."""
    return np.vecdot(a, b)[..., None]


def norm(vectors: Array) -> Array:
    """Return the Euclidean length along the last axis."""
    return np.sqrt(np.vecdot(vectors, vectors))


def normalise_vectors(vectors: Array) -> Array:
    """Return `vectors` scaled to unit length along the last axis."""
    return vectors / norm(vectors)[..., None]


def build_cross_matrix(a: Array) -> Array:
    """Return the matrix M for which `b @ M` is the cross product of `a` and `b`."""
    return (a @ _CROSS_MATRICES).reshape(*a.shape, 3)


def cross(a: Array, b: Array) -> Array:
    """Return the cross product; `numpy.cross` is several times slower on a few vectors."""
    return (a * b.take(_NEXT_AXIS, -1) - a.take(_NEXT_AXIS, -1) * b).take(_NEXT_AXIS, -1)


def build_rotation(z_axis: Array, x_hint: Array) -> Array:
    """Return the rotation whose last row is along `z_axis` and first is nearest to `x_hint`."""
    z = normalise_vectors(z_axis)
    cross_z = build_cross_matrix(z)
    y = normalise_vectors(np.vecmat(x_hint, cross_z))
    return np.concatenate([np.matvec(cross_z, y), y, z], axis=-1).reshape(*y.shape, 3)


def _compute_ray_axes(origin_mm: Array, camera_down: Array) -> Array:
    """Return the rows y, x and z of the normalised image's axes, with z towards the camera."""
    return build_rotation(-origin_mm, camera_down)


def compute_ray_direction(origin_mm: Array, direction_2d: Array, camera_down: Array) -> Array:
    """Return the unit gaze direction for a direction in the normalised image (equation 3.17).

    `direction_2d` is (0, 0) for gaze at the camera, and increases rightwards and downwards.
    `camera_down` is the y axis of the normalised camera.
    """
    axes = _compute_ray_axes(origin_mm, camera_down)
    return normalise_vectors(np.vecmat(direction_2d, axes[..., 1::-1, :]) + axes[..., 2, :])


def compute_image_direction(origin_mm: Array, direction: Array, camera_down: Array) -> Array:
    """Return the 2D direction that `compute_ray_direction` maps to `direction`."""
    components = np.matvec(_compute_ray_axes(origin_mm, camera_down), direction)
    return components[..., 1::-1] / components[..., 2:]


def compute_plane_error(predicted: Array, true: Array) -> Array:
    """Return the tangent of the angle between two unit directions (equations 3.4 to 3.6)."""
    return norm(cross(predicted, true)) / np.maximum(dot(predicted, true)[..., 0], MIN_INCIDENCE)


def intersect_screen_mm(origin_mm: Array, direction: Array) -> Array:
    """Return where a ray from z > 0 meets the plane z = 0; a distant point if it does not."""
    incidence = np.maximum(-direction[..., 2:], MIN_INCIDENCE)
    return (origin_mm + direction * (origin_mm[..., 2:] / incidence))[..., :2]


def compute_screen_error(
    origin_mm: Array, direction: Array, target_mm: Array, distance_mm: Array
) -> Array:
    """Return the error in the plane z = 0, over the eye-to-camera distance (equation 3.3)."""
    return norm(intersect_screen_mm(origin_mm, direction) - target_mm) / distance_mm


def compute_eye_weights(sigma: Array) -> Array:
    """Return the inverse-variance weights of the eyes, which lie along the last axis."""
    precision = sigma**-2.0
    return precision / np.add.reduce(precision, -1, keepdims=True)
