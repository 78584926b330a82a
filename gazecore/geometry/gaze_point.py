"""A gaze point on the screen, with its uncertainty."""

import math
from dataclasses import dataclass, replace

DEFAULT_THRESHOLD = 0.07  # the thesis's plane-model σ̂ for an error of about 6 degrees
UNREADABLE_SIGMA = 0.2  # about the error of a constant prediction
CLOSED_SIGMA = 1.0  # the thesis's upper limit


def compute_radius_factor(probability: float) -> float:
    """Return the radius, in σ, that contains `probability` of an isotropic 2D Gaussian."""
    return math.sqrt(-2 * math.log1p(-probability))


def sigma_to_degrees(angular_sigma: float) -> float:
    """Convert a plane-model σ̂ to the root-mean-square angular error (equation 3.10)."""
    return math.degrees(math.atan(math.sqrt(2) * angular_sigma))


def degrees_to_sigma(error_deg: float) -> float:
    """Convert a root-mean-square angular error to a plane-model σ̂."""
    return math.tan(math.radians(error_deg)) / math.sqrt(2)


@dataclass(frozen=True)
class GazePoint:
    """A gaze point, modelled as an isotropic Gaussian. It may lie off the screen.

    Attributes
    ----------
    x, y : float
        Pixels from the screen's top left corner.
    sigma : float
        The standard deviation along each axis, in pixels.
    distance_px : float
        The distance from the eyes to the screen in pixels, which converts pixels to angles.
    """

    x: float
    y: float
    sigma: float
    distance_px: float

    @property
    def angular_sigma(self) -> float:
        """σ̂ as an angle at the eye, on the scale of the plane model."""
        return self.sigma / self.distance_px

    def is_confident(self, threshold: float = DEFAULT_THRESHOLD) -> bool:
        """Test the point against the confidence gate.

        Parameters
        ----------
        threshold : float
            The exclusive upper limit of `angular_sigma`. Values above 0.2 act as 0.2, so that
            closed or hidden eyes never pass.

        Returns
        -------
        bool
        """
        return self.angular_sigma < min(threshold, UNREADABLE_SIGMA)

    def mark_unreliable(self) -> GazePoint:
        """Return a copy whose σ̂ is too large to pass any threshold."""
        return replace(self, sigma=max(self.sigma, 1.001 * UNREADABLE_SIGMA * self.distance_px))

    def radius_px(self, probability: float = 0.95) -> float:
        """Return the radius of the circle that contains the true gaze with `probability`.

        Parameters
        ----------
        probability : float
            At least 0 and less than 1.

        Returns
        -------
        float
            The radius in pixels: 2.448 `sigma` at the default probability.
        """
        return self.sigma * compute_radius_factor(probability)
