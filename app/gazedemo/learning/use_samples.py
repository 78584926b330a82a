"""Labels the frames before a click with its position, and groups them into batches."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from gazecore import Observation, Sample, Screen
from gazecore.calibration import is_readable
from gazedemo.learning.updates import LabelledSamples

BATCH_CLICK_COUNT = 30
MIN_BATCH_CLICK_COUNT = 4  # with fewer targets, `add_samples` cannot test that gaze follows them
MAX_BATCH_AGE_S = 300.0
_FRAMES_PER_CLICK = 3
_MAX_FRAME_AGE_S = 0.25  # earlier frames may precede the saccade to the target


def is_learnable(sample: Sample) -> bool:
    """Return whether `sample` has readable eyes, and the camera view of its profile."""
    if sample.profile and sample.profile.recentring_zoom_uncertainty:
        return False
    return is_readable(sample.seen) and not (sample.mismatch or sample.needs_recentring)


class UseSampleBuffer:
    """Holds the latest frames, and the labelled ones that no profile has received yet."""

    def __init__(self) -> None:
        self.click_count = 0
        self._recent_frames: deque[tuple[float, Observation]] = deque(maxlen=_FRAMES_PER_CLICK)
        self._observations: list[Observation] = []
        self._targets_px: list[tuple[float, float]] = []
        self._first_click_t_s = 0.0
        self._latest_t_s = 0.0

    @property
    def is_batch_due(self) -> bool:
        """Whether the batch is full, or old and large enough to use."""
        if self.click_count >= BATCH_CLICK_COUNT:
            return True
        age_s = self._latest_t_s - self._first_click_t_s
        return self.click_count >= MIN_BATCH_CLICK_COUNT and age_s >= MAX_BATCH_AGE_S

    def add_frame(self, sample: Sample | None) -> None:
        """Retain `sample` for the next click. None, or an unusable one, drops the retained ones."""
        if sample is None or sample.seen is None or not is_learnable(sample):
            self._recent_frames.clear()
            return
        self._latest_t_s = sample.frame.t_s
        self._recent_frames.append((sample.frame.t_s, sample.seen))

    def add_click(self, target_px: tuple[float, float]) -> None:
        """Label the retained frames with `target_px`. A frame is labelled at most once."""
        observations = [
            observation
            for t_s, observation in self._recent_frames
            if self._latest_t_s - t_s <= _MAX_FRAME_AGE_S
        ]
        self._recent_frames.clear()
        self.add_observations(observations, target_px)

    def add_observations(
        self, observations: Sequence[Observation], target_px: tuple[float, float]
    ) -> None:
        """Label the last few `observations` of one fixation with `target_px`, as one click."""
        observations = observations[-_FRAMES_PER_CLICK:]
        is_repetition = self._targets_px[-1:] == [target_px]  # as in a double click
        if not observations or is_repetition:
            return
        if not self.click_count:
            self._first_click_t_s = self._latest_t_s
        self.click_count += 1
        self._observations += observations
        self._targets_px += [target_px] * len(observations)

    def take_batch(self, screen: Screen) -> LabelledSamples | None:
        """Empty the buffer, and return its samples, or None if it had too few clicks.

        They are sorted by position, because their order could spell out typed text.
        """
        rows = sorted(range(len(self._targets_px)), key=self._targets_px.__getitem__)
        observations = [self._observations[row] for row in rows]
        batch = LabelledSamples(observations, np.array(self._targets_px)[rows], screen)
        has_enough_clicks = self.click_count >= MIN_BATCH_CLICK_COUNT
        self.click_count = 0
        self._observations = []
        self._targets_px = []
        self._recent_frames.clear()
        return batch if has_enough_clicks else None
