"""Recognises the slow horizontal progress of reading, which σ̂ would hide in one fixation."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from gazecore.geometry import GazePoint

type TimedPoint = tuple[float, GazePoint]

BIN_S = 0.3  # about one fixation in reading, and one period of a nystagmus
_BIN_COUNT = 4  # one saccade changes at most two of the three differences
_MIN_ADVANCE_RAD = 0.008
_MIN_ADVANCE_SIGMAS = 0.1
_MAX_SACCADE_RAD = 0.1  # a larger one goes to another object, or to the next line
_MAX_SLOPE = 0.5


class ReadingDetector:
    """Detects 1.2 s of progress to the left or to the right."""

    def __init__(self) -> None:
        self.last_reading_s = -math.inf
        self._points: deque[TimedPoint] = deque()

    def add_point(self, point: GazePoint, t_s: float) -> None:
        """Add a confident `point`, and set `last_reading_s` to `t_s` if the user is reading."""
        points = self._points
        if points and t_s < points[-1][0]:
            points.clear()
            self.last_reading_s = -math.inf
        # A saccade may span two frames.
        max_saccade_px = _MAX_SACCADE_RAD * point.distance_px
        if len(points) > 1 and abs(point.x - points[-2][1].x) > max_saccade_px:
            points.clear()
        points.append((t_s, point))
        while t_s - points[0][0] >= _BIN_COUNT * BIN_S:
            points.popleft()
        shifts_px = compute_shifts_px(points, t_s, _BIN_COUNT)
        if not shifts_px:
            return
        min_advance_px = max(
            _MIN_ADVANCE_RAD * point.distance_px, _MIN_ADVANCE_SIGMAS * point.sigma
        )
        x_shifts_px, y_shifts_px = zip(*shifts_px, strict=True)
        total_px = sum(x_shifts_px)
        is_advancing = all(
            math.copysign(1, total_px) * shift_px > min_advance_px for shift_px in x_shifts_px
        )
        if is_advancing and sum(map(abs, y_shifts_px)) < _MAX_SLOPE * abs(total_px):
            self.last_reading_s = t_s


def compute_shifts_px(
    points: Iterable[TimedPoint], t_s: float, bin_count: int
) -> list[tuple[float, float]]:
    """Return the differences between the means of the last `bin_count` intervals of 0.3 s.

    The result is empty if an interval has no point.
    """
    bins: list[list[GazePoint]] = [[] for _ in range(bin_count)]
    for point_s, point in points:
        if (index := int((t_s - point_s) / BIN_S)) < bin_count:
            bins[-1 - index].append(point)
    if not all(bins):
        return []
    means = [
        (fmean([point.x for point in members]), fmean([point.y for point in members]))
        for members in bins
    ]
    return [
        (x - previous_x, y - previous_y) for (previous_x, previous_y), (x, y) in pairwise(means)
    ]
