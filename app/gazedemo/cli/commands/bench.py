"""`gazedemo bench`: times each stage of the pipeline on this machine."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from gazecore import Frame, Screen, SourceError, Tracker, open_source
from gazecore.estimation import Stage, StageTimer
from gazecore.processing import Pipeline
from gazedemo.cli.progress import show_frame_progress
from gazedemo.demo import SimulatedUser, create_demo_profile

_SCREEN = Screen(1920, 1080)
_WARM_UP_FRAME_COUNT = 2
_STAGE_LABELS = {
    Stage.FACE: "face",
    Stage.CROPS: "eye crops",
    Stage.NETWORKS: "networks",
    Stage.POINT: "screen point",
    Stage.FILTER: "filter",
}


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo bench`."""

    source: str | None
    frames: int
    model: Path | None


@dataclass(frozen=True)
class _FrameTiming:
    size_px: tuple[int, int]
    stage_durations_s: dict[Stage, float]
    duration_s: float


def run(options: Options) -> None:
    """Print the mean and 99th percentile of each stage, over the frames that have a face."""
    if options.source:
        source = open_source(options.source)
        source_name = source.name
        frames = source.frames()
    else:
        source_name = SimulatedUser.name
        frames = SimulatedUser().generate_random_fixations()
    frame_count = _WARM_UP_FRAME_COUNT + options.frames
    with (
        closing(frames),
        Tracker(options.model, timer=StageTimer()) as tracker,
        show_frame_progress(islice(frames, frame_count), source_name, frame_count) as timed_frames,
    ):
        pipeline = Pipeline(tracker, create_demo_profile(tracker, _SCREEN))
        timings = _time_frames(pipeline, timed_frames)
    if len(timings) <= _WARM_UP_FRAME_COUNT:
        raise SourceError(
            f"{source_name} has too few frames with a face: {len(timings)}, "
            f"and timing needs {_WARM_UP_FRAME_COUNT + 1} or more"
        )
    _print_timings(timings[_WARM_UP_FRAME_COUNT:], source_name)


def _time_frames(pipeline: Pipeline, frames: Iterable[Frame]) -> list[_FrameTiming]:
    timer = pipeline.tracker.timer
    timer.pop_durations_s()  # discards the calibration's frames
    timings = []
    for frame in frames:
        start_s = time.perf_counter()
        sample = pipeline.process(frame)
        duration_s = time.perf_counter() - start_s
        stage_durations_s = timer.pop_durations_s()
        if sample.seen:
            timings.append(_FrameTiming(frame.size_px, stage_durations_s, duration_s))
    return timings


def _print_timings(timings: list[_FrameTiming], source_name: str) -> None:
    width_px, height_px = timings[-1].size_px
    print(f"{len(timings)} frames of {width_px}×{height_px} from {source_name}\n")
    print(f"{'stage':14}{'mean ms':>9}{'99% ms':>9}")
    for stage, label in _STAGE_LABELS.items():
        # A recording of eye crops skips the face and crop stages.
        _print_row(label, [timing.stage_durations_s.get(stage, 0.0) for timing in timings])
    _print_row("whole frame", [timing.duration_s for timing in timings])


def _print_row(label: str, durations_s: list[float]) -> None:
    durations_ms = 1000 * np.array(durations_s)
    print(f"{label:14}{durations_ms.mean():9.2f}{np.quantile(durations_ms, 0.99):9.2f}")
