"""Writes a `GazeTable` as CSV or Parquet, with one row for each frame."""

import csv
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazecore.errors import MissingDependencyError
from gazecore.export.gaze_table import GazeTable, RowSpan
from gazecore.recording import escape_event_text
from gazecore.storage import atomic_path, atomic_write

_CHUNK_ROW_COUNT = 10_000
_TIME_RESOLUTION_S = 1e-4  # of column t; event times have more decimals


def write_csv(table: GazeTable, path: Path) -> None:
    """Write `table` to `path` atomically. Missing values are empty cells."""
    columns = _build_columns(table)
    with (
        atomic_path(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(iterate_rows(columns, missing_value=""))


def write_parquet(table: GazeTable, path: Path) -> None:
    """Write `table` to `path` atomically. Missing values are null."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        raise MissingDependencyError(
            'Parquet needs pyarrow: pip install "gazedemo[parquet]"'
        ) from error
    arrays = {
        name: pyarrow.array(values, from_pandas=True)  # converts NaN to null
        for name, values in _build_columns(table).items()
    }
    with atomic_write(path) as file:
        parquet.write_table(pyarrow.table(arrays), file)


def iterate_rows(columns: Mapping[str, NDArray[Any]], missing_value: str) -> Iterator[list[object]]:
    """Yield the rows of `columns` as Python values, with `missing_value` for NaN."""
    row_count = max(map(len, columns.values()))
    for start in range(0, row_count, _CHUNK_ROW_COUNT):
        chunks = [values[start : start + _CHUNK_ROW_COUNT].tolist() for values in columns.values()]
        for row in zip(*chunks, strict=True):
            yield [
                missing_value if isinstance(cell, float) and math.isnan(cell) else cell
                for cell in row
            ]


def _build_columns(table: GazeTable) -> dict[str, NDArray[Any]]:
    row_count = len(table.rows)
    return {
        "frame": table.rows["frame"].astype(int),
        "t": table.rows["t"],
        **table.build_gaze_columns(),
        "distance_mm": table.rows["origin_z_mm"],
        "fixation": np.where(table.is_confident, _number_spans(table.fixations, row_count), 0),
        "blink": _number_spans(table.blinks, row_count),
        "event": _build_event_column(table),
    }


def _number_spans(spans: Iterable[RowSpan], row_count: int) -> NDArray[Any]:
    """Return each row's span number, counted from 1, or 0 outside `spans`."""
    numbers = np.zeros(row_count, int)
    for number, span in enumerate(spans, start=1):
        numbers[span.first_row : span.last_row + 1] = number
    return numbers


def _build_event_column(table: GazeTable) -> NDArray[Any]:
    times_s = np.ascontiguousarray(table.rows["t"])
    cells = np.full(len(times_s), "", object)
    for event in table.events:
        row = min(int(times_s.searchsorted(event.t_s - _TIME_RESOLUTION_S)), len(times_s) - 1)
        cells[row] = (
            f"{cells[row]}; {event.label}" if cells[row] else escape_event_text(event.label)
        )
    return cells
