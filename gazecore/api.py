"""Entry points for programs: opening a source, and iterating over its samples."""

import os
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from gazecore.calibration import Profile, Setup, load_profile
from gazecore.errors import SourceError
from gazecore.estimation import Tracker
from gazecore.processing import LatestValueQueue, Pipeline, PipelineRunner, Sample
from gazecore.recording import Recording, is_recording
from gazecore.sources import (
    IMAGE_SUFFIXES,
    Camera,
    ImageSequence,
    Source,
    Video,
    list_cameras,
    list_images,
)

_MAX_CAMERA_INDEX_DIGITS = 3


def open_source(source: str | int | os.PathLike[str]) -> Source:
    """Return the source of frames that `source` identifies.

    Parameters
    ----------
    source : int, str or path-like
        A camera's index or device file, a video file, a recording's directory, a directory of
        stills, or one still. A string of digits is a camera's index unless a file has that name.

    Returns
    -------
    Source
        It has `name`, `is_live` and `frames()`, a generator of `Frame`. A camera or a video is
        opened only when that generator starts, and is released when it is closed.

    Raises
    ------
    SourceError
        If the path does not exist, a directory holds no images, or a recording is damaged.

    Notes
    -----
    Stills are in natural order. Images of an unsupported file type are named in a logged warning.
    """
    if isinstance(source, int):
        return list_cameras().get(source) or Camera(source)
    path = Path(source)
    if is_recording(path):
        return Recording(path)
    if path.is_dir():
        return ImageSequence(list_images(path), str(path))
    if path.is_file():
        is_still = path.suffix.lower() in IMAGE_SUFFIXES
        return ImageSequence([path], str(path)) if is_still else Video(path)
    if path.is_char_device():
        index_text = path.resolve().name.removeprefix("video")
        return open_source(int(index_text)) if index_text.isdecimal() else Camera(str(path))
    if isinstance(source, str) and source.isdecimal() and len(source) <= _MAX_CAMERA_INDEX_DIGITS:
        return open_source(int(source))
    raise SourceError(f"no such file or directory: {path}")


def watch(
    source: str | int | os.PathLike[str] = 0,
    profile: Profile | str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Generator[Sample]:
    """Track gaze in `source`, and yield a sample for each processed frame.

    A camera yields its newest frame, so a slow loop skips frames and never lags. A file yields
    every frame. Nothing is opened before the first iteration, and closing the generator, or
    leaving a `for` loop over it, releases the camera.

    Parameters
    ----------
    source : int, str or path-like, default 0
        Any argument of `open_source`.
    profile : Profile, str or path-like, optional
        A profile, a saved profile's name, or a profile's path. Without it, samples have no points.
    model : str or path-like, optional
        A model file to use in place of the shipped model.

    Yields
    ------
    Sample
        Its points are in pixels of the profile's screen. `is_confident` applies the default
        threshold, and is False while `mismatch` is set.

    Raises
    ------
    CameraError
        If the camera cannot be opened, or is disconnected, blocked, frozen or black. Its `reason`
        says which. Calling `watch` again reopens the camera.
    SourceError
        If a file is missing or damaged. The frames before the damage are yielded first.
    ProfileError
        If the profile cannot be read, or is for another camera.
    ModelError
        If the model cannot be read.
    """
    frame_source = open_source(source)
    setup = Setup.from_source(frame_source)
    if not (profile is None or isinstance(profile, Profile)):
        profile = load_profile(os.fspath(profile))
    if profile:
        profile.check_setup(setup)
    with Tracker(model) as tracker:
        pipeline = Pipeline(tracker, profile, setup=setup)
        if frame_source.is_live:
            yield from _process_newest_frames(frame_source, pipeline)
        else:
            with closing(frame_source.frames()) as frames:
                yield from map(pipeline.process, frames)


def _process_newest_frames(source: Source, pipeline: Pipeline) -> Generator[Sample]:
    samples = LatestValueQueue[Sample]()
    with PipelineRunner(source, pipeline, samples.put, lambda _: samples.close()) as runner:
        yield from iter(samples.take, None)
    if runner.failure:
        raise runner.failure
