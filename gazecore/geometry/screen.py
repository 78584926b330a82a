"""The dimensions of a screen, and the position of its camera."""

import math
from dataclasses import dataclass

import numpy as np

FIELD_OF_VIEW_RANGE_DEG = (20, 150)


@dataclass(frozen=True)
class Screen:
    """A screen and its camera. Calibration fits each measurement that is None.

    The field names are keys in profiles and recordings.

    Parameters
    ----------
    width_px, height_px : float
        The resolution.
    size_mm : (float, float), optional
        The width and height of the display area.
    camera_mm : (float, float), optional
        The camera's position, to the right of and below the display area's top left corner.
    field_of_view_deg : float, optional
        The camera's diagonal field of view, from 20 to 150.

    Raises
    ------
    ValueError
        If a size is not positive, a number is not finite, a pair has another length, or the field
        of view is out of range.
    """

    width_px: float
    height_px: float
    size_mm: tuple[float, float] | None = None
    camera_mm: tuple[float, float] | None = None
    field_of_view_deg: float | None = None

    def __post_init__(self) -> None:
        # Values arrive as lists from JSON, and as NumPy values from callers.
        for name, argument in vars(self).items():
            value = np.asarray(argument).tolist()
            object.__setattr__(self, name, tuple(value) if isinstance(value, list) else value)
        if not all(0 < side < math.inf for side in (*self.size_px, *(self.size_mm or ()))):
            raise ValueError(f"a screen's width and height must be positive numbers: {self}")
        if not all(map(math.isfinite, self.camera_mm or ())):
            raise ValueError(f"camera_mm must be finite, not {self.camera_mm}")
        if any(pair is not None and len(pair) != 2 for pair in (self.size_mm, self.camera_mm)):
            raise ValueError(f"size_mm and camera_mm must each be a pair of numbers: {self}")
        min_deg, max_deg = FIELD_OF_VIEW_RANGE_DEG
        if self.field_of_view_deg is not None and not min_deg <= self.field_of_view_deg <= max_deg:
            raise ValueError(
                f"the field of view must be from {min_deg} to {max_deg} degrees, "
                f"not {self.field_of_view_deg}"
            )

    @property
    def size_px(self) -> tuple[float, float]:
        """The width and the height."""
        return self.width_px, self.height_px

    @property
    def diagonal_px(self) -> float:
        """The length of the diagonal."""
        return math.hypot(*self.size_px)
