"""The heavy-tailed distribution of a fixation's error."""

import math

from gazecore.arrays import Array

# The integral of the density along a ray, over its peak value and the scale.
_RAY_INTEGRAL = 3 * math.pi / 8


def compute_student_density(squared_errors_px2: Array, variances_px2: Array | float) -> Array:
    """Return the density of a bivariate Student distribution with four degrees of freedom."""
    return (1 + squared_errors_px2 / (4 * variances_px2)) ** -3 / (2 * math.pi * variances_px2)


def compute_region_density(
    distances_px: Array, widths_px: Array, heights_px: Array, scale_px: float
) -> Array:
    """Return the density at `distances_px` from rectangles in which it is constant."""
    point_area_px2 = 2 * math.pi * scale_px**2
    edge_areas_px2 = 2 * (widths_px + heights_px) * _RAY_INTEGRAL * scale_px
    normalisers = 1 + (widths_px * heights_px + edge_areas_px2) / point_area_px2
    return compute_student_density(distances_px**2, scale_px**2) / normalisers
