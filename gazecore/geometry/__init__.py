"""Rays, screens, rectangles and gaze points."""

from gazecore.geometry.gaze_point import (
    CLOSED_SIGMA,
    DEFAULT_THRESHOLD,
    UNREADABLE_SIGMA,
    GazePoint,
    compute_radius_factor,
    degrees_to_sigma,
    sigma_to_degrees,
)
from gazecore.geometry.rays import (
    MIN_INCIDENCE,
    build_cross_matrix,
    build_rotation,
    compute_eye_weights,
    compute_image_direction,
    compute_plane_error,
    compute_ray_direction,
    cross,
    dot,
    intersect_screen_mm,
    norm,
    normalise_vectors,
)
from gazecore.geometry.rect import Rect
from gazecore.geometry.screen import FIELD_OF_VIEW_RANGE_DEG, Screen

__all__ = [
    "CLOSED_SIGMA",
    "DEFAULT_THRESHOLD",
    "FIELD_OF_VIEW_RANGE_DEG",
    "MIN_INCIDENCE",
    "UNREADABLE_SIGMA",
    "GazePoint",
    "Rect",
    "Screen",
    "build_cross_matrix",
    "build_rotation",
    "compute_eye_weights",
    "compute_image_direction",
    "compute_plane_error",
    "compute_radius_factor",
    "compute_ray_direction",
    "cross",
    "degrees_to_sigma",
    "dot",
    "intersect_screen_mm",
    "norm",
    "normalise_vectors",
    "sigma_to_degrees",
]
