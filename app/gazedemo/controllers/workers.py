"""Background threads that deliver their results to the main thread as signals."""

import logging
from collections.abc import Callable
from concurrent.futures import CancelledError

from PySide6.QtCore import QObject, Qt, QThreadPool, Signal

from gazecore import GazeError, Sample
from gazecore.processing import LatestValueQueue, Pipeline, PipelineRunner
from gazecore.sources import Source

logger = logging.getLogger(__name__)

_QUEUED = Qt.ConnectionType.QueuedConnection


def _log_failure(thread_name: str, error: Exception) -> None:
    """Log an expected failure as one line, and any other with its traceback."""
    if isinstance(error, GazeError):
        logger.info("%s failed: %s", thread_name, error)
    else:
        logger.error("%s failed", thread_name, exc_info=error)


class PipelineWorker(QObject):
    """Runs one source through a pipeline. After `stop`, even queued signals are dropped."""

    sample_received = Signal(Sample)
    source_failed = Signal(Exception)  # a camera's error; the runner keeps reopening it
    ended = Signal(object)  # the exception, or None at the end of a file
    _sample_queued = Signal()
    _error_queued = Signal(Exception)
    _end_queued = Signal(object)

    def __init__(self, source: Source, pipeline: Pipeline) -> None:
        super().__init__()
        self._samples = LatestValueQueue[Sample]()
        self._runner = PipelineRunner(
            source, pipeline, self._queue_sample, self._queue_end, self._error_queued.emit
        )
        self._sample_queued.connect(self._deliver_sample, _QUEUED)
        self._error_queued.connect(self.source_failed, _QUEUED)
        self._end_queued.connect(self.ended, _QUEUED)

    def start(self) -> None:
        """Start the capture and inference threads."""
        self._runner.start()

    def stop(self) -> None:
        """Stop the threads, and wait for them."""
        self.blockSignals(True)
        self._runner.stop()

    def set_idle(self, is_idle: bool) -> None:
        """Lower the frame rate while nothing uses the samples."""
        self._runner.is_idle = is_idle

    def _queue_sample(self, sample: Sample) -> None:
        if self._samples.put(sample):  # otherwise a delivery is already queued
            self._sample_queued.emit()

    def _queue_end(self, error: Exception | None) -> None:
        if error:
            _log_failure("the pipeline", error)
        self._end_queued.emit(error)

    def _deliver_sample(self) -> None:
        self.sample_received.emit(self._samples.take())


class BackgroundTask(QObject):
    """Runs a function in the global thread pool. After `cancel`, it emits nothing."""

    succeeded = Signal(object)
    failed = Signal(Exception)
    progressed = Signal(float)  # from 0 to 1
    _result_queued = Signal(object)
    _error_queued = Signal(Exception)
    _progress_queued = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._result_queued.connect(self.succeeded, _QUEUED)
        self._error_queued.connect(self.failed, _QUEUED)
        self._progress_queued.connect(self.progressed, _QUEUED)

    def start(self, function: Callable[[], object]) -> None:
        """Call `function` on a pool thread."""
        QThreadPool.globalInstance().start(lambda: self._run_function(function))

    def cancel(self) -> None:
        """Drop the result. A function that reports progress stops at its next report."""
        self.blockSignals(True)

    def report_progress(self, fraction: float) -> None:
        """Emit `progressed` from the pool thread, or raise `CancelledError` after `cancel`."""
        if self.signalsBlocked():
            raise CancelledError
        self._progress_queued.emit(fraction)

    def _run_function(self, function: Callable[[], object]) -> None:
        try:
            result = function()
        except CancelledError:
            logger.debug("a background task was cancelled")
        except Exception as error:
            _log_failure("a background task", error)
            self._error_queued.emit(error)
        else:
            self._result_queued.emit(result)
