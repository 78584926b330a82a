"""Online fixation detection by a dispersion threshold."""

import math
from dataclasses import dataclass

from gazecore.geometry import GazePoint

MAX_STEP_S = 0.25  # a longer interval between frames is a gap in the data
DISPERSION_SIGMAS = 1.5
_MIN_DURATION_S = 0.1
_MIN_RADIUS_RAD = math.radians(1.5)


@dataclass(frozen=True)
class Fixation:
    """The mean position, in pixels, of the gaze points from `start_s` to `end_s`."""

    x: float
    y: float
    start_s: float
    end_s: float
    frame_count: int = 1

    @property
    def duration_s(self) -> float:
        """The time from the first point to the last."""
        return self.end_s - self.start_s

    def contains_point(self, point: GazePoint, min_radius_px: float = 0.0) -> bool:
        """Return whether `point` is within 1.5 σ̂, or within `min_radius_px`, of the mean."""
        radius_px = max(DISPERSION_SIGMAS * point.sigma, min_radius_px)
        return math.hypot(point.x - self.x, point.y - self.y) <= radius_px

    def with_point(self, point: GazePoint, t_s: float) -> Fixation:
        """Return a copy that ends at `t_s`, with `point` added to the mean."""
        frame_count = self.frame_count + 1
        x = self.x + (point.x - self.x) / frame_count
        y = self.y + (point.y - self.y) / frame_count
        return Fixation(x, y, self.start_s, t_s, frame_count)


class FixationDetector:
    """Groups consecutive points that stay within 1.5 σ̂, and at least 1.5°, of their mean."""

    def __init__(self) -> None:
        self.current: Fixation | None = None

    def update(self, point: GazePoint | None, t_s: float) -> Fixation | None:
        """Add `point`, and return the fixation that it ends, if any.

        The detector applies no gate: pass None for a sample that is not confident.
        """
        if point is None:
            return None
        current = self.current
        if (
            current is not None
            and 0 <= t_s - current.end_s <= MAX_STEP_S
            and current.contains_point(point, _MIN_RADIUS_RAD * point.distance_px)
        ):
            self.current = current.with_point(point, t_s)
            return None
        ended_fixation = self.end_fixation()
        self.current = Fixation(point.x, point.y, t_s, t_s)
        return ended_fixation

    def end_fixation(self) -> Fixation | None:
        """End the current fixation, and return it if it lasted at least 0.1 s."""
        fixation = self.current
        self.current = None
        return fixation if fixation and fixation.duration_s >= _MIN_DURATION_S else None
