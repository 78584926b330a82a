"""The stored form of a profile."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from gazecore.calibration.fit_cache import FitCache
from gazecore.calibration.selection import MAX_FRAMES_PER_FIXATION, MAX_PROFILE_FRAMES
from gazecore.calibration.sessions import ErrorMeasurement, Session
from gazecore.calibration.setup import EyeSelection
from gazecore.errors import ProfileError
from gazecore.estimation import (
    CROP_HEIGHT_PX,
    CROP_WIDTH_PX,
    GEOMETRY_SHAPES,
    Background,
    NormalisedEyes,
)
from gazecore.geometry import Screen
from gazecore.storage import ArchiveFormat

PROFILE_FORMAT = ArchiveFormat("profile", 2, ProfileError, max_megabytes=16)
# These arrays have one row for each frame, and then the listed axes.
_ROW_SHAPES = {"targets_px": (2,), "crops": (2, CROP_HEIGHT_PX, CROP_WIDTH_PX), **GEOMETRY_SHAPES}
_TEXT_KEYS = ("model_hash", "person", "camera_name", "screen_name")
_FORMAT_1_DEFAULTS = {
    "eyes": "both",
    "recentring_zoom_uncertainty": 0.0,
    "sessions": [],
    "error_history": [],
    "fixation_count": 0,
}


def write_profile_fields(path: Path, fields: Mapping[str, Any], fit_cache: FitCache | None) -> None:
    """Write the `Profile` fields in `fields` to `path`."""
    rows = [{"crops": view.crops, **view.get_geometry()} for view in fields["views"]]
    arrays: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
    arrays["targets_px"] = fields["targets_px"]
    if background := fields["background"]:
        arrays |= background.to_arrays()
    if fit_cache:
        arrays |= fit_cache.to_arrays()
    header = {
        "screen": asdict(fields["screen"]),
        "screen_origin_px": fields["screen_origin_px"],
        "sessions": fields["sessions"],
        "error_history": fields["error_history"],
        "fixation_count": fields["fixation_count"],
        "eyes": fields["eyes"].value,
        "recentring_frames": fields["recentring_frame_count"],
        "recentring_zoom_uncertainty": fields["recentring_zoom_uncertainty"],
        **{key: fields[key] for key in _TEXT_KEYS},
    }
    PROFILE_FORMAT.write(path, header, arrays)


def read_profile_fields(path: Path) -> tuple[dict[str, Any], FitCache | None]:
    """Return the `Profile` fields and the fit that are stored at `path`. Raises `ProfileError`."""
    archive = PROFILE_FORMAT.read(path)
    archive = replace(archive, header=_FORMAT_1_DEFAULTS | archive.header)
    row_count = len(archive.get_array("targets_px", (None, 2)))
    recentring_frame_count = archive.get_field("recentring_frames", int)
    if not 0 <= recentring_frame_count <= MAX_FRAMES_PER_FIXATION:
        raise archive.create_error(f"recentring_frames is {recentring_frame_count}")
    calibration_row_count = row_count - recentring_frame_count
    if not 2 <= calibration_row_count <= MAX_PROFILE_FRAMES:
        raise archive.create_error(
            f"targets_px has {calibration_row_count} calibration rows; "
            f"expected 2 to {MAX_PROFILE_FRAMES}"
        )
    with archive.translate_value_errors("sessions or error_history"):
        sessions = tuple(
            Session(int(frame_count), bool(is_from_use))
            for frame_count, is_from_use in archive.get_field("sessions", list)
        )
        error_history = tuple(
            ErrorMeasurement(int(sample_count), float(error_rad))
            for sample_count, error_rad in archive.get_field("error_history", list)
        )
    frame_counts = [session.frame_count for session in sessions]
    if sessions and (min(frame_counts) < 1 or sum(frame_counts) != calibration_row_count):
        raise archive.create_error(f"sessions do not add up to {calibration_row_count} rows")
    arrays = {
        name: archive.get_array(name, (row_count, *row_shape))
        for name, row_shape in _ROW_SHAPES.items()
    }
    with archive.translate_value_errors("the eye geometry"):
        views = [
            NormalisedEyes.from_geometry(
                crops, {name: arrays[name][row] for name in GEOMETRY_SHAPES}
            )
            for row, crops in enumerate(arrays["crops"])
        ]
    with archive.translate_value_errors("screen"):
        screen = Screen(**archive.get_field("screen", dict))
    with archive.translate_value_errors("screen_origin_px"):
        left_px, top_px = map(int, archive.get_field("screen_origin_px", list))
    with archive.translate_value_errors("eyes"):
        eyes = EyeSelection(archive.get_field("eyes", str))
    with archive.translate_value_errors("recentring_zoom_uncertainty"):
        zoom_uncertainty = float(
            np.asarray_chkfinite(archive.header["recentring_zoom_uncertainty"], float)
        )
    background = None
    if any(name.startswith("background") for name in archive.arrays):
        with archive.translate_value_errors("background"):
            background = Background.from_arrays(archive.arrays)
    fields = {
        "screen": screen,
        "views": views,
        "targets_px": arrays["targets_px"],
        "recentring_frame_count": recentring_frame_count,
        "screen_origin_px": (left_px, top_px),
        "sessions": sessions,
        "error_history": error_history,
        "fixation_count": archive.get_field("fixation_count", int),
        "eyes": eyes,
        "background": background,
        "recentring_zoom_uncertainty": zoom_uncertainty,
        **{key: archive.get_field(key, str) for key in _TEXT_KEYS},
    }
    return fields, FitCache.from_archive(archive, row_count)
