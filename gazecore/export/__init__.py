"""Writes gaze in the formats of analysis tools: CSV, Parquet, BIDS and an overlay video."""

from gazecore.export.bids import get_bids_paths, write_bids
from gazecore.export.gaze_table import GazeTable
from gazecore.export.overlay import open_overlay_video
from gazecore.export.replay import replay_stored_profiles
from gazecore.export.tabular import write_csv, write_parquet
from gazecore.export.track_csv import TrackCsvWriter, is_reproducible_track

__all__ = [
    "GazeTable",
    "TrackCsvWriter",
    "get_bids_paths",
    "is_reproducible_track",
    "open_overlay_video",
    "replay_stored_profiles",
    "write_bids",
    "write_csv",
    "write_parquet",
]
