"""The CSV table of `gazedemo track`, with one row for each frame."""

import codecs
import csv
from pathlib import Path
from typing import IO

from gazecore.estimation import Ray
from gazecore.processing import Sample
from gazecore.storage import escape_formula

_RAY_COLUMNS = (
    *("origin_x_mm", "origin_y_mm", "origin_z_mm"),
    *("direction_x", "direction_y", "direction_z", "ray_sigma"),
)
_EYE_PREFIXES = ("right_", "left_")
# Every release writes these columns. New ones are appended, so that their indices are stable.
_BASE_COLUMNS = (
    *("frame", "t", "face", "x", "y", "sigma", "x_filtered", "y_filtered"),
    *_RAY_COLUMNS,
    *(prefix + column for prefix in _EYE_PREFIXES for column in (*_RAY_COLUMNS, "closed")),
    *("distance_px", "screen_w_px", "screen_h_px", "image", "live"),
)
_COLUMNS = (*_BASE_COLUMNS, "confident")
_MAX_LINE_LENGTH = 4096


class TrackCsvWriter:
    """Writes samples to a binary `file` as UTF-8, and flushes each row."""

    def __init__(self, file: IO[bytes], is_live: bool) -> None:
        self._file = file
        self._is_live = is_live
        self._writer = csv.DictWriter(
            codecs.getwriter("utf-8")(file), _COLUMNS, lineterminator="\n"
        )
        self._writer.writeheader()

    def write_sample(self, sample: Sample) -> None:
        """Append the row of `sample`."""
        self._writer.writerow({**format_track_row(sample), "live": str(int(self._is_live))})
        self._file.flush()


def is_reproducible_track(path: Path) -> bool:
    """Return True if `path` is the table of a file source. A camera's rows exist nowhere else."""
    with path.open(encoding="utf-8", errors="replace") as file:
        reader = csv.DictReader(file.readline(_MAX_LINE_LENGTH) for _ in range(2))
        first_row = next(reader, {})
    return tuple(first_row) in (_BASE_COLUMNS, _COLUMNS) and first_row["live"] == "0"


def format_track_row(sample: Sample) -> dict[str, str]:
    """Return the cells of `sample` by column, without those that have no value."""
    frame = sample.frame
    cells = {
        "frame": str(frame.index),
        "t": f"{frame.t_s:.4f}",
        "face": str(int(sample.seen is not None)),
        "image": escape_formula(frame.file_name or "", "./"),
        "confident": str(int(sample.is_confident)),
    }
    if observation := sample.seen:
        cells |= _format_ray("", observation.ray)
        for prefix, eye in zip(_EYE_PREFIXES, observation.eyes, strict=True):
            cells |= _format_ray(prefix, eye)
            cells[f"{prefix}closed"] = str(int(eye.closed))
    if profile := sample.profile:
        cells["screen_w_px"] = f"{profile.screen.width_px:g}"
        cells["screen_h_px"] = f"{profile.screen.height_px:g}"
    if point := sample.point:
        cells["x"] = f"{point.x:.2f}"
        cells["y"] = f"{point.y:.2f}"
        cells["sigma"] = f"{point.sigma:.2f}"
        cells["distance_px"] = f"{point.distance_px:.1f}"
    if filtered := sample.filtered:
        cells["x_filtered"] = f"{filtered.x:.2f}"
        cells["y_filtered"] = f"{filtered.y:.2f}"
    return cells


def _format_ray(prefix: str, ray: Ray) -> dict[str, str]:
    cells = [f"{value:.2f}" for value in ray.origin_mm]
    cells += [f"{value:.6f}" for value in (*ray.direction, ray.sigma)]
    return {prefix + column: cell for column, cell in zip(_RAY_COLUMNS, cells, strict=True)}
