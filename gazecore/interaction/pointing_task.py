"""The multi-directional tapping task of ISO 9241-9, with throughput from effective widths."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.target import Target

type _Vector = tuple[float, float]

TARGET_COUNT = 9
_STEPS_PER_ROUND = TARGET_COUNT + 1  # the first selection only starts the round
_TARGET_STRIDE = TARGET_COUNT // 2 + 1  # each movement crosses the ring
_MOVEMENT_TIMEOUT_S = 8.0
_EFFECTIVE_WIDTH_STDS = 4.133  # the width that holds 96% of a Gaussian
_MIN_EFFECTIVE_WIDTH_PX = 1.0


class _RoundGeometry(NamedTuple):
    """Sizes as fractions of the area's shorter side."""

    ring_diameter: float
    target_width: float


_ROUND_GEOMETRIES = (_RoundGeometry(0.76, 0.18), _RoundGeometry(0.62, 0.12))


class _Selection(NamedTuple):
    position_px: _Vector
    t_s: float


@dataclass(frozen=True)
class Movement:
    """The movement between two consecutive selections."""

    start_px: _Vector
    axis_px: _Vector  # from the previous target's centre to this target's
    target: Rect
    end_px: _Vector
    duration_s: float

    def project_end_px(self, origin_px: _Vector) -> float:
        """Return the signed distance from `origin_px` to `end_px` along the task axis."""
        offset_px = (self.end_px[0] - origin_px[0], self.end_px[1] - origin_px[1])
        return math.sumprod(offset_px, self.axis_px) / math.hypot(*self.axis_px)


def compute_round_throughput_bits_per_s(movements: Sequence[Movement]) -> float:
    """Return the effective index of difficulty of two or more movements over their mean time."""
    amplitude_px = statistics.fmean(
        movement.project_end_px(movement.start_px) for movement in movements
    )
    error_std_px = statistics.stdev(
        movement.project_end_px(movement.target.centre) for movement in movements
    )
    effective_width_px = max(_EFFECTIVE_WIDTH_STDS * error_std_px, _MIN_EFFECTIVE_WIDTH_PX)
    difficulty_bits = math.log2(max(amplitude_px, 0) / effective_width_px + 1)
    return difficulty_bits / statistics.fmean(movement.duration_s for movement in movements)


@dataclass
class PointingTask:
    """Two rounds of selections on a ring of targets. A wrong target or a timeout is an error."""

    width_px: float
    height_px: float
    rounds: list[list[Movement]] = field(default_factory=lambda: [[] for _ in _ROUND_GEOMETRIES])
    error_count: int = 0
    step_index: int = 0

    def __post_init__(self) -> None:
        self._previous_selection: _Selection | None = None  # None before a round has started

    @property
    def step_count(self) -> int:
        """The number of selections in the whole task."""
        return len(_ROUND_GEOMETRIES) * _STEPS_PER_ROUND

    @property
    def is_finished(self) -> bool:
        """Whether every step has ended."""
        return self.step_index == self.step_count

    @property
    def error_rate(self) -> float:
        """The errors as a fraction of the movements in the whole task."""
        return self.error_count / (len(_ROUND_GEOMETRIES) * TARGET_COUNT)

    @property
    def expected_target(self) -> Target:
        """The target that the user must select next."""
        return self._get_step_target(self.step_index % _STEPS_PER_ROUND)

    def create_targets(self) -> list[Target]:
        """Return the targets of the current round, clockwise from the top."""
        side_px = min(self.width_px, self.height_px)
        geometry = _ROUND_GEOMETRIES[self._round_index]
        diameter_px = geometry.ring_diameter * side_px
        size_px = geometry.target_width * side_px
        targets = []
        for index in range(TARGET_COUNT):
            angle_rad = math.tau * index / TARGET_COUNT
            left_px = (self.width_px + diameter_px * math.sin(angle_rad) - size_px) / 2
            top_px = (self.height_px - diameter_px * math.cos(angle_rad) - size_px) / 2
            targets.append(Target(str(index + 1), left_px, top_px, size_px, size_px))
        return targets

    def select_target(self, name: str, point: GazePoint, t_s: float) -> None:
        """Record a click at `point` on the target `name`. Only the right one starts a round."""
        selection = _Selection((point.x, point.y), t_s)
        is_correct = name == self.expected_target.name
        if self._previous_selection:
            self._record_movement(self._previous_selection, selection)
            if not is_correct:
                self.error_count += 1
        elif not is_correct:
            return
        self._advance_step(selection)

    def check_timeout(self, t_s: float) -> None:
        """Count an error and advance if the current movement has taken more than 8 s."""
        if self._previous_selection and t_s - self._previous_selection.t_s > _MOVEMENT_TIMEOUT_S:
            self.error_count += 1
            self._advance_step(_Selection(self.expected_target.centre, t_s))

    def compute_throughput_bits_per_s(self) -> float | None:
        """Return the mean over the rounds that have two or more movements, or None."""
        throughputs = [
            compute_round_throughput_bits_per_s(movements)
            for movements in self.rounds
            if len(movements) > 1
        ]
        return statistics.fmean(throughputs) if throughputs else None

    @property
    def _round_index(self) -> int:
        return min(self.step_index // _STEPS_PER_ROUND, len(_ROUND_GEOMETRIES) - 1)

    def _get_step_target(self, round_step_index: int) -> Target:
        return self.create_targets()[round_step_index * _TARGET_STRIDE % TARGET_COUNT]

    def _record_movement(self, start: _Selection, end: _Selection) -> None:
        target = self.expected_target
        previous_x, previous_y = self._get_step_target(
            self.step_index % _STEPS_PER_ROUND - 1
        ).centre
        axis_px = (target.centre[0] - previous_x, target.centre[1] - previous_y)
        movement = Movement(
            start.position_px, axis_px, target, end.position_px, end.t_s - start.t_s
        )
        self.rounds[self._round_index].append(movement)

    def _advance_step(self, selection: _Selection) -> None:
        self.step_index += 1
        self._previous_selection = selection if self.step_index % _STEPS_PER_ROUND else None
