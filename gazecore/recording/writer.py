"""Writes a recording incrementally, such that its directory is readable at any moment."""

import csv
from collections.abc import Iterable
from pathlib import Path

import cv2

from gazecore.arrays import Image
from gazecore.calibration import Profile
from gazecore.errors import OutputError
from gazecore.estimation import Background
from gazecore.processing import Sample
from gazecore.recording.backgrounds import write_background
from gazecore.recording.events import EVENT_COLUMNS, encode_event_text
from gazecore.recording.eye_crops import encode_eye_crops
from gazecore.recording.schema import (
    EVENTS_FILE_NAME,
    IMAGES_DIRECTORY_NAME,
    PROFILE_FILE_NAME,
    SAMPLES_FILE_NAME,
    RecordingHeader,
    get_profile_path,
)
from gazecore.storage import atomic_write, make_directory, open_private, translate_write_errors

_ENCODER_PARAMETERS = {".jpg": (cv2.IMWRITE_JPEG_QUALITY, 95), ".png": ()}
_DECIMAL_COUNT = 6


class RecordingWriter:
    """Creates `directory`, readable by its owner only, and appends samples and events to it.

    Times are relative to the first sample. With `is_served`, each sample's profile and confidence
    are stored too. Every method raises `OutputError` if a write fails.
    """

    def __init__(self, directory: Path, header: RecordingHeader, is_served: bool = False) -> None:
        if directory.exists():
            raise OutputError(f"cannot record to {directory}: it exists already")
        self.directory = directory
        self.frame_count = 0
        self._header = header
        self._columns = header.sample_columns
        self._is_served = is_served
        self._start_s = 0.0
        self._latest_t_s = 0.0
        self._latest_profile: Profile | None = None
        self._profile_count = 0
        self._latest_background: Background | None = None
        with translate_write_errors(directory):
            directory.mkdir(0o700, parents=True)
        make_directory(directory / IMAGES_DIRECTORY_NAME)
        self._append_row(SAMPLES_FILE_NAME, self._columns)
        self._append_row(EVENTS_FILE_NAME, EVENT_COLUMNS)
        header.write(directory)

    def add_sample(self, sample: Sample, target_px: tuple[float, float] | None = None) -> None:
        """Append one frame. `target_px` is the target that the person should fixate, if any."""
        if self.frame_count == 0:
            self._start_s = sample.frame.t_s
        self._latest_t_s = sample.frame.t_s - self._start_s

        measurements = {"t": self._latest_t_s}
        if target_px is not None:
            measurements["target_x"], measurements["target_y"] = target_px
        if self._header.whole_frames:
            image_name = self._write_image(sample.frame.image_bgr, ".jpg")
        else:
            image, geometry = encode_eye_crops(sample.seen.views if sample.seen else None)
            image_name = self._write_image(image, ".png")
            measurements |= geometry
            background = sample.seen.background if sample.seen else None
            if background and background is not self._latest_background:
                write_background(self.directory, self.frame_count, background)
                self._latest_background = background

        cells: dict[str, object] = {"frame": self.frame_count, "image": image_name}
        for column, value in measurements.items():
            cells[column] = round(float(value), _DECIMAL_COUNT)
        if self._is_served:
            cells["confident"] = int(sample.is_confident)
            if sample.profile is not None:
                cells["profile"] = self._store_profile(sample.profile)
        # The row is written last, so the files that it refers to exist.
        self._append_row(SAMPLES_FILE_NAME, [cells.get(column, "") for column in self._columns])
        self.frame_count += 1

    def add_event(self, name: str, detail: str = "") -> None:
        """Append an event at the time of the latest sample."""
        t_s = round(self._latest_t_s, _DECIMAL_COUNT)
        self._append_row(
            EVENTS_FILE_NAME, [t_s, encode_event_text(name), encode_event_text(detail)]
        )

    def _write_image(self, image: Image, suffix: str) -> str:
        """Write the current frame's image, and return its relative path."""
        name = f"{IMAGES_DIRECTORY_NAME}/{self.frame_count:06d}{suffix}"
        _, encoded = cv2.imencode(suffix, image, _ENCODER_PARAMETERS[suffix])
        with (
            translate_write_errors(self.directory),
            open(self.directory / name, "xb", opener=open_private) as file,
        ):
            file.write(encoded.data)
        return name

    def _store_profile(self, profile: Profile) -> int:
        """Save `profile` unless it has the previous one's calibration, and return its number."""
        if not (self._latest_profile and _has_same_calibration(profile, self._latest_profile)):
            path = get_profile_path(self.directory, self._profile_count + 1)
            make_directory(path.parent)
            profile.save(path)
            with atomic_write(self.directory / PROFILE_FILE_NAME) as file:
                file.write(path.read_bytes())
            self._latest_profile = profile
            self._profile_count += 1
        return self._profile_count

    def _append_row(self, file_name: str, cells: Iterable[object]) -> None:
        path = self.directory / file_name
        with (
            translate_write_errors(self.directory),
            open(path, "a", encoding="utf-8", newline="", opener=open_private) as file,
        ):
            csv.writer(file, lineterminator="\n").writerow(cells)


def _has_same_calibration(first: Profile, second: Profile) -> bool:
    """Return True if the profiles differ at most in their names and screen origin."""
    return (
        first.views is second.views and first.eyes is second.eyes and first.screen == second.screen
    )
