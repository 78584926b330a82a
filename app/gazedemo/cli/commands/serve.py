"""`gazedemo serve`: streams gaze to other programs until the source ends or it is stopped."""

import os
import signal
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from gazecore import GazeError, Profile, Sample, Screen, SourceError, Tracker, open_source
from gazecore.calibration import EyeSelection, NormalisedPoint, Setup, find_profile
from gazecore.errors import ConfigError
from gazecore.geometry import degrees_to_sigma
from gazecore.processing import Pipeline, PipelineRunner
from gazecore.sources import Source
from gazecore.streaming import OutputConfig, OutputGroup
from gazedemo.cli.notices import NoticePrinter
from gazedemo.cli.profile_saver import ProfileSaver
from gazedemo.cli.signals import list_termination_signals
from gazedemo.demo import SimulatedUser
from gazedemo.text import describe_outputs

_STDERR_DESCRIPTOR = 2
_POLL_INTERVAL_S = 0.2  # Windows delivers Ctrl+C only between waits


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo serve`."""

    source: str
    simulated: bool
    profile: str | None
    opengaze: bool
    optikey: bool
    lsl: bool
    host: str
    opengaze_port: int
    optikey_port: int
    threshold: float
    record: Path | None
    save_profile: Path | None
    force: bool
    screen_px: tuple[int, int] | None
    screen_origin: tuple[int, int] | None
    model: Path | None


def run(options: Options) -> None:
    """Serve the source on the selected outputs."""
    _check_options(options)
    profile_path = None if options.profile is None else find_profile(options.profile)
    saver = None
    if options.save_profile:
        inputs = [Path(options.source), options.model]
        saver = ProfileSaver(options.save_profile, profile_path, inputs, options.force)
    source = SimulatedUser() if options.simulated else open_source(options.source)
    with closing(source.frames()) as frames:
        next(frames)  # an invalid source fails here; a camera that fails later is reopened
    setup = Setup.from_source(source, options.screen_px)
    profile = None
    if profile_path:
        profile = Profile.load(profile_path).with_metadata(screen_origin_px=options.screen_origin)
        profile.check_setup(setup)

    with ExitStack() as stack:
        # A duplicate, as the capture thread redirects the descriptor while it decodes an image.
        stderr = stack.enter_context(
            os.fdopen(os.dup(_STDERR_DESCRIPTOR), "w", errors="backslashreplace")
        )
        notices = NoticePrinter(stderr)
        tracker = stack.enter_context(Tracker(options.model))
        pipeline = Pipeline(tracker, profile, degrees_to_sigma(options.threshold), setup)
        pipeline.prepare()
        if saver:
            stack.callback(saver.save_pending_profile)
        listener = _CalibrationHandler(options, source, pipeline, saver, notices)
        outputs = OutputGroup(_create_output_config(options, source), listener)
        stack.callback(outputs.close)
        _ServingLoop(source, outputs, notices).run_until_stopped(pipeline)


def _check_options(options: Options) -> None:
    if not (options.opengaze or options.optikey or options.lsl):
        raise ConfigError("name an output: --opengaze, --optikey or --lsl")
    if options.profile is None and not (options.opengaze and options.screen_px):
        raise ConfigError("give --profile, or --opengaze and --screen-px for a client to calibrate")


def _create_output_config(options: Options, source: Source) -> OutputConfig:
    return OutputConfig(
        opengaze_port=options.opengaze_port if options.opengaze else None,
        optikey_port=options.optikey_port if options.optikey else None,
        lsl=options.lsl,
        recording_directory=options.record,
        opengaze_host=options.host,
        source_name=source.name,
    )


class _CalibrationHandler:
    """The `CalibrationListener` that applies and saves a client's calibration."""

    can_draw_targets = False

    def __init__(
        self,
        options: Options,
        source: Source,
        pipeline: Pipeline,
        saver: ProfileSaver | None,
        notices: NoticePrinter,
    ) -> None:
        self._source = source
        self._pipeline = pipeline
        self._saver = saver
        self._notices = notices
        if profile := pipeline.profile:
            self.screen = profile.screen
            self.eyes = profile.eyes
            self._screen_origin_px = profile.screen_origin_px
        else:
            assert options.screen_px is not None  # see `_check_options`
            self.screen = Screen(*options.screen_px)
            self.eyes = EyeSelection.BOTH
            self._screen_origin_px = options.screen_origin or (0, 0)

    def use_profile(self, profile: Profile) -> None:
        profile = profile.with_metadata(
            camera_name=self._pipeline.setup.camera_name, screen_origin_px=self._screen_origin_px
        )
        self._pipeline.profile = profile
        self._notices.print_notice("a client has calibrated")
        if self._saver is None:
            return
        try:
            self._saver.save_profile(profile)
        except GazeError as error:
            self._notices.print_notice(
                f"{error}; the calibration is in use, and saving is retried on exit"
            )

    def move_target(self, position: NormalisedPoint | None, draw: bool) -> None:
        if position and isinstance(self._source, SimulatedUser):
            self._source.gaze_position = position

    def report_error(self, error: GazeError) -> None:
        self._notices.print_notice(str(error))


class _ServingLoop:
    """Forwards a source's samples to `outputs`, and reports changes in the source's state."""

    def __init__(self, source: Source, outputs: OutputGroup, notices: NoticePrinter) -> None:
        self._source = source
        self._outputs = outputs
        self._notices = notices
        self._source_error_message: str | None = None
        self._stopped = threading.Event()

    def run_until_stopped(self, pipeline: Pipeline) -> None:
        for signal_number in list_termination_signals():  # a server's normal end: exit status 0
            signal.signal(signal_number, self._stop)
        for line in describe_outputs(self._outputs.config):
            self._notices.print_notice(line)
        with PipelineRunner(
            self._source, pipeline, self._handle_sample, self._stop, self._handle_source_error
        ) as runner:
            while not self._stopped.wait(_POLL_INTERVAL_S):
                pass
        if runner.failure:
            raise runner.failure

    def _stop(self, *_: object) -> None:
        self._stopped.set()

    def _handle_sample(self, sample: Sample) -> None:
        if self._source_error_message is not None:
            self._source_error_message = None
            self._notices.print_notice(f"{self._source.name} has reconnected")
        self._outputs.send(sample)
        self._notices.report_sample(sample)

    def _handle_source_error(self, error: SourceError) -> None:
        if str(error) != self._source_error_message:
            self._source_error_message = str(error)
            self._notices.print_notice(f"{error}; waiting for it")
