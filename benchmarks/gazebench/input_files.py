"""Writes videos and recordings, as inputs for the benchmarks and the tests."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2

from gazecore import Frame, Screen, Tracker
from gazecore.arrays import Image
from gazecore.processing import Pipeline
from gazecore.recording import RecordingHeader, RecordingWriter

_START_TIME = "2027-01-01T12:00:00+00:00"


def write_video(path: Path, images: Iterable[Image], fps: float = 30, codec: str = "MJPG") -> Path:
    """Write `images`, of which there is at least one, with the FourCC `codec`. Return `path`."""
    remaining_images = iter(images)
    first_image = next(remaining_images)
    height_px, width_px = first_image.shape[:2]
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*codec), fps, (width_px, height_px))
    for image in chain([first_image], remaining_images):
        writer.write(image)
    writer.release()
    return path


def record_frames(
    directory: Path,
    tracker: Tracker,
    screen: Screen,
    labelled_frames: Iterable[tuple[Frame, tuple[float, float] | None]],
    whole_frames: bool = False,
) -> RecordingWriter:
    """Record each frame with its target in pixels, or None. Return the writer, to add more."""
    header = RecordingHeader(screen, whole_frames, _START_TIME, "P01", "I agree.")
    writer = RecordingWriter(directory, header)
    pipeline = Pipeline(tracker)
    for frame, target_px in labelled_frames:
        writer.add_sample(pipeline.process(frame), target_px)
    return writer
