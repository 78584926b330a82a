"""Selectable rectangles."""

from dataclasses import dataclass
from itertools import product

from gazecore.geometry import Rect

DELIBERATE_DWELL_MULTIPLIER = 2.5  # outlasts the reading of a label, for costly actions


@dataclass(frozen=True)
class _NameField:
    """Puts `name` before the fields of `Rect` in the signature of `Target`."""

    name: str


@dataclass(frozen=True)
class Target(Rect, _NameField):
    """A rectangle that a dwell can select.

    Parameters
    ----------
    name
        An identifier that is unique among the targets of one frame.
    left, top, width, height
        The bounds, in the pixels of the gaze point.
    dwell_multiplier
        The factor on `DwellConfig.duration_s` for this target.
    """

    dwell_multiplier: float = 1.0


def create_grid(
    width_px: float, height_px: float, column_count: int, row_count: int, gap_px: float
) -> list[Target]:
    """Return equal targets that fill an area, in row-major order and named "1", "2" and so on."""
    pitch_x_px = (width_px - gap_px) / column_count
    pitch_y_px = (height_px - gap_px) / row_count
    cells = product(range(row_count), range(column_count))
    return [
        Target(
            name=str(number),
            left=gap_px + column_index * pitch_x_px,
            top=gap_px + row_index * pitch_y_px,
            width=pitch_x_px - gap_px,
            height=pitch_y_px - gap_px,
        )
        for number, (row_index, column_index) in enumerate(cells, start=1)
    ]
