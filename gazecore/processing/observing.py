"""Runs the tracker on one frame, or on a file's frames with the network on worker threads."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from gazecore.errors import SourceError
from gazecore.estimation import Observation, Tracker, create_observation
from gazecore.sources import Frame

_MAX_WORKER_COUNT = 4  # more would wait for the face tracker
_MAX_PENDING_COUNT = 6

ObservedFrame = tuple[Frame, Observation | None]


def observe_frame(tracker: Tracker, frame: Frame) -> Observation | None:
    """Return the observation of `frame`, which may hold recorded eye crops in place of an image."""
    if frame.views is not None:
        return tracker.observe_recorded(frame.views, frame.t_s, frame.background)
    return tracker.observe(frame.image_bgr, frame.video_t_s)


def observe_frames(tracker: Tracker, frames: Iterable[Frame]) -> Generator[ObservedFrame]:
    """Yield each frame with exactly the result of `observe_frame`.

    It reads ahead of its results, so it is not for a live source. A `SourceError` is raised after
    the frames that precede it.
    """
    worker_count = min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)
    with ThreadPoolExecutor(worker_count, "gaze network") as executor:
        queue = _FrameQueue(tracker, executor)
        try:
            for frame in frames:
                queue.submit_frame(frame)
                yield from queue.pop_frames(_MAX_PENDING_COUNT)
        except SourceError:
            yield from queue.pop_frames(0)
            raise
        yield from queue.pop_frames(0)


class _FrameQueue:
    """The frames between the tracker's first stage and its last, in capture order."""

    def __init__(self, tracker: Tracker, executor: Executor) -> None:
        self._tracker = tracker
        self._executor = executor
        self._pending: deque[tuple[Frame, Future[Observation] | None]] = deque()

    def submit_frame(self, frame: Frame) -> None:
        views = frame.views
        if _is_video_image(frame):
            views = self._tracker.track_eyes(frame.image_bgr, frame.t_s)
        future = None
        if views:
            model = self._tracker.model
            future = self._executor.submit(create_observation, model, views, frame.background)
        self._pending.append((frame, future))

    def pop_frames(self, max_pending_count: int) -> Iterator[ObservedFrame]:
        """Complete frames until at most `max_pending_count` remain, and none affects the next."""
        while self._pending and (
            len(self._pending) > max_pending_count or not self._can_track_ahead()
        ):
            frame, future = self._pending.popleft()
            yield frame, self._complete_frame(frame, future.result() if future else None)

    def _can_track_ahead(self) -> bool:
        return self._tracker.can_track_ahead(
            frame.t_s for frame, _ in self._pending if _is_video_image(frame)
        )

    def _complete_frame(self, frame: Frame, observation: Observation | None) -> Observation | None:
        if _is_video_image(frame):
            return self._tracker.complete_observation(frame.image_bgr, frame.t_s, observation)
        if observation:
            return self._tracker.apply_blink(observation, frame.t_s)
        return observe_frame(self._tracker, frame)  # a still


def _is_video_image(frame: Frame) -> bool:
    return frame.views is None and frame.video_t_s is not None
