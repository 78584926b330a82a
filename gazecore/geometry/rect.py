"""An axis-aligned rectangle on the screen."""

import math
from dataclasses import dataclass

from gazecore.geometry.gaze_point import GazePoint


@dataclass(frozen=True)
class Rect:
    """A rectangle in screen pixels."""

    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        """The x and y of the centre."""
        return self.left + self.width / 2, self.top + self.height / 2

    def compute_distance_px(self, point: GazePoint) -> float:
        """Return the distance from `point` to the nearest edge, or 0 if it is inside."""
        centre_x, centre_y = self.centre
        dx_px = max(abs(point.x - centre_x) - self.width / 2, 0)
        dy_px = max(abs(point.y - centre_y) - self.height / 2, 0)
        return math.hypot(dx_px, dy_px)

    def compute_probability(self, point: GazePoint) -> float:
        """Return the probability that the true gaze is inside, under the Gaussian of `point`."""
        x_probability = _integrate_gaussian(self.left - point.x, self.width, point.sigma)
        y_probability = _integrate_gaussian(self.top - point.y, self.height, point.sigma)
        return x_probability * y_probability


def _integrate_gaussian(start: float, length: float, sigma: float) -> float:
    scale = math.sqrt(2) * sigma
    return (math.erf((start + length) / scale) - math.erf(start / scale)) / 2
