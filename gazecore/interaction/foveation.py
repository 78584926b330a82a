"""The resolution that an image needs around an uncertain gaze point, and the pixels saved."""

import math
from collections import deque
from statistics import fmean

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import GazePoint

FOVEATION_COVERAGE = 0.95
# Acuity halves about 2.3° outside the fovea, and the resolvable pitch keeps rising linearly.
RING_PIXEL_PITCHES = (1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0)
_FOVEA_RADIUS_RAD = math.radians(2.5)
_HALF_ACUITY_ECCENTRICITY_RAD = math.radians(2.3)
_MAX_POINT_COUNT = 600
_MAX_EVALUATED_POINT_COUNT = 100
# (576, 2) cell centres of a 32×18 grid, in fractions of the image.
_SAMPLE_POSITIONS = np.stack(
    np.meshgrid(np.arange(0.5, 32) / 32, np.arange(0.5, 18) / 18), axis=-1
).reshape(-1, 2)


def compute_ring_radii_px(margin_px: float, distance_px: float) -> Array:
    """Return the outer radius of each ring but the last. The first is the fovea plus the margin."""
    pitch_increments = np.array(RING_PIXEL_PITCHES[1:]) - RING_PIXEL_PITCHES[1]
    radii_rad = _FOVEA_RADIUS_RAD + _HALF_ACUITY_ECCENTRICITY_RAD * pitch_increments
    return margin_px + distance_px * radii_rad


def compute_rendered_fraction(
    point: GazePoint, margin_px: float, size_px: tuple[float, float]
) -> float:
    """Return the fraction of the pixels of a `size_px` image that the rings at `point` need."""
    offsets_px = _SAMPLE_POSITIONS * size_px - (point.x, point.y)
    radii_px = compute_ring_radii_px(margin_px, point.distance_px)
    ring_indices = radii_px.searchsorted(np.linalg.norm(offsets_px, axis=1))
    return float(np.mean(np.take(RING_PIXEL_PITCHES, ring_indices) ** -2.0))


def compute_fixed_margin_px(sigmas_px: Array) -> float:
    """Return the constant radius that has `FOVEATION_COVERAGE` over frames with `sigmas_px`."""
    radii_px = np.geomspace(2 * sigmas_px.min(), 3 * sigmas_px.max(), 200)
    coverages = 1 - np.exp(-((radii_px[:, None] / sigmas_px) ** 2) / 2).mean(axis=1)
    return float(np.interp(FOVEATION_COVERAGE, coverages, radii_px))


class FoveationStatistics:
    """Compares an adaptive margin with a fixed one over the latest 600 gaze points."""

    def __init__(self) -> None:
        self._points: deque[GazePoint] = deque(maxlen=_MAX_POINT_COUNT)

    def add_point(self, point: GazePoint) -> None:
        """Record the gaze point of one frame."""
        self._points.append(point)

    def compute_rendered_fractions(
        self, size_px: tuple[float, float]
    ) -> tuple[float, float] | None:
        """Return the mean fractions for a margin that follows σ̂ and for a fixed margin.

        Both margins have the same coverage. The result is None without points.
        """
        if not self._points:
            return None
        stride = 1 + len(self._points) // _MAX_EVALUATED_POINT_COUNT
        points = list(self._points)[::stride]
        fixed_margin_px = compute_fixed_margin_px(np.array([point.sigma for point in points]))
        adaptive_fraction = fmean(
            compute_rendered_fraction(point, point.radius_px(FOVEATION_COVERAGE), size_px)
            for point in points
        )
        fixed_fraction = fmean(
            compute_rendered_fraction(point, fixed_margin_px, size_px) for point in points
        )
        return adaptive_fraction, fixed_fraction
