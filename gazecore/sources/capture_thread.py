"""Runs a camera driver's calls on a separate thread, so that the caller can time out."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from typing import Any

import cv2

_POLL_INTERVAL_S = 0.1
_RELEASE_TIMEOUT_S = 1.0


class CaptureThread(threading.Thread):
    """Owns one `cv2.VideoCapture`, from `open_capture` to `close`.

    A blocked native call cannot be interrupted. After a `TimeoutError` the thread stays blocked,
    and releases the capture if the call ever returns. It is a daemon, and so never delays exit.
    """

    def __init__(self, camera_name: str) -> None:
        super().__init__(name=f"gaze driver: {camera_name}", daemon=True)
        self.camera_name = camera_name
        self._requests: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._latest_future: Future[Any] | None = None
        self.capture: cv2.VideoCapture
        self._is_open = False
        self.start()

    def call[Result](self, function: Callable[[], Result], timeout_s: float) -> Result:
        """Return the result of `function` on this thread, or raise `TimeoutError`."""
        future: Future[Result] = Future()
        self._latest_future = future
        self._requests.put((function, future))
        # Counting intervals, unlike a deadline, excludes time in which the process is suspended.
        for _ in range(math.ceil(timeout_s / _POLL_INTERVAL_S)):
            if wait([future], _POLL_INTERVAL_S).done:
                break
        return future.result(timeout=0)

    def open_capture(self, opener: Callable[[], cv2.VideoCapture], timeout_s: float) -> None:
        """Take ownership of the capture that `opener` returns."""
        self.call(partial(self._store_capture, opener), timeout_s)

    def close(self) -> None:
        """Release the capture, and wait briefly for that unless a call is still pending."""
        self._requests.put(None)
        if self._latest_future is None or self._latest_future.done():
            self.join(_RELEASE_TIMEOUT_S)

    def run(self) -> None:
        for function, future in iter(self._requests.get, None):
            try:
                future.set_result(function())
            except Exception as error:  # `call` raises it on the caller's thread
                future.set_exception(error)
        if self._is_open:
            self.capture.release()

    def _store_capture(self, opener: Callable[[], cv2.VideoCapture]) -> None:
        self.capture = opener()
        self._is_open = True


def count_capture_threads(camera_name: str) -> int:
    """Return the number of live threads for `camera_name`, including blocked ones."""
    return sum(
        isinstance(thread, CaptureThread) and thread.camera_name == camera_name
        for thread in threading.enumerate()
    )
