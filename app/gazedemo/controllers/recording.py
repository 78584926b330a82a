"""Writes the frames and events of a guided protocol to a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import numpy as np
from PySide6.QtCore import QObject, Signal

from gazecore import GazeError, Sample, Screen
from gazecore.calibration import (
    NormalisedPoint,
    SampleCollector,
    convert_to_pixels,
    create_recording_stimuli,
)
from gazecore.evaluation import ATTENTION_EVENT, FAILED, PASSED
from gazecore.recording import RecordingHeader, RecordingWriter
from gazecore.storage import find_unique_path, get_recordings_directory
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.stimulus import StimulusController
from gazedemo.settings import (
    ATTENTION_CHECKS,
    LIGHT_PROMPTS,
    POSE_PROMPTS,
    RECORDING_CONTENTS,
    RECORDING_PROTOCOL,
    RecordingContents,
    Settings,
)
from gazedemo.state import AppState, View


class RecordingController(QObject):
    """Writes synchronously: a slow disk drops frames, and a kill loses none that were accepted."""

    finished = Signal(bool)  # whether the protocol ran to its end

    _screen: Screen

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        stimuli: StimulusController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._state = state
        self._settings = settings
        self._displays = displays
        self._stimuli = stimuli
        self._notifier = notifier
        self._writer: RecordingWriter | None = None
        self._logged_stimulus_count = 0
        self._logged_answer_count = 0
        stimuli.sample_labelled.connect(self._write_sample)
        stimuli.stopped.connect(self._write_end)

    @property
    def is_recording(self) -> bool:
        """Whether the current stimuli are being recorded."""
        return self._writer is not None

    def get_contents(self) -> RecordingContents:
        """Return what a new recording would store. A source of eye crops has no whole frames."""
        sample = self._state.sample
        if sample and sample.frame.views:
            return RecordingContents.EYE_CROPS
        return self._settings.get(RECORDING_CONTENTS)

    def start_recording(self, participant: str, consent_text: str) -> None:
        """Record the protocol in the settings, or post the reason why that is impossible."""
        if not self._state.is_running:
            self._notifier.post_warning("There are no frames to record: choose a camera first.")
            return
        now = datetime.now().astimezone()
        self._screen = self._displays.create_screen()
        header = RecordingHeader(
            self._screen,
            self.get_contents() is RecordingContents.WHOLE_FRAMES,
            now.isoformat(timespec="seconds"),
            participant,
            consent_text,
            self._state.source.name,
            self._displays.display.name,
        )
        name = f"{now:%Y-%m-%d %H-%M-%S} {participant}"
        try:
            directory = find_unique_path(get_recordings_directory(), name)
            self._writer = RecordingWriter(directory, header)
        except GazeError as error:
            self._notifier.post_error(error)
            return
        self._logged_stimulus_count = 0
        self._logged_answer_count = 0
        stimuli = create_recording_stimuli(
            self._settings.get(RECORDING_PROTOCOL),
            self._settings.get(POSE_PROMPTS),
            self._settings.get(LIGHT_PROMPTS),
            self._settings.get(ATTENTION_CHECKS),
            np.random.default_rng(),
        )
        self._stimuli.start_stimuli(stimuli)

    def add_marker(self) -> None:
        """Write a marker event at the time of the latest frame."""
        if writer := self._writer:
            with self._stop_on_write_error():
                writer.add_event("marker")

    def _write_sample(self, sample: Sample, position: NormalisedPoint | None) -> None:
        if (writer := self._writer) and (collector := self._stimuli.collector):
            with self._stop_on_write_error():
                writer.add_sample(sample, position and convert_to_pixels(position, self._screen))
                self._write_new_events(writer, collector)

    def _write_new_events(self, writer: RecordingWriter, collector: SampleCollector) -> None:
        for is_passed in collector.attention_results[self._logged_answer_count :]:
            writer.add_event(ATTENTION_EVENT, PASSED if is_passed else FAILED)
        self._logged_answer_count = len(collector.attention_results)
        started_stimuli = collector.stimuli[: len(collector.trials) + 1]
        for stimulus in started_stimuli[self._logged_stimulus_count :]:
            event_name = f"{stimulus.stimulus_type.value} begins"
            writer.add_event(event_name, text.format_prompts(stimulus.prompts))
        self._logged_stimulus_count = len(started_stimuli)

    def _write_end(self, collector: SampleCollector) -> None:
        if writer := self._writer:
            with self._stop_on_write_error():
                self._write_new_events(writer, collector)
                writer.add_event("finished" if collector.is_complete else "stopped")
                self._notifier.post_status(f"Recorded {writer.frame_count} frames.")
                self._finish_recording(collector.is_complete)

    @contextmanager
    def _stop_on_write_error(self) -> Iterator[None]:
        try:
            yield
        except GazeError as error:
            self._notifier.post_warning(f"{text.format_error(error)} What came before is kept.")
            self._finish_recording(is_complete=False)

    def _finish_recording(self, is_complete: bool) -> None:
        self._writer = None
        self._stimuli.stop_stimuli()
        self._state.view = View.PAGES
        self.finished.emit(is_complete)
