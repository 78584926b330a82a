"""Reads a recording of any format version: its frames, targets, events and profiles."""

import logging
import math
from collections.abc import Container, Generator, Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Indices
from gazecore.calibration import Profile
from gazecore.errors import SourceError
from gazecore.recording.backgrounds import list_backgrounds, read_background
from gazecore.recording.events import EVENT_COLUMNS, Event, decode_event_text
from gazecore.recording.eye_crops import decode_eye_crops
from gazecore.recording.schema import (
    EVENTS_FILE_NAME,
    EXCLUDED_FILE_NAME,
    HEADER_FILE_NAME,
    PROFILE_FILE_NAME,
    SAMPLES_FILE_NAME,
    RecordingHeader,
    get_profile_path,
)
from gazecore.sources import Frame, read_image
from gazecore.storage import Row, atomic_write, read_table

logger = logging.getLogger(__name__)

_MAX_FRAME_INDEX = 2**53  # the limit of exact integers in a float
# The columns that are held in memory. An empty cell is NaN.
_INDEX_DTYPE = np.dtype(
    [
        ("frame", float),
        ("t", float),
        ("target_px", float, 2),
        ("profile", float),
        ("confident", float),
        ("image", object),
    ]
)


class ProfileSpan(NamedTuple):
    """A profile that applied from the frame `start_frame_index`, at `start_s`, until the next."""

    start_frame_index: int
    start_s: float
    profile: Profile


def is_recording(directory: Path) -> bool:
    """Return True if `directory` has a recording's header file."""
    return (directory / HEADER_FILE_NAME).is_file()


