"""Writes a `GazeTable` as the eye-tracking files of BIDS 1.11."""

import gzip
import json
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gazecore.errors import ConfigError
from gazecore.export.gaze_table import GazeTable
from gazecore.export.tabular import iterate_rows
from gazecore.export.transaction import write_files_atomically
from gazecore.recording import escape_event_text

_MISSING_VALUE = "n/a"
_RUN_FILE_SUFFIXES = (
    "recording-eye1_physio.tsv.gz",
    "recording-eye1_physio.json",
    "recording-eye1_physioevents.tsv.gz",
    "recording-eye1_physioevents.json",
    "events.tsv",
    "events.json",
)
_SAMPLE_COLUMNS = {  # description and unit
    "timestamp": ("The frame's own time", "s"),
    "x_coordinate": ("Unfiltered gaze, from the left edge", "pixel"),
    "y_coordinate": ("Unfiltered gaze, from the top edge", "pixel"),
    "sigma": ("Expected error on each axis; the 95% radius is 2.448 times this", "pixel"),
    "confident": ("1 where the expected error is under 5.7 degrees", _MISSING_VALUE),
}
_SERVED_CONFIDENCE_DESCRIPTION = "1 where the sample was served as valid during the recording"
_EVENT_COLUMNS = ("onset", "duration", "trial_type")
_TSV_SEPARATORS = re.compile(r"[\t\r\n]+")


def get_bids_paths(root: Path, subject: str, task: str) -> list[Path]:
    """Return the files of one run in the data set `root`. Raise `ConfigError` for a bad label."""
    for label in (subject, task):
        if not (label.isascii() and label.isalnum()):
            raise ConfigError(f"a BIDS label must have only letters and digits, not {label!r}")
    directory = root / f"sub-{subject}" / "beh"
    return [directory / f"sub-{subject}_task-{task}_{suffix}" for suffix in _RUN_FILE_SUFFIXES]


def write_bids(
    table: GazeTable,
    root: Path,
    subject: str,
    task: str,
    screen_size_mm: Sequence[float] | None = None,
    has_served_confidence: bool = False,
) -> None:
    """Add or replace one run in the data set `root`. On `OutputError`, nothing has changed.

    `screen_size_mm` defaults to the fitted size. `has_served_confidence` states that the table's
    confidence is that of a live run, whose threshold need not be the default.
    """
    period_s = float(np.median(np.diff(table.rows["t"])))
    screen = _describe_screen(table, screen_size_mm)
    samples = iterate_rows({"t": table.rows["t"], **table.build_gaze_columns()}, _MISSING_VALUE)
    sample_metadata = _describe_samples(task, period_s, screen["ScreenDistance"])
    if has_served_confidence:
        sample_metadata["confident"]["Description"] = _SERVED_CONFIDENCE_DESCRIPTION
    event_metadata = {
        "TaskName": task,
        "StimulusPresentation": screen,
        "detail": {"Description": "A marker's text, or what else the event carried"},
    }
    run_contents = (  # in the order of _RUN_FILE_SUFFIXES
        gzip.compress(_encode_tsv(samples), mtime=0),
        _encode_json(sample_metadata),
        gzip.compress(_encode_tsv(_list_eye_events(table, period_s)), mtime=0),
        _encode_json({"Columns": _EVENT_COLUMNS, "OnsetSource": "timestamp"}),
        _encode_tsv(_list_task_events(table)),
        _encode_json(event_metadata),
    )
    contents = dict(zip(get_bids_paths(root, subject, task), run_contents, strict=True))
    description_path = root / "dataset_description.json"
    if not description_path.exists():
        description = {"Name": root.resolve().name, "BIDSVersion": "1.11.0"}
        contents[description_path] = _encode_json(description)
    write_files_atomically(contents)


def _describe_screen(table: GazeTable, size_mm: Sequence[float] | None) -> dict[str, Any]:
    distance_mm = table.compute_median("origin_z_mm")
    size_px = [round(table.compute_median(column)) for column in ("screen_w_px", "screen_h_px")]
    if size_mm is None:
        distance_px = table.compute_median("distance_px")
        size_mm = [side_px * distance_mm / distance_px for side_px in size_px]
    return {
        "ScreenDistance": round(distance_mm / 1000, 3),
        "ScreenOrigin": ["top", "left"],
        "ScreenResolution": size_px,
        "ScreenSize": [round(side_mm / 1000, 3) for side_mm in size_mm],
    }


def _describe_samples(task: str, period_s: float, distance_m: float) -> dict[str, Any]:
    metadata: dict[str, Any] = {
        "TaskName": task,
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "SamplingFrequency": round(1 / period_s, 2),
        "StartTime": 0,
        "Manufacturer": "gazedemo",
        "SoftwareVersions": version("gazedemo"),
        "EyeTrackerDistance": distance_m,
        "Columns": list(_SAMPLE_COLUMNS),
    }
    for column, (description, unit) in _SAMPLE_COLUMNS.items():
        metadata[column] = {"Description": description, "Units": unit}
    return metadata


def _list_eye_events(table: GazeTable, period_s: float) -> list[tuple[float, float, str]]:
    """Return the onset, duration and type of each fixation and blink, in order of onset."""
    times_s = table.rows["t"]
    rows = []
    for event_type, spans in (("fixation", table.fixations), ("blink", table.blinks)):
        for span in spans:
            onset_s = times_s[span.first_row]
            duration_s = round(times_s[span.last_row] - onset_s + period_s, 4)
            rows.append((onset_s, duration_s, event_type))
    return sorted(rows)


def _list_task_events(table: GazeTable) -> list[tuple[object, ...]]:
    """Return the rows of `events.tsv`: a header, the whole run, and the recording's events."""
    start_s = table.rows["t"][0]
    run_duration_s = round(table.rows["t"][-1] - start_s, 4)
    rows: list[tuple[object, ...]] = [
        (*_EVENT_COLUMNS, "detail"),
        (0, run_duration_s, "tracking", _MISSING_VALUE),
    ]
    for event in table.events:
        onset_s = round(event.t_s - start_s, 4)
        rows.append((onset_s, 0, _format_text(event.name), _format_text(event.detail)))
    return rows


def _format_text(text: str) -> str:
    """Return `text` as a TSV cell. The BIDS validator splits at a tab even inside quotes."""
    cell = escape_event_text(_TSV_SEPARATORS.sub(" ", text))
    if cell.startswith('"'):  # a TSV reader would remove this quote
        return '"' + cell.replace('"', '""') + '"'
    return cell or _MISSING_VALUE


def _encode_tsv(rows: Iterable[Iterable[object]]) -> bytes:
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def _encode_json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, indent=2).encode()
