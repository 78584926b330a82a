"""Frames with known gaze targets: a recording, or stills with a `targets.csv`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.calibration import is_readable, preselect_rows
from gazecore.errors import SourceError
from gazecore.estimation import Observation, Tracker
from gazecore.geometry import Screen
from gazecore.processing import observe_frames
from gazecore.recording.reader import Recording, is_recording
from gazecore.sources import Frame, ImageSequence
from gazecore.storage import Row, read_table

TARGETS_FILE_NAME = "targets.csv"
_TARGET_COLUMNS = ("image", "x", "y", "screen_w_px", "screen_h_px")
_MIN_READABLE_FRACTION = 0.5  # of a sample; below it, the fit needs every frame
_MIN_SCREEN_SIDE_PX = 16  # rejects `1.920`, which has a thousands separator


@dataclass(frozen=True)
class LabelledDataset:
    """A source in which frame `frame_indices[i]` has the gaze target `targets_px[i]`."""

    source: ImageSequence | Recording
    frame_indices: Indices
    targets_px: Array  # (n, 2)
    screen: Screen

    def observe_frames(
        self, tracker: Tracker, progress: Callable[[float], None] = lambda fraction: None
    ) -> list[Observation | None]:
        """Return one observation for each target, passing the completed fraction to `progress`.

        Unlabelled frames are tracked too, so that the tracker's state is as it was live.
        """
        return _observe_frames(tracker, self.source.frames(), self.frame_indices, progress)

    def observe_for_calibration(
        self, tracker: Tracker, progress: Callable[[float], None] = lambda fraction: None
    ) -> tuple[list[Observation | None], Array]:
        """Return observations and their targets: of a long recording, only a sample for the fit."""
        rows = preselect_rows(self.targets_px)
        if isinstance(self.source, Recording) and len(rows) < len(self.targets_px):
            frame_indices = self.frame_indices[rows]
            frames = self.source.frames(set(frame_indices.tolist()))
            observations = _observe_frames(tracker, frames, frame_indices, progress)
            if sum(map(is_readable, observations)) >= _MIN_READABLE_FRACTION * len(rows):
                return observations, self.targets_px[rows]
        return self.observe_frames(tracker, progress), self.targets_px


def _observe_frames(
    tracker: Tracker,
    frames: Iterable[Frame],
    frame_indices: Indices,
    progress: Callable[[float], None],
) -> list[Observation | None]:
    """Track all `frames`, and return the observations of those in `frame_indices`."""
    labelled_indices = set(frame_indices.tolist())
    observations = []
    for frame, observation in observe_frames(tracker, frames):
        if frame.index in labelled_indices:
            observations.append(observation)
            progress(len(observations) / len(labelled_indices))
    return observations


def read_labelled_dataset(directory: Path) -> LabelledDataset:
    """Read the recording or the labelled stills in `directory`. Raises `SourceError`."""
    if not directory.exists():
        raise SourceError(f"no such directory: {directory}")
    if not directory.is_dir():
        raise SourceError(f"{directory} is not a directory")
    if is_recording(directory):
        return label_recording(Recording(directory))
    return _read_labelled_stills(directory)


def label_recording(recording: Recording, with_excluded: bool = False) -> LabelledDataset:
    """Return the frames of `recording` that have a target, by default without excluded ones."""
    has_label = np.isfinite(recording.targets_px).all(axis=1)
    if not with_excluded:
        has_label &= ~np.isin(recording.frame_indices, list(recording.read_excluded_frames()))
    if not has_label.any():
        raise SourceError(f"{recording.directory} has no frame with a target")
    return LabelledDataset(
        recording,
        recording.frame_indices[has_label],
        recording.targets_px[has_label],
        recording.header.screen,
    )


def _read_labelled_stills(directory: Path) -> LabelledDataset:
    table_path = directory / TARGETS_FILE_NAME
    image_paths = []
    target_fractions = []
    screen_size_px = None
    for row in read_table(table_path, _TARGET_COLUMNS):
        target_fractions.append(_parse_target_fraction(row))
        row_size_px = _parse_screen_size_px(row)
        image_path = row.resolve_path("image")
        if not image_path.is_file():
            raise row.create_error(f"there is no image {row.cells['image']!r}")
        image_paths.append(image_path)
        if screen_size_px not in (None, row_size_px):
            raise row.create_error(f"the screen size differs from {screen_size_px} in earlier rows")
        screen_size_px = row_size_px
    if screen_size_px is None:
        raise SourceError(f"{table_path} lists no images")
    return LabelledDataset(
        ImageSequence(image_paths, str(directory)),
        np.arange(len(image_paths)),
        np.array(target_fractions) * np.array(screen_size_px, float),
        Screen(*screen_size_px),
    )


def _parse_target_fraction(row: Row) -> tuple[float, float]:
    x = row.parse_number("x")
    y = row.parse_number("y")
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise row.create_error(
            f"x and y are fractions of the screen from 0 to 1, not {x:g} and {y:g}"
        )
    return x, y


def _parse_screen_size_px(row: Row) -> tuple[int, int]:
    width_px = row.parse_number("screen_w_px")
    height_px = row.parse_number("screen_h_px")
    if not all(side >= _MIN_SCREEN_SIDE_PX and side.is_integer() for side in (width_px, height_px)):
        raise row.create_error(
            f"{row.cells['screen_w_px']} by {row.cells['screen_h_px']} is not a screen size: "
            "write whole pixels, without separators"
        )
    return int(width_px), int(height_px)
