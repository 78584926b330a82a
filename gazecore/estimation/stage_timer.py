"""Measures the time that a frame spends in each stage of the pipeline."""

import time
from enum import Enum, auto


class Stage(Enum):
    """A stage of the pipeline, in order of execution."""

    FACE = auto()
    CROPS = auto()
    NETWORKS = auto()
    POINT = auto()
    FILTER = auto()


class StageTimer:
    """A lap timer: each `end_stage` call is charged the time since the previous call."""

    def __init__(self) -> None:
        self._durations_s: dict[Stage, float] = {}
        self._lap_start_s = 0.0

    def start_frame(self) -> None:
        """Start the first lap of a frame."""
        self._lap_start_s = time.perf_counter()

    def end_stage(self, stage: Stage) -> None:
        """Add the current lap to `stage`, and start the next lap."""
        now_s = time.perf_counter()
        self._durations_s[stage] = self._durations_s.get(stage, 0.0) + now_s - self._lap_start_s
        self._lap_start_s = now_s

    def pop_durations_s(self) -> dict[Stage, float]:
        """Return and clear the accumulated durations. A stage that did not run is absent."""
        durations_s = self._durations_s
        self._durations_s = {}
        return durations_s
