"""`gazedemo track`: writes a CSV row for each frame of a source, and optionally an overlay."""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from gazecore import Profile, Sample, Tracker, open_source
from gazecore.calibration import Setup, find_profile
from gazecore.errors import OutputError
from gazecore.export import TrackCsvWriter, is_reproducible_track, open_overlay_video
from gazecore.processing import Pipeline, request_profile_size
from gazecore.recording import Recording
from gazecore.sources import ImageSequence, Source
from gazecore.storage import atomic_write, open_private, translate_write_errors
from gazedemo.cli.notices import NoticePrinter
from gazedemo.cli.output_paths import check_output
from gazedemo.cli.progress import show_frame_progress


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo track`."""

    source: str
    profile: str | None
    output: Path | None
    overlay: Path | None
    force: bool
    model: Path | None


def run(options: Options) -> None:
    """Track every frame of the source. A camera's run ends with an interrupt."""
    source = open_source(options.source)
    screen_size_px = source.header.screen.size_px if isinstance(source, Recording) else None
    setup = Setup.from_source(source, screen_size_px)
    profile_path = None if options.profile is None else find_profile(options.profile)
    profile = Profile.load(profile_path) if profile_path else None
    if profile:
        profile.check_setup(setup)
    request_profile_size(source, profile)
    _check_outputs(options, source, profile_path)

    notices = NoticePrinter()
    with closing(source.frames()) as frames, Tracker(options.model) as tracker:
        pipeline = Pipeline(tracker, profile, setup=setup)
        results = map(pipeline.process, frames) if source.is_live else pipeline.process_file(frames)
        samples = map(notices.report_sample, results)
        first_sample = next(samples)  # a source that fails at once leaves the outputs untouched
        # A progress bar would be interleaved with rows that go to the terminal.
        is_hidden = options.output is None and sys.stdout.isatty()
        all_samples = chain([first_sample], samples)
        with show_frame_progress(all_samples, source.name, is_hidden=is_hidden) as counted_samples:
            _write_samples(counted_samples, options, source.is_live)


def _check_outputs(options: Options, source: Source, profile_path: Path | None) -> None:
    source_paths = (
        source.paths if isinstance(source, ImageSequence | Recording) else [Path(options.source)]
    )
    inputs = [*source_paths, profile_path, options.model]
    if options.output:
        check_output(options.output, inputs, options.force, is_reproducible_track)
    if options.overlay:
        check_output(options.overlay, inputs, options.force)
        if options.output and options.output.resolve() == options.overlay.resolve():
            raise OutputError(f"--output and --overlay must differ, but both are {options.output}")


def _write_samples(samples: Iterable[Sample], options: Options, is_live: bool) -> None:
    """Commit the outputs after the last sample, or however a live source's run ends."""
    with ExitStack() as outputs:
        file = outputs.enter_context(_open_table_file(options.output, is_live))
        writers: list[Callable[[Sample], None]] = [TrackCsvWriter(file, is_live).write_sample]
        if options.overlay:  # entered last, so that its failure also keeps an earlier table
            writers.append(outputs.enter_context(open_overlay_video(options.overlay)))
        try:
            for sample in samples:
                for write_sample in writers:
                    write_sample(sample)
        except BaseException as error:
            if not is_live:
                raise
            outputs.close()
            if not isinstance(error, KeyboardInterrupt):
                raise


def _open_table_file(path: Path | None, is_live: bool) -> AbstractContextManager[IO[bytes]]:
    if path is None:
        return nullcontext(sys.stdout.buffer)
    if is_live:  # written in place, so that a kill loses no row
        with translate_write_errors(path):
            return open(path, "wb", opener=open_private)
    return atomic_write(path)
