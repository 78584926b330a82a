"""Starts the configured outputs, and distributes samples to them."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime

from gazecore.errors import GazeError
from gazecore.processing import Sample
from gazecore.recording import RecordingHeader
from gazecore.streaming.config import OutputConfig
from gazecore.streaming.lsl import LslOutput
from gazecore.streaming.opengaze.server import OpenGazeServer
from gazecore.streaming.optikey import OptiKeyOutput
from gazecore.streaming.protocols import CalibrationListener, Output
from gazecore.streaming.recording import RecordingOutput


class OutputGroup:
    """The running outputs. If one cannot be started, the others are closed again.

    The attribute `config` is the argument, with the Open Gaze port that was actually bound.
    """

    def __init__(self, config: OutputConfig, listener: CalibrationListener) -> None:
        self.config = config
        self._listener = listener
        self._outputs: list[Output] = []
        self._recording: RecordingOutput | None = None
        self._exit_stack = ExitStack()
        try:
            self._start_outputs(config)
        except BaseException:
            self.close()
            raise

    def send(self, sample: Sample) -> None:
        """Publish `sample` on every output. Raise `OutputError` if it cannot be recorded."""
        for output in self._outputs:
            output.send(sample)

    def close(self) -> None:
        """Close every output."""
        self._exit_stack.close()

    def _start_outputs(self, config: OutputConfig) -> None:
        if config.opengaze_port is not None:
            server = OpenGazeServer(
                self._listener, self._record_marker, config.opengaze_host, config.opengaze_port
            )
            self._add_output(server)
            self.config = replace(config, opengaze_port=server.port)
        if config.optikey_port is not None:
            self._add_output(OptiKeyOutput(config.optikey_port))
        if config.lsl:
            self._add_output(LslOutput(config.source_name))
        # Last, so that a failure of another output leaves no directory behind.
        if config.recording_directory is not None:
            started = datetime.now().astimezone().isoformat(timespec="seconds")
            header = RecordingHeader(self._listener.screen, whole_frames=False, started=started)
            self._recording = RecordingOutput(config.recording_directory, header)
            self._add_output(self._recording)

    def _add_output(self, output: Output) -> None:
        self._outputs.append(output)
        self._exit_stack.callback(output.close)

    def _record_marker(self, text: str) -> None:
        if self._recording is None:
            return
        try:
            self._recording.add_marker(text)
        except GazeError as error:
            self._listener.report_error(error)
