"""Stochastic models of eye movement and of disturbances. Query times must not decrease."""

import math
from enum import Enum

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import norm

_SACCADE_LATENCY_RANGE_S = (0.18, 0.3)
# The main sequence: 21 ms, plus 2.2 ms for each degree.
_SACCADE_BASE_S = 0.021
_SACCADE_S_PER_RAD = 0.126
_DRIFT_STD_RAD = 0.006
_DRIFT_PERIOD_S = 1.6
_MEAN_BLINK_INTERVAL_S = 4.0
_BLINK_DURATION_RANGE_S = (0.15, 0.4)
_EPISODE_DURATION_RANGE_S = (3.0, 7.0)
_UNDISTURBED_PROBABILITY = 0.4
_FADE_DURATION_S = 0.6


class SmoothNoise:
    """A sum of random sinusoids, with zero mean and about unit variance on each axis."""

    def __init__(self, axis_count: int, period_s: float, rng: np.random.Generator) -> None:
        self._rad_per_s = 2 * np.pi / period_s * rng.uniform(0.4, 1.6, (4, axis_count))
        self._phase_rad = rng.uniform(0, 2 * np.pi, (4, axis_count))

    def compute_value(self, t_s: float) -> Array:
        """Return the value of each axis at `t_s`."""
        sinusoids = np.sin(self._rad_per_s * t_s + self._phase_rad)
        return np.asarray(sinusoids.sum(axis=0) / math.sqrt(2))


class EyeMovementModel:
    """Fixations, saccades and blinks. Points are in millimetres on the screen."""

    def __init__(self, start_mm: Array, distance_mm: float, rng: np.random.Generator) -> None:
        self._distance_mm = distance_mm
        # Separate streams, so that blinks do not depend on the task.
        self._latency_rng, self._blink_rng = rng.spawn(2)
        self._saccade_origin_mm = start_mm
        self._target_mm = start_mm
        self._saccade_start_s = 0.0
        self._drift = SmoothNoise(2, _DRIFT_PERIOD_S, rng)
        self._blink_start_s = 0.0
        self._blink_end_s = 0.0

    def set_target(self, target_mm: Array, t_s: float) -> None:
        """Start a saccade to `target_mm`, a random latency after `t_s`."""
        if (target_mm != self._target_mm).any():
            self._saccade_origin_mm = self._interpolate_saccade_mm(t_s)
            self._target_mm = target_mm
            self._saccade_start_s = t_s + self._latency_rng.uniform(*_SACCADE_LATENCY_RANGE_S)

    def compute_gaze_point_mm(self, t_s: float) -> Array:
        """Return the gaze point at `t_s`, including fixational drift."""
        drift_mm = self._drift.compute_value(t_s) * _DRIFT_STD_RAD * self._distance_mm
        return self._interpolate_saccade_mm(t_s) + drift_mm

    def compute_closure(self, t_s: float) -> float:
        """Return the lid closure at `t_s`, from 0 (open) to 1 (closed)."""
        while t_s >= self._blink_end_s:
            interval_s = self._blink_rng.exponential(_MEAN_BLINK_INTERVAL_S)
            duration_s = self._blink_rng.uniform(*_BLINK_DURATION_RANGE_S)
            self._blink_start_s = self._blink_end_s + interval_s
            self._blink_end_s = self._blink_start_s + duration_s
        phase = np.interp(t_s, (self._blink_start_s, self._blink_end_s), (0, 1))
        return float(np.interp(phase, (0, 0.25, 0.5, 1), (0, 1, 1, 0)))

    def _interpolate_saccade_mm(self, t_s: float) -> Array:
        offset_mm = self._target_mm - self._saccade_origin_mm
        amplitude_mm = float(norm(offset_mm))
        duration_s = _SACCADE_BASE_S + _SACCADE_S_PER_RAD * amplitude_mm / self._distance_mm
        progress = min(max((t_s - self._saccade_start_s) / duration_s, 0.0), 1.0)
        return self._saccade_origin_mm + offset_mm * progress**2 * (3 - 2 * progress)


class Disturbance(Enum):
    """A condition that degrades tracking. Values are the column names in benchmark tables."""

    NONE = "clear"
    GLARE = "glare"
    DIM_LIGHT = "dim light"
    HEAD_MOVEMENT = "head movement"


class DisturbanceSchedule:
    """Random episodes of a few seconds from `start_s` on, each with at most one disturbance."""

    def __init__(self, start_s: float, rng: np.random.Generator) -> None:
        self.episode_seed = 0  # for random choices that are constant within an episode
        self._rng = rng
        self._episode_start_s = 0.0
        self._episode_end_s = start_s
        self._disturbance = Disturbance.NONE
        self._strength = 0.0

    def advance_to(self, t_s: float) -> tuple[Disturbance, float]:
        """Return the disturbance at `t_s` and its strength, which fades in and out."""
        while t_s >= self._episode_end_s:
            self._start_episode()
        boundary_distance_s = min(t_s - self._episode_start_s, self._episode_end_s - t_s)
        return self._disturbance, self._strength * min(boundary_distance_s / _FADE_DURATION_S, 1.0)

    def _start_episode(self) -> None:
        self._episode_start_s = self._episode_end_s
        self._episode_end_s += self._rng.uniform(*_EPISODE_DURATION_RANGE_S)
        if self._rng.random() < _UNDISTURBED_PROBABILITY:
            self._disturbance = Disturbance.NONE
        else:
            self._disturbance = list(Disturbance)[self._rng.integers(1, len(Disturbance))]
        self._strength = self._rng.uniform(0.3, 1.0)
        self.episode_seed = int(self._rng.integers(2**32))
