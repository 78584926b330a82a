"""Selects targets by dwell, while the gaze point passes the confidence gate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import fmean

from gazecore.geometry import CLOSED_SIGMA, DEFAULT_THRESHOLD, GazePoint
from gazecore.interaction.target import Target
from gazecore.interaction.timers import DwellTimer, RegionLatch

_EXIT_PROBABILITY = 0.1  # below it, the gaze has left the target of the last click
_MIN_CONTESTED_PROBABILITY = 0.7  # the mean over a dwell in which the gaze was on another target
_UNGATED_SIGMA_PX = 1e-6


@dataclass(slots=True)
class DwellConfig:
    """The parameters of a dwell. Selectors share one instance, and read it on every frame.

    Parameters
    ----------
    duration_s
        The time in seconds in which the progress rises from 0 to 1.
    lock_on_s
        The time on a target before the progress starts, so that a glance shows none.
    refractory_s
        The time after a click in which no dwell advances.
    threshold
        The limit on `GazePoint.angular_sigma`, for updates that pass no `is_confident`.
    min_probability
        The probability that a target needs, given the point and its σ̂.
    """

    duration_s: float = 0.8
    lock_on_s: float = 0.2
    refractory_s: float = 0.4
    threshold: float = DEFAULT_THRESHOLD
    min_probability: float = 0.6

    def compute_progress(self, elapsed_s: float, multiplier: float = 1.0) -> float:
        """Return the progress, from 0 to 1, after `elapsed_s` on a target with `multiplier`."""
        return min(max(elapsed_s - self.lock_on_s, 0.0) / (multiplier * self.duration_s), 1.0)


class DwellStatus(Enum):
    """Whether a dwell advanced in a frame, and if not, why.

    Attributes
    ----------
    OPEN
        The gate is open, and the dwell advanced.
    NO_FACE
        There is no gaze point.
    LOW_CONFIDENCE
        The point does not pass the gate.
    NO_TARGET
        No target has `DwellConfig.min_probability`, or the point has only just left the target.
    REFRACTORY
        There has just been a click, or the gaze has not left its target.
    """

    OPEN = auto()
    NO_FACE = auto()
    LOW_CONFIDENCE = auto()
    NO_TARGET = auto()
    REFRACTORY = auto()


@dataclass(frozen=True)
class DwellState:
    """The result of `Dwell.update` for one frame.

    Attributes
    ----------
    status
        Whether the dwell advanced, and if not, why.
    target
        The target that has the progress, or None.
    progress
        From 0 to 1.
    clicked
        Whether this frame selected `target`.
    """

    status: DwellStatus
    target: Target | None = None
    progress: float = 0.0
    clicked: bool = False


class Dwell:
    """Clicks the target on which the gaze stays.

    A blink or a point between targets holds the progress for up to 0.75 s. Noise that reaches
    another target for less than 0.15 s delays the click, and does not restart it, provided that
    the target's mean probability is at least 0.7. Time comes from the frames alone, so a replay
    gives the clicks of the live run.

    Parameters
    ----------
    config
        The times and limits, which are not copied. None selects the defaults.
    gated
        If False, every point of open eyes is taken as exact, for comparison.
    """

    def __init__(self, config: DwellConfig | None = None, *, gated: bool = True) -> None:
        self.config = config or DwellConfig()
        self.gated = gated
        self.reset()

    def reset(self) -> None:
        """Discard the progress and the refractory state."""
        self._timer = DwellTimer[Target]()
        self._target_probabilities: list[float] = []  # in each confident frame of this dwell
        self._click_latch = RegionLatch[GazePoint]()
        self._click_t_s = -math.inf

    def update(
        self,
        point: GazePoint | None,
        t_s: float,
        targets: Sequence[Target],
        is_confident: bool | None = None,
    ) -> DwellState:
        """Advance the dwell by one frame.

        Parameters
        ----------
        point
            The filtered gaze point, or None for a frame without a face.
        t_s
            The frame's time in seconds.
        targets
            The selectable targets, in the pixels of `point`.
        is_confident
            The pipeline's decision, `Sample.is_confident`. If None, σ̂ is compared with
            `config.threshold`.

        Returns
        -------
        DwellState
            The progress, and whether this frame clicked.
        """
        if point is None:
            return self._hold_progress(DwellStatus.NO_FACE, t_s)
        if not self.gated and point.angular_sigma < CLOSED_SIGMA / 2:
            point = replace(point, sigma=_UNGATED_SIGMA_PX)
            is_confident = True
        if is_confident is None:
            is_confident = point.is_confident(self.config.threshold)
        if not is_confident:
            return self._hold_progress(DwellStatus.LOW_CONFIDENCE, t_s)

        previous_target = self._timer.key
        status = self._update_timer(point, t_s, targets)
        self._record_probability(point, previous_target)
        state = self._create_state(status)
        if status is not DwellStatus.OPEN or state.progress < 1:
            return state
        if self._is_dwell_contested():
            self._timer.reset()
            return DwellState(DwellStatus.NO_TARGET)
        self.start_refractory(point, t_s)
        return replace(state, clicked=True)

    def start_refractory(self, point: GazePoint, t_s: float) -> None:
        """Act as after a click: block any target at `point` until the gaze has left it.

        Parameters
        ----------
        point
            The gaze point of the click.
        t_s
            The time of the click in seconds.
        """
        self._timer.reset()
        self._click_latch.set_region(point, t_s)
        self._click_t_s = t_s

    def _hold_progress(self, status: DwellStatus, t_s: float) -> DwellState:
        self._click_latch.hold(t_s)
        self._timer.hold(t_s)
        return self._create_state(status)

    def _update_timer(self, point: GazePoint, t_s: float, targets: Sequence[Target]) -> DwellStatus:
        blocked_target = self._update_blocked_target(point, t_s, targets)
        if 0 <= t_s - self._click_t_s < self.config.refractory_s:
            self._timer.hold(t_s)
            return DwellStatus.REFRACTORY
        target = _find_likeliest_target(targets, point, self.config.min_probability)
        if target is None:
            self._timer.hold(t_s)
            return DwellStatus.NO_TARGET
        if target == blocked_target:
            self._timer.interrupt(t_s)
            return DwellStatus.REFRACTORY
        return DwellStatus.OPEN if self._timer.advance(target, t_s) else DwellStatus.NO_TARGET

    def _update_blocked_target(
        self, point: GazePoint, t_s: float, targets: Sequence[Target]
    ) -> Target | None:
        """Return the target at the last click's point, unless the gaze has left it since."""
        click_point = self._click_latch.region
        if click_point is None:
            return None
        target = _find_likeliest_target(targets, click_point, _EXIT_PROBABILITY)
        is_outside = target is None or target.compute_probability(point) <= _EXIT_PROBABILITY
        self._click_latch.update(is_outside, t_s)
        return target

    def _record_probability(self, point: GazePoint, previous_target: Target | None) -> None:
        target = self._timer.key
        if target != previous_target or self._timer.elapsed_s == 0:
            self._target_probabilities.clear()
        if target:
            self._target_probabilities.append(target.compute_probability(point))

    def _is_dwell_contested(self) -> bool:
        """Return whether excursions may show that the user is fixating another target."""
        mean_probability = fmean(self._target_probabilities)
        return self._timer.had_excursion and mean_probability < _MIN_CONTESTED_PROBABILITY

    def _create_state(self, status: DwellStatus) -> DwellState:
        target = self._timer.key
        if target is None:
            return DwellState(status)
        progress = self.config.compute_progress(self._timer.elapsed_s, target.dwell_multiplier)
        return DwellState(status, target, progress)


def _find_likeliest_target(
    targets: Sequence[Target], point: GazePoint, min_probability: float
) -> Target | None:
    target = max(targets, key=lambda target: target.compute_probability(point), default=None)
    return target if target and target.compute_probability(point) >= min_probability else None
