"""Divides the gaze into fixations that are small enough to tell neighbouring keys apart."""

import math
from dataclasses import dataclass, replace

from gazecore.geometry import UNREADABLE_SIGMA, GazePoint
from gazecore.processing import MAX_STEP_S

# Most of σ̂ is a bias that is constant during a fixation, so the radius is well below it.
_RADIUS_SIGMAS = 0.4
_MIN_RADIUS_RAD = math.radians(1.0)
_MAX_GAP_S = 0.75
_MIN_DURATION_S = 0.06


@dataclass(eq=False)
class KeyFixation:
    """A growing fixation. `point` is the mean, and `confident_s` the time that passed the gate."""

    point: GazePoint
    start_s: float
    end_s: float
    confident_s: float = 0.0
    frame_count: int = 1

    @property
    def radius_px(self) -> float:
        """The distance from `point` beyond which a frame is not part of the fixation."""
        return max(_RADIUS_SIGMAS * self.point.sigma, _MIN_RADIUS_RAD * self.point.distance_px)

    def measure_distance_px(self, point: GazePoint) -> float:
        """Return the distance from the mean to `point`."""
        return math.hypot(point.x - self.point.x, point.y - self.point.y)

    def add_point(self, point: GazePoint, t_s: float) -> None:
        """Extend the fixation to `t_s`, and add `point` to the means."""
        self.frame_count += 1
        mean = self.point
        self.point = replace(
            point,
            x=mean.x + (point.x - mean.x) / self.frame_count,
            y=mean.y + (point.y - mean.y) / self.frame_count,
            sigma=mean.sigma + (point.sigma - mean.sigma) / self.frame_count,
        )
        self.end_s = t_s


class FixationTracker:
    """Follows `current`. A blink or a brief outlier does not end it, and does not count."""

    def __init__(self) -> None:
        self.current: KeyFixation | None = None
        self._successor: KeyFixation | None = None
        self._confident_fixation: KeyFixation | None = None  # that of the previous frame

    @property
    def is_advancing(self) -> bool:
        """Whether the latest frame was confident, and part of `current`."""
        return self.current is not None and self._confident_fixation is self.current

    def update(self, point: GazePoint | None, t_s: float, is_confident: bool) -> KeyFixation | None:
        """Add a frame, and return the fixation that it ends, if any."""
        previous = self.current
        if previous and not 0 <= t_s - previous.end_s <= _MAX_GAP_S:
            self.current = None
        if point and point.angular_sigma < UNREADABLE_SIGMA and math.isfinite(point.x + point.y):
            self._add_point(point, t_s, is_confident)
        else:
            self._successor = None
            self._confident_fixation = None
        return previous if previous is not self.current else None

    def _add_point(self, point: GazePoint, t_s: float, is_confident: bool) -> None:
        for fixation in (self.current, self._successor):
            if fixation and fixation.measure_distance_px(point) <= fixation.radius_px:
                if is_confident and fixation is self._confident_fixation:
                    fixation.confident_s += min(t_s - fixation.end_s, MAX_STEP_S)
                fixation.add_point(point, t_s)
                break
        else:
            fixation = KeyFixation(point, t_s, t_s)
        if fixation.end_s - fixation.start_s >= _MIN_DURATION_S:
            self.current = fixation
        self._successor = None if fixation is self.current else fixation
        self._confident_fixation = fixation if is_confident else None
