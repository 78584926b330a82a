"""Detects the partly closed phases of a blink, which a single frame does not reveal.

Lowered eyelids look the same in a partial blink as in a downward gaze. A sudden narrowing is
therefore labelled as a blink only if the eyes close; otherwise it only widens σ̂.
"""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from gazecore.estimation.observation import Observation
from gazecore.geometry import CLOSED_SIGMA, norm

_BLINK_DURATION_S = 0.3
_MAX_HISTORY_LENGTH = 100

# The eyelid aperture from the landmarks, over its value before the narrowing.
_NARROWED_APERTURE_RATIO = 0.75
_REOPENED_APERTURE_RATIO = 0.85

# The network's log odds that both eyes are closed.
_CLOSING_LOGIT = -1.0  # a probability of 27%
_NARROWED_LOGIT = -4.0  # a probability of 2%
_MIN_LOGIT_RISE = 2.0


@dataclass(frozen=True)
class _EyelidState:
    t_s: float
    aperture_mm: float
    closed_logit: float
    observation: Observation

    def has_logit_risen(self, baseline: _EyelidState) -> bool:
        return self.closed_logit >= max(_NARROWED_LOGIT, baseline.closed_logit + _MIN_LOGIT_RISE)

    def is_narrower(self, baseline: _EyelidState, ratio: float) -> bool:
        return self.aperture_mm < ratio * baseline.aperture_mm or self.has_logit_risen(baseline)


@dataclass
class _Narrowing:
    baseline: _EyelidState  # the most open state before the narrowing
    deadline_s: float  # after which the lowered eyelids are the new normal
    is_blink: bool = False


class BlinkDetector:
    """Follows the eyelids through consecutive frames of one video."""

    def __init__(self) -> None:
        self._history: deque[_EyelidState] = deque(maxlen=_MAX_HISTORY_LENGTH)
        self._narrowing: _Narrowing | None = None

    def apply_blink(self, observation: Observation, t_s: float) -> Observation:
        """Return `observation`, closed during a blink, or with a wider σ̂ after a narrowing."""
        state = _measure_eyelids(observation, t_s)
        narrowing = self._update_narrowing(state)
        if narrowing is None:
            return observation
        if observation.eyes_closed:
            narrowing.is_blink = True
            narrowing.deadline_s = t_s + _BLINK_DURATION_S
            return observation
        if state.has_logit_risen(narrowing.baseline):
            narrowing.is_blink |= state.closed_logit > _CLOSING_LOGIT
            if narrowing.is_blink:
                return _mark_closed(observation)
        return _widen_sigma(observation, narrowing.baseline.observation)

    def _update_narrowing(self, state: _EyelidState) -> _Narrowing | None:
        history = self._history
        if history and state.t_s < history[-1].t_s:
            history.clear()
            self._narrowing = None
        while history and state.t_s - history[0].t_s > _BLINK_DURATION_S:
            history.popleft()

        if narrowing := self._narrowing:
            is_narrow = state.is_narrower(narrowing.baseline, _REOPENED_APERTURE_RATIO)
            if not is_narrow or state.t_s > narrowing.deadline_s:
                history.clear()
                self._narrowing = None
        else:
            baselines = [old for old in history if state.is_narrower(old, _NARROWED_APERTURE_RATIO)]
            if baselines:
                baseline = min(baselines, key=lambda old: old.closed_logit)
                self._narrowing = _Narrowing(baseline, history[-1].t_s + _BLINK_DURATION_S)
        history.append(state)
        return self._narrowing


def _measure_eyelids(observation: Observation, t_s: float) -> _EyelidState:
    _, upper_lid_y_mm, lower_lid_y_mm = observation.views.marks_mm[..., 1].sum(axis=0) / 2
    aperture_mm = float(lower_lid_y_mm - upper_lid_y_mm)
    closed_logit = float(min(observation.network_output.closed_logit))
    return _EyelidState(t_s, aperture_mm, closed_logit, observation)


def _mark_closed(observation: Observation) -> Observation:
    output = replace(
        observation.network_output, sigma=np.full(2, CLOSED_SIGMA), closed=np.full(2, True)
    )
    return replace(observation, network_output=output)


def _widen_sigma(observation: Observation, baseline: Observation) -> Observation:
    """Add the gaze shift since `baseline` to σ̂: in a partial blink, that shift is the error."""
    shift_rad = norm(observation.direction - baseline.direction)
    sigma = np.minimum(np.hypot(observation.network_output.sigma, shift_rad), CLOSED_SIGMA)
    return replace(observation, network_output=replace(observation.network_output, sigma=sigma))
