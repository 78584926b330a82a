"""The timing rules that target selection, zoom and point selection share."""

import math
from dataclasses import dataclass

from gazecore.geometry import GazePoint
from gazecore.processing import MAX_STEP_S, Fixation

_HOLD_TIMEOUT_S = 0.75
# Shorter than a voluntary fixation, and about half a period of a 3 Hz nystagmus.
_MAX_EXCURSION_S = 0.15
_EXCURSION_PENALTY = 2.0  # seconds of dwell that each second of an excursion subtracts
_SHIFT_TIME_CONSTANT_S = 0.15  # attenuates a 3 Hz nystagmus to a third
_MAX_SHIFT_SIGMAS = 0.6


@dataclass
class _Candidate[Key]:
    key: Key
    updated_s: float
    elapsed_s: float = 0.0
    had_excursion: bool = False


class DwellTimer[Key]:
    """Measures how long the gaze has been on one key, which is a target or a fixation.

    Call `advance`, `interrupt` or `hold` once for each frame. Only an interval between two frames
    on the same key counts. An excursion, a run of frames elsewhere, subtracts from the time, so
    gaze that is evenly split between two keys completes neither. The current key is discarded
    when its time reaches 0, after an excursion of 0.15 s, or after 0.75 s without a frame on it.
    """

    def __init__(self) -> None:
        self._t_s = 0.0
        self.reset()

    @property
    def key(self) -> Key | None:
        """The key that is being timed."""
        return self._current.key if self._current else None

    @property
    def elapsed_s(self) -> float:
        """The net time on `key`."""
        return self._current.elapsed_s if self._current else 0.0

    @property
    def had_excursion(self) -> bool:
        """Whether the gaze has been elsewhere since `key` became current."""
        return self._current is not None and self._current.had_excursion

    @property
    def candidate_keys(self) -> list[Key]:
        """The current key, and then the key of an ongoing excursion."""
        return [candidate.key for candidate in (self._current, self._successor) if candidate]

    def reset(self) -> None:
        """Discard the key and its time."""
        self._current: _Candidate[Key] | None = None
        self._successor: _Candidate[Key] | None = None
        self._previous_candidate: _Candidate[Key] | None = None
        self._was_in_excursion = False
        self._excursion_s = 0.0

    def advance(self, key: Key, t_s: float) -> bool:
        """Add a frame with the gaze on `key`, and return whether that is the current key."""
        step_s = self._start_frame(t_s)
        candidate = self._find_candidate(key) or _Candidate(key, t_s)
        if candidate is self._previous_candidate:
            candidate.elapsed_s += step_s
        candidate.updated_s = t_s
        self._previous_candidate = candidate
        if candidate is self._current:
            self._end_excursion()
        else:
            self._extend_excursion(candidate, step_s)
        return candidate is self._current

    def interrupt(self, t_s: float) -> None:
        """Add a frame with the gaze on something that must not be timed."""
        step_s = self._start_frame(t_s)
        self._previous_candidate = None
        self._extend_excursion(None, step_s)

    def hold(self, t_s: float) -> None:
        """Add a frame that is no evidence for or against the current key."""
        self._start_frame(t_s)
        self._previous_candidate = None
        self._was_in_excursion = False

    def _start_frame(self, t_s: float) -> float:
        """Apply the timeout, and return the interval since the previous frame."""
        step_s = t_s - self._t_s
        self._t_s = t_s
        if step_s < 0 or (self._current and t_s - self._current.updated_s > _HOLD_TIMEOUT_S):
            self.reset()
        return min(step_s, MAX_STEP_S)

    def _find_candidate(self, key: Key) -> _Candidate[Key] | None:
        for candidate in (self._current, self._successor):
            if candidate and candidate.key == key:
                return candidate
        return None

    def _extend_excursion(self, successor: _Candidate[Key] | None, step_s: float) -> None:
        if self._current:
            self._current.had_excursion = True
            if self._was_in_excursion:
                self._excursion_s += step_s
                self._current.elapsed_s -= _EXCURSION_PENALTY * step_s
        self._successor = successor
        self._was_in_excursion = True
        if self.elapsed_s <= 0 or self._excursion_s >= _MAX_EXCURSION_S:
            self._current = successor
            self._end_excursion()

    def _end_excursion(self) -> None:
        self._successor = None
        self._was_in_excursion = False
        self._excursion_s = 0.0


class PointCluster:
    """A growing fixation. As the key of a timer, it is compared by identity.

    The dispersion test alone would merge nearby fixations, because the mean follows the points.
    So their exponential moving average must also stay within 0.6 σ̂ of the mean.
    """

    def __init__(self, point: GazePoint, t_s: float) -> None:
        self.fixation = Fixation(point.x, point.y, t_s, t_s)
        self.sigma_px = point.sigma
        self._average_x = point.x
        self._average_y = point.y

    def accept_point(self, point: GazePoint, t_s: float, step_s: float) -> bool:
        """Add `point`, `step_s` after the previous frame, and return True if it belongs here."""
        fixation = self.fixation
        if not fixation.contains_point(point):
            return False
        weight = -math.expm1(-step_s / _SHIFT_TIME_CONSTANT_S)
        self._average_x += weight * (point.x - self._average_x)
        self._average_y += weight * (point.y - self._average_y)
        shift_px = math.hypot(self._average_x - fixation.x, self._average_y - fixation.y)
        if shift_px > _MAX_SHIFT_SIGMAS * point.sigma:
            return False
        self.fixation = fixation.with_point(point, t_s)
        return True


class FixationTimer(DwellTimer[PointCluster]):
    """Measures how long the gaze has been at one position, without targets."""

    def add_point(self, point: GazePoint, t_s: float) -> bool:
        """Add a frame with a confident `point`, and return whether it is in the current key."""
        return self.advance(self._assign_cluster(point, t_s), t_s)

    def _assign_cluster(self, point: GazePoint, t_s: float) -> PointCluster:
        step_s = max(t_s - self._t_s, 0.0)
        for cluster in self.candidate_keys:
            if cluster.accept_point(point, t_s, step_s):
                return cluster
        return PointCluster(point, t_s)


class RegionLatch[Region]:
    """Holds the region of a selection until the gaze has been outside it for more than 0.25 s."""

    def __init__(self) -> None:
        self.region: Region | None = None
        self._t_s = 0.0
        self._outside_s = 0.0

    def set_region(self, region: Region, t_s: float) -> None:
        """Hold `region` from `t_s` on."""
        self.region = region
        self._t_s = t_s
        self._outside_s = 0.0

    def update(self, is_outside: bool, t_s: float) -> None:
        """Add a frame with a confident point."""
        self._outside_s = self._outside_s + abs(t_s - self._t_s) if is_outside else 0.0
        self._t_s = t_s
        if self._outside_s > MAX_STEP_S:
            self.region = None

    def hold(self, t_s: float) -> None:
        """Add a frame with an unknown gaze, as in a blink, which is not counted."""
        self._t_s = t_s
