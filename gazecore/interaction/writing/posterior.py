"""The probability that a fixation is on each key, or on something that is not a key."""

from collections.abc import Sequence

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.writing.keys import Key
from gazecore.text import compute_region_density

_SCALE_SIGMAS = 0.7
_MIN_SCALE_RAD = 0.005
_LABEL_FRACTION = 0.35  # of a key's width and height, within which the user fixates
_TEXT_PRIOR = 0.06
_NEIGHBOUR_PRIOR = 0.1
_ELSEWHERE_PRIOR = 0.01


class RegionSet:
    """Rectangles, of which the user fixates the central `fraction` on each axis."""

    def __init__(self, rects: Sequence[Rect], fraction: float = 1.0) -> None:
        self._centres_px = np.reshape([rect.centre for rect in rects], (-1, 2))
        self._sizes_px = fraction * np.reshape([(r.width, r.height) for r in rects], (-1, 2))

    def compute_densities(self, point: GazePoint) -> Array:
        """Return the likelihood of `point`, per square pixel, for a fixation on each region."""
        gaps_px = np.maximum(abs(self._centres_px - (point.x, point.y)) - self._sizes_px / 2, 0)
        scale_px = max(_SCALE_SIGMAS * point.sigma, _MIN_SCALE_RAD * point.distance_px)
        widths_px, heights_px = self._sizes_px.T
        return compute_region_density(np.hypot(*gaps_px.T), widths_px, heights_px, scale_px)


class KeyPosterior:
    """Weighs `keys` against `text_rects`, `neighbours`, and a look away from `area`."""

    def __init__(
        self,
        keys: Sequence[Key],
        area: Rect,
        text_rects: Sequence[Rect],
        neighbours: Sequence[Rect],
    ) -> None:
        self._keys = RegionSet([key.rect for key in keys], _LABEL_FRACTION)
        self._priors = np.array([key.face.prior for key in keys])
        self._texts = RegionSet(text_rects)
        self._neighbours = RegionSet(neighbours)
        self._elsewhere_weight = _ELSEWHERE_PRIOR / max(area.width * area.height, 1)

    def find_nearest_key(self, point: GazePoint) -> int:
        """Return the index of the likeliest key, if all had one prior."""
        return int(self._keys.compute_densities(point).argmax())

    def compute_probabilities(self, point: GazePoint) -> tuple[Array, float]:
        """Return the probability of each key, and that of the gaze being off the keyboard."""
        weights = self._priors * self._keys.compute_densities(point)
        text_weight = _TEXT_PRIOR * self._texts.compute_densities(point).sum()
        outside_weight = _NEIGHBOUR_PRIOR * self._neighbours.compute_densities(point).sum()
        outside_weight += self._elsewhere_weight
        total_weight = weights.sum() + text_weight + outside_weight
        return weights / total_weight, float(outside_weight / total_weight)
