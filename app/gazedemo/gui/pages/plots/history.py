"""A bounded history of samples, for the charts."""

import math
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from gazecore import GazePoint, Observation, Sample, Screen
from gazecore.arrays import Array
from gazecore.geometry import sigma_to_degrees
from gazecore.processing import MAX_STEP_S, Fixation, FixationDetector

_MAX_RECORD_COUNT = 900
_MAX_FIXATION_COUNT = 30
_HEAT_MAP_SHAPE = (96, 54)  # columns and rows


class EyeRecord(NamedTuple):
    """One eye in one frame. NaN is a value that was not measured."""

    rightward_deg: float = math.nan
    upward_deg: float = math.nan
    error_deg: float = math.nan


class FrameRecord(NamedTuple):
    """The plotted values of one frame."""

    t_s: float
    latency_ms: float
    right_eye: EyeRecord
    left_eye: EyeRecord


class GazeHistory:
    """The latest frames and fixations, and the total time spent on each part of the screen."""

    def __init__(self) -> None:
        self.records: deque[FrameRecord] = deque(maxlen=_MAX_RECORD_COUNT)
        self.fixations: deque[Fixation] = deque(maxlen=_MAX_FIXATION_COUNT)
        self.heat_map_s: Array = np.zeros(_HEAT_MAP_SHAPE)
        self._fixation_detector = FixationDetector()

    def add_sample(self, sample: Sample) -> None:
        """Record `sample`. Only a confident point counts for the fixations and the heat map."""
        t_s = sample.frame.t_s
        elapsed_s = t_s - self.records[-1].t_s if self.records else 0.0
        if elapsed_s < 0:  # another source, with its own clock
            self.records.clear()
            elapsed_s = 0.0
        latency_ms = 1000 * (time.monotonic() - sample.frame.arrived_s)
        right_eye, left_eye = (_create_eye_record(sample.seen, index) for index in range(2))
        self.records.append(FrameRecord(t_s, latency_ms, right_eye, left_eye))

        point = sample.filtered if sample.is_confident else None
        if fixation := self._fixation_detector.update(point, t_s):
            self.fixations.append(fixation)
        if point and sample.profile:
            self._add_to_heat_map(point, sample.profile.screen, min(elapsed_s, MAX_STEP_S))

    def _add_to_heat_map(self, point: GazePoint, screen: Screen, duration_s: float) -> None:
        position = np.divide((point.x, point.y), screen.size_px)
        if ((position >= 0) & (position < 1)).all():
            column, row = (position * _HEAT_MAP_SHAPE).astype(int)
            self.heat_map_s[column, row] += duration_s


def _create_eye_record(observation: Observation | None, eye_index: int) -> EyeRecord:
    if observation is None:
        return EyeRecord()
    eye = observation.eyes[eye_index]
    error_deg = sigma_to_degrees(observation.network_output.sigma[eye_index])
    if eye.closed:
        return EyeRecord(error_deg=error_deg)
    rightward_deg, upward_deg = np.degrees(np.arcsin(-eye.direction[:2])).tolist()
    return EyeRecord(rightward_deg, upward_deg, error_deg)