class Recording:
    """A recording as a frame source. Invalid contents raise `SourceError`.

    Final frames that an interrupted write left incomplete are omitted.

    Attributes
    ----------
    frame_indices, times_s : ndarray, shape (frame,)
        Each frame's index and time.
    targets_px : ndarray, shape (frame, 2)
        Each frame's target, or NaN.
    served_confidence : ndarray of bool, shape (frame,), or None
        `Sample.is_confident` as it was sent to other programs, if that was recorded.
    """

    is_live = False

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.name = str(directory)
        self.header = RecordingHeader.read(directory)
        index = np.fromiter(self._parse_index_rows(), _INDEX_DTYPE)
        frame_count = self._count_complete_frames(index["image"])
        if frame_count < len(index):
            logger.warning(
                "%s ends with incomplete images: skipping the last %d of %d frames",
                directory,
                len(index) - frame_count,
                len(index),
            )
        index = index[:frame_count]
        self.frame_indices: Indices = index["frame"].astype(int)
        self.times_s: Array = index["t"].copy()
        self.targets_px: Array = index["target_px"].copy()
        self.served_confidence: NDArray[np.bool_] | None = None
        if np.isfinite(index["confident"]).any():
            self.served_confidence = index["confident"] == 1
        self._profile_numbers: Array = index["profile"].copy()

    @property
    def paths(self) -> list[Path]:
        """Every file of the recording."""
        return [parent / name for parent, _, names in self.directory.walk() for name in names]

    def frames(self, frame_indices: Container[int] | None = None) -> Generator[Frame]:
        """Yield the frames in order, or only `frame_indices`. A crop recording's carry `views`."""
        if not self.times_s.size:
            raise SourceError(f"{self.directory} holds no frames")
        rows = zip(
            self.frame_indices.tolist(),
            self.times_s.tolist(),
            self._read_sample_rows(),
            strict=False,
        )
        camera_size_px = None if self.header.whole_frames else self._find_first_camera_size_px()
        background_paths = list_backgrounds(self.directory)
        background = None
        unread_background_path = None
        for frame_index, t_s, row in rows:
            unread_background_path = background_paths.get(frame_index, unread_background_path)
            if frame_indices is not None and frame_index not in frame_indices:
                continue
            if unread_background_path:
                background = read_background(unread_background_path)
                unread_background_path = None
            image_bgr = read_image(row.resolve_path("image"))
            views = None if self.header.whole_frames else decode_eye_crops(image_bgr, row)
            if views:
                camera_size_px = views.frame_size_px
            yield Frame(
                frame_index,
                t_s,
                image_bgr,
                views=views,
                camera_size_px=camera_size_px,
                background=background,
            )

    def read_events(self) -> list[Event]:
        """Return the events in the order in which they were written."""
        return [
            Event(
                row.parse_number("t"),
                decode_event_text(row.cells["event"]),
                decode_event_text(row.cells["detail"]),
            )
            for row in read_table(self.directory / EVENTS_FILE_NAME, EVENT_COLUMNS)
            if row.cells["event"]
        ]

    def read_profile_spans(self) -> list[ProfileSpan]:
        """Return the stored profiles in order of use. Raise `ProfileError` if one is unreadable."""
        paths_by_row = {}
        previous_number = None
        for row_index in np.flatnonzero(np.isfinite(self._profile_numbers)):
            number = int(self._profile_numbers[row_index])
            if number != previous_number:
                paths_by_row[int(row_index)] = get_profile_path(self.directory, number)
            previous_number = number
        latest_path = self.directory / PROFILE_FILE_NAME
        if not paths_by_row and self.times_s.size and latest_path.exists():
            paths_by_row[0] = latest_path
        return [
            ProfileSpan(int(self.frame_indices[row]), float(self.times_s[row]), Profile.load(path))
            for row, path in paths_by_row.items()
        ]

    def read_excluded_frames(self) -> set[int]:
        """Return the indices of the frames whose targets are unreliable. They still replay."""
        path = self.directory / EXCLUDED_FILE_NAME
        if not path.exists():
            return set()
        return {int(row.parse_number("frame")) for row in read_table(path, ["frame"])}

    def write_excluded_frames(self, frame_indices: Iterable[int]) -> None:
        """Replace the excluded frames with `frame_indices`."""
        lines = ["frame", *map(str, sorted(frame_indices))]
        with atomic_write(self.directory / EXCLUDED_FILE_NAME) as file:
            file.write("\n".join(lines).encode() + b"\n")

    def _read_sample_rows(self) -> Iterator[Row]:
        """Yield the rows of `samples.csv`, except a last row that is truncated."""
        rows = read_table(self.directory / SAMPLES_FILE_NAME, self.header.required_sample_columns)
        for row, next_row in pairwise(chain(rows, [None])):
            if row and (next_row or row.resolve_path("image").is_file()):
                yield row

    def _find_first_camera_size_px(self) -> tuple[int, int] | None:
        """Return the camera's frame size, which a crop recording stores only with a face."""
        for row in islice(self._read_sample_rows(), len(self.times_s)):
            if row.cells["frame_size_px_0"]:
                return int(row.parse_number("frame_size_px_0")), int(
                    row.parse_number("frame_size_px_1")
                )
        return None

    def _parse_index_rows(self) -> Iterator[tuple[object, ...]]:
        """Yield the fields of `_INDEX_DTYPE` for each row."""
        previous_index = -1.0
        for row in self._read_sample_rows():
            frame_index = row.parse_number("frame")
            if not previous_index < frame_index < _MAX_FRAME_INDEX:
                raise row.create_error(
                    f"the rows must be in order of frame, but {frame_index:g} follows "
                    f"{previous_index:g}"
                )
            previous_index = frame_index
            yield (
                frame_index,
                row.parse_number("t"),
                _parse_target_px(row),
                _parse_optional_number(row, "profile"),
                _parse_optional_number(row, "confident"),
                row.cells["image"],
            )

    def _count_complete_frames(self, image_names: NDArray[np.object_]) -> int:
        """Return the frame count without the final images that a power loss left incomplete."""
        frame_count = len(image_names)
        while frame_count and _is_damaged_image(self.directory / image_names[frame_count - 1]):
            frame_count -= 1
        return frame_count


def _is_damaged_image(path: Path) -> bool:
    """Return True if `path` exists and cannot be decoded."""
    try:
        read_image(path)
    except SourceError:
        return path.is_file()
    return False


def _parse_target_px(row: Row) -> tuple[float, float]:
    if not (row.cells["target_x"] or row.cells["target_y"]):
        return math.nan, math.nan
    return row.parse_number("target_x"), row.parse_number("target_y")


def _parse_optional_number(row: Row, column: str) -> float:
    return row.parse_number(column) if row.cells.get(column) else math.nan
