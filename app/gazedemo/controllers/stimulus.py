"""Steps through a sequence of stimuli, for a calibration or a recording."""

from PySide6.QtCore import QObject, QTimer, Signal

from gazecore import Sample
from gazecore.calibration import ArrowDirection, SampleCollector, Stimulus
from gazedemo import text
from gazedemo.controllers.notifier import Notifier
from gazedemo.state import AppState, View

STALL_TIMEOUT_S = 8.0  # how long a full-screen view waits for a frame or a face


class StimulusController(QObject):
    """Feeds samples to a `SampleCollector`, and stops it when it gets no usable frames."""

    started = Signal(SampleCollector)
    sample_labelled = Signal(Sample, object)  # with the fixated NormalisedPoint, or None
    stopped = Signal(SampleCollector)  # finished or not
    timed_out = Signal()  # follows `stopped`

    def __init__(self, state: AppState, notifier: Notifier) -> None:
        super().__init__()
        self.collector: SampleCollector | None = None
        self._state = state
        self._notifier = notifier
        self._frame_timer = QTimer(self, singleShot=True)
        self._frame_timer.timeout.connect(lambda: self._stop_after_timeout(text.NO_FRAMES_TIMEOUT))

    def start_stimuli(self, stimuli: list[Stimulus]) -> None:
        """Show the stimulus view, and collect a trial for each of `stimuli`."""
        self.collector = SampleCollector(stimuli)
        self._frame_timer.start(round(1000 * STALL_TIMEOUT_S))
        self._state.view = View.STIMULUS
        self.started.emit(self.collector)

    def stop_stimuli(self) -> None:
        """End the current sequence, if there is one."""
        if collector := self.collector:
            self.collector = None
            self._frame_timer.stop()
            self.stopped.emit(collector)

    def process_sample(self, sample: Sample | None) -> None:
        """Advance the sequence to `sample`."""
        collector = self.collector
        if collector is None or sample is None:
            return
        self._frame_timer.start()
        self.sample_labelled.emit(sample, collector.update(sample.seen, sample.frame.t_s))
        if collector.has_timed_out:
            self._stop_after_timeout(text.describe_face_timeout(self._state.quality_issues))
        elif collector.is_complete:
            self.stop_stimuli()

    def submit_response(self, direction: ArrowDirection) -> None:
        """Answer the current attention check, if there is one."""
        if self.collector:
            self.collector.submit_response(direction)

    def _stop_after_timeout(self, reason: str) -> None:
        self.stop_stimuli()
        self.timed_out.emit()
        self._notifier.post_warning(reason)
