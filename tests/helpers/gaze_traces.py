"""Synthetic sequences of gaze points, for the selectors."""

import math
from dataclasses import replace

FPS = 30


def expand_segments(*segments, fps=FPS):
    """Return a point for each frame. A segment is a point, or None, and a duration in seconds."""
    return [point for point, duration_s in segments for _ in range(round(duration_s * fps))]


def insert_outliers(points, outlier, period):
    """Return `points` with every `period`th one replaced by `outlier`."""
    return [outlier if number % period == 0 else point for number, point in enumerate(points, 1)]


def add_nystagmus(point, t_s):
    """Return `point` with a horizontal oscillation of ±3° at 3 Hz."""
    amplitude_px = math.radians(3) * point.distance_px
    return replace(point, x=point.x + amplitude_px * math.sin(math.tau * 3 * t_s))
