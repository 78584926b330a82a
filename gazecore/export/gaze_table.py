"""The gaze points of one run, with the fixations and blinks in them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gazecore.errors import SourceError
from gazecore.export.track_csv import format_track_row
from gazecore.geometry import GazePoint
from gazecore.processing import FixationDetector, Sample
from gazecore.recording import Event
from gazecore.storage import Row, read_table

_POINT_COLUMNS = ("x", "y", "sigma", "distance_px")  # the fields of GazePoint
_NULLABLE_COLUMNS = (
    *_POINT_COLUMNS,
    *("origin_z_mm", "right_closed", "left_closed", "screen_w_px", "screen_h_px"),
)
_REQUIRED_COLUMNS = ("frame", "t", *_NULLABLE_COLUMNS)
_ROW_DTYPE = np.dtype([(column, float) for column in (*_REQUIRED_COLUMNS, "confident")])
_MAX_BLINK_DURATION_S = 1.0


class RowSpan(NamedTuple):
    """An inclusive range of row indices."""

    first_row: int
    last_row: int


class GazeTable:
    """The exported columns of `gazedemo track`, with a recording's events.

    `rows` is a structured array with NaN for missing values. Raises `SourceError`, naming
    `source_path`, unless it has a gaze point and two or more rows in order of time.
    """

    def __init__(self, source_path: Path, rows: NDArray[Any], events: Sequence[Event] = ()) -> None:
        _check_rows(source_path, rows)
        self.rows = rows
        self.events = events

    @classmethod
    def read_track_csv(cls, path: Path) -> Self:
        """Read a table that `gazedemo track` wrote."""
        records = map(_parse_row, read_table(path, _REQUIRED_COLUMNS))
        return cls(path, np.fromiter(records, _ROW_DTYPE))

    @classmethod
    def from_samples(
        cls, source_path: Path, samples: Iterable[Sample], events: Sequence[Event] = ()
    ) -> Self:
        """Build the table from `samples`, rounded as `gazedemo track` writes them."""
        records = (
            tuple(float(cells.get(column, "nan")) for column in (*_REQUIRED_COLUMNS, "confident"))
            for cells in map(format_track_row, samples)
        )
        return cls(source_path, np.fromiter(records, _ROW_DTYPE), events)

    @cached_property
    def eyes_closed(self) -> NDArray[np.bool_]:
        """For each row, whether both eyes are closed."""
        return (self.rows["right_closed"] == 1) & (self.rows["left_closed"] == 1)

    @cached_property
    def is_confident(self) -> NDArray[np.bool_]:
        """For each row, the pipeline's `Sample.is_confident`."""
        return (self.rows["confident"] == 1) & np.isfinite(self.rows["x"] + self.rows["y"])

    @cached_property
    def fixations(self) -> list[RowSpan]:
        """The fixations among the confident rows."""
        detector = FixationDetector()
        confident_rows = self.rows[["t", *_POINT_COLUMNS]][self.is_confident]
        fixations = []
        for t_s, *point_fields in map(np.void.item, confident_rows):
            if fixation := detector.update(GazePoint(*point_fields), t_s):
                fixations.append(fixation)
        if fixation := detector.end_fixation():
            fixations.append(fixation)
        intervals_s = [(fixation.start_s, fixation.end_s) for fixation in fixations]
        return [RowSpan(*pair) for pair in self.rows["t"].searchsorted(intervals_s).tolist()]

    @cached_property
    def blinks(self) -> list[RowSpan]:
        """The runs of rows in which both eyes are closed for under a second."""
        times_s = self.rows["t"]
        edges = np.flatnonzero(np.diff(self.eyes_closed, prepend=False, append=False))
        return [
            RowSpan(start, stop - 1)
            for start, stop in edges.reshape(-1, 2).tolist()
            if times_s[stop - 1] - times_s[start] < _MAX_BLINK_DURATION_S
        ]

    def compute_median(self, column: str) -> float:
        """Return the median of the values of `column` that are not missing."""
        return float(np.nanmedian(self.rows[column]))

    def build_gaze_columns(self) -> dict[str, NDArray[Any]]:
        """Return `x`, `y`, `sigma` and `confident`. Closed eyes have no position."""
        columns = {
            column: np.where(self.eyes_closed, np.nan, self.rows[column])
            for column in ("x", "y", "sigma")
        }
        return {**columns, "confident": self.is_confident.astype(int)}


def _parse_row(row: Row) -> tuple[float, ...]:
    values = {"frame": row.parse_number("frame"), "t": row.parse_number("t")}
    values |= {column: row.parse_optional_number(column) for column in _NULLABLE_COLUMNS}
    if values["distance_px"] <= 0:
        raise row.create_error(f"distance_px must be positive, not {values['distance_px']:g}")
    if "confident" in row.cells:
        confident = row.parse_optional_number("confident")
    else:  # release 0.1 did not write the column, and always used the default threshold
        confident = GazePoint(*(values[column] for column in _POINT_COLUMNS)).is_confident()
    return *values.values(), confident


def _check_rows(source_path: Path, rows: NDArray[Any]) -> None:
    if not (rows["sigma"] > 0).any():
        raise SourceError(
            f"{source_path} has no gaze points to export: they need a face and a profile"
        )
    if len(rows) < 2:
        raise SourceError(f"{source_path} has 1 frame, and an export needs two or more")
    times_s = rows["t"]
    unordered_rows = np.flatnonzero(np.diff(times_s) <= 0) + 1
    if unordered_rows.size:
        index = unordered_rows[0]
        raise SourceError(
            f"{source_path}: column t must increase, but frame {rows['frame'][index]:.0f} has "
            f"{times_s[index]} after {times_s[index - 1]}"
        )
