"""Runs a source through the pipeline in real time, on background threads."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Self

from gazecore.calibration import Profile
from gazecore.errors import SourceError
from gazecore.processing.pipeline import Pipeline, Sample
from gazecore.sources import DEFAULT_CAMERA_SIZE_PX, Camera, Frame, Source

logger = logging.getLogger(__name__)

_STOP_TIMEOUT_S = 2.0  # the capture thread may be waiting for a blocked camera to time out
_REOPEN_INTERVAL_S = 1.0
_NO_FACE_TIMEOUT_S = 2.0  # after which a camera's frames are processed at the idle rate
_IDLE_PERIOD_S = 0.2


def request_profile_size(source: Source, profile: Profile | None) -> None:
    """Make a camera deliver the mode that `profile` was calibrated in, or else the default mode.

    Modes of different aspect ratios show different parts of the sensor.
    """
    if not isinstance(source, Camera):
        return
    if profile is None or profile.matches_aspect_ratio(*DEFAULT_CAMERA_SIZE_PX):
        source.requested_size_px = DEFAULT_CAMERA_SIZE_PX
    else:
        source.requested_size_px = profile.views[-1].frame_size_px


class LatestValueQueue[Item]:
    """A queue of one item, which each `put` replaces: a slow consumer skips items, never lags."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._item: Item | None = None
        self._is_closed = False

    def put(self, item: Item) -> bool:
        """Store `item`, replacing any unread item. Return True if the queue was empty."""
        with self._condition:
            was_empty = self._item is None
            self._item = item
            self._condition.notify()
        return was_empty

    def take(self) -> Item | None:
        """Wait for an item and remove it. Return None once the queue is closed and empty."""
        with self._condition:
            self._condition.wait_for(lambda: self._item is not None or self._is_closed)
            item = self._item
            self._item = None
        return item

    def close(self) -> None:
        """End the queue. An unread item can still be taken."""
        with self._condition:
            self._is_closed = True
            self._condition.notify()


class PipelineRunner:
    """Captures on one thread, and processes the newest frame on another. A file plays in real time.

    All callbacks run on the inference thread. `on_end` is last, and receives `failure`. With
    `on_source_error`, a live source's error goes there instead, and the source is reopened.
    Setting `is_idle` limits processing to five frames a second.
    """

    def __init__(
        self,
        source: Source,
        pipeline: Pipeline,
        on_sample: Callable[[Sample], object],
        on_end: Callable[[Exception | None], None],
        on_source_error: Callable[[SourceError], None] | None = None,
    ) -> None:
        self.is_idle = False
        self.failure: Exception | None = None
        self._source = source
        self._pipeline = pipeline
        self._on_sample = on_sample
        self._on_end = on_end
        self._on_source_error = on_source_error
        # Errors share the queue with frames, so that no older sample is delivered after an error.
        self._queue = LatestValueQueue[Frame | SourceError]()
        self._stop_requested = threading.Event()
        self._pipeline_prepared = threading.Event()
        self._capture_thread = threading.Thread(
            target=self._run_capture, name="gaze capture", daemon=True
        )
        self._inference_thread = threading.Thread(
            target=self._run_inference, name="gaze inference", daemon=True
        )

    def start(self) -> None:
        """Start both threads."""
        self._capture_thread.start()
        self._inference_thread.start()

    def stop(self) -> None:
        """Stop both threads. No callback runs after this returns, even if the camera is blocked."""
        self._stop_requested.set()
        self._queue.close()
        self._inference_thread.join()
        self._capture_thread.join(_STOP_TIMEOUT_S)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run_capture(self) -> None:
        try:
            if self._source.is_live and self._on_source_error:
                self._capture_with_reopening()
            else:
                self._capture_frames()
        except Exception as error:
            if not self._stop_requested.is_set():
                self._record_failure(error)
        finally:
            self._queue.close()

    def _capture_with_reopening(self) -> None:
        logged_message = None
        while not self._stop_requested.is_set():
            try:
                self._capture_frames()
            except SourceError as error:
                if str(error) != logged_message:
                    logged_message = str(error)
                    logger.info("reopening after: %s", error)
                self._queue.put(error)
                self._stop_requested.wait(_REOPEN_INTERVAL_S)
            else:
                return

    def _capture_frames(self) -> None:
        if not self._source.is_live:
            self._pipeline_prepared.wait()  # otherwise the file's first frames would be skipped
        request_profile_size(self._source, self._pipeline.profile)
        start_s = None
        with closing(self._source.frames()) as frames:
            for frame in frames:
                if start_s is None:
                    start_s = time.monotonic() - frame.t_s
                delay_s = 0.0 if self._source.is_live else start_s + frame.t_s - time.monotonic()
                if self._stop_requested.wait(max(delay_s, 0.0)):
                    break
                self._queue.put(replace(frame, arrived_s=time.monotonic()))
                request_profile_size(self._source, self._pipeline.profile)

    def _run_inference(self) -> None:
        try:
            self._pipeline.prepare()
            self._pipeline_prepared.set()
            self._process_queue()
        except Exception as error:
            self._record_failure(error)
        finally:
            self._stop_requested.set()
            self._pipeline_prepared.set()
            self._on_end(self.failure)

    def _process_queue(self) -> None:
        last_face_s = time.monotonic()
        while (item := self._queue.take()) is not None:
            if isinstance(item, SourceError):
                if self._on_source_error:
                    self._on_source_error(item)
                continue
            sample = self._pipeline.process(item)
            self._on_sample(sample)
            if sample.seen:
                last_face_s = item.arrived_s
            no_face_timed_out = item.arrived_s - last_face_s > _NO_FACE_TIMEOUT_S
            if self.is_idle or (self._source.is_live and no_face_timed_out):
                self._stop_requested.wait(_IDLE_PERIOD_S)

    def _record_failure(self, error: Exception) -> None:
        logger.info("tracking of %s failed", self._source.name, exc_info=error)
        self.failure = error
