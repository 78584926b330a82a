"""Moves the pointer to each distant fixation, and from there by the movement of the head."""

import math

from gazecore.arrays import Array
from gazecore.estimation import Observation
from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.fixation_tracker import (
    FixationTracker,
    clamp_position,
    create_square,
)
from gazecore.interaction.desktop.point_selection import PointSelection
from gazecore.interaction.desktop.pointing_input import PointingInput, Position
from gazecore.interaction.dwell import DwellConfig, DwellState, DwellStatus
from gazecore.interaction.target import DELIBERATE_DWELL_MULTIPLIER, Target
from gazecore.interaction.timers import DwellTimer

_SCREEN_WIDTHS_PER_MM = 0.01
_MAX_GAP_S = 1.5  # bridges a deliberate blink
_SMOOTHING_TIME_CONSTANT_S = 0.08
_JUMP_FIXATION_S = 0.25
_JUMP_DISTANCE_SIGMAS = 2.5
_STILL_RADIUS_FRACTION = 0.4  # of the side of a control


class HeadMotion:
    """Measures the movement of the point between the eyes, which turns and shifts both cause."""

    def __init__(self) -> None:
        self._direction: Array | None = None
        self._t_s = -math.inf

    def measure_step_mm(
        self, observation: Observation | None, t_s: float, is_mirrored: bool
    ) -> Position:
        """Return the smoothed movement since the previous frame, to the user's right and down."""
        if observation is None or observation.eyes_closed:  # eyelids move the eyes' landmarks
            return 0.0, 0.0
        cameras = observation.views.cameras
        # Directions from the camera exclude the distance, whose estimate has far more noise.
        right, down, direction = cameras.rotation.mean(axis=0)
        elapsed_s = t_s - self._t_s
        self._t_s = t_s
        if self._direction is None or not 0 <= elapsed_s <= _MAX_GAP_S:
            self._direction = direction
        weight = -math.expm1(-abs(elapsed_s) / _SMOOTHING_TIME_CONSTANT_S)
        step = weight * (direction - self._direction)
        self._direction = self._direction + step
        step_mm = step * cameras.distance_mm.mean()
        x_mm = float(step_mm @ right)
        return (x_mm if is_mirrored else -x_mm), float(step_mm @ down)


class HeadPointer:
    """Selects the pixel at which the pointer rests. `gain` is `PointingConfig.head_gain`."""

    def __init__(
        self,
        screen: Rect,
        control_size_px: float,
        config: DwellConfig,
        gain: float,
        tracker: FixationTracker,
    ) -> None:
        self.position_px: Position | None = None
        self._screen = screen
        self._control_size_px = control_size_px
        self._config = config
        self._px_per_mm = gain * _SCREEN_WIDTHS_PER_MM * screen.width
        self._tracker = tracker
        self._timer = DwellTimer[Position]()
        self._jump_px: Position = (0.0, 0.0)
        self._rest_px: Position = (0.0, 0.0)

    @property
    def is_refined(self) -> bool:
        """Whether the head has moved the pointer since its last jump."""
        return self._rest_px != self._jump_px

    def jump_to(self, point: GazePoint) -> None:
        """Put the pointer at `point`."""
        self.position_px = clamp_position(point.x, point.y, self._screen)
        self._jump_px = self.position_px
        self._rest_px = self.position_px
        self._timer.reset()

    def update(self, frame: PointingInput) -> PointSelection:
        """Advance by one frame."""
        status = self._tracker.update(frame)
        if status is DwellStatus.OPEN and self._tracker.elapsed_s >= _JUMP_FIXATION_S:
            fixation = self._tracker.compute_mean_point()
            if not self._is_near_pointer(fixation):
                self.jump_to(fixation)
        if self.position_px is None:
            return PointSelection(DwellState(status))
        position_px = self._apply_head_step(self.position_px, frame.head_step_mm)
        if frame.is_confident and self._is_near_pointer(frame.point) and not frame.is_reading:
            status = DwellStatus.OPEN
            self._timer.advance(self._rest_px, frame.t_s)
        else:
            status = DwellStatus.NO_TARGET if frame.is_confident else DwellStatus.LOW_CONFIDENCE
            self._timer.hold(frame.t_s)
        progress = 0.0
        if frame.uses_dwell:
            # The user needs time to find the pointer after a jump.
            multiplier = 1.0 if self.is_refined else DELIBERATE_DWELL_MULTIPLIER
            progress = self._config.compute_progress(self._timer.elapsed_s, multiplier)
        is_complete = frame.is_triggered or (status is DwellStatus.OPEN and progress == 1)
        square = create_square(*position_px, self._control_size_px)
        target = Target("pointer", square.left, square.top, square.width, square.height)
        dwell = DwellState(status, target, progress, is_complete)
        return PointSelection(dwell, position_px if is_complete else None)

    def _apply_head_step(self, position_px: Position, step_mm: Position) -> Position:
        x = position_px[0] + self._px_per_mm * step_mm[0]
        y = position_px[1] + self._px_per_mm * step_mm[1]
        self.position_px = clamp_position(x, y, self._screen)
        still_radius_px = _STILL_RADIUS_FRACTION * self._control_size_px
        if math.dist(self.position_px, self._rest_px) > still_radius_px:
            self._rest_px = self.position_px
            self._timer.reset()
        return self.position_px

    def _is_near_pointer(self, point: GazePoint) -> bool:
        """A large gaze error leaves `point` near the jump, while the head corrects the pointer."""
        return self.position_px is not None and any(
            math.dist(position_px, (point.x, point.y)) <= _JUMP_DISTANCE_SIGMAS * point.sigma
            for position_px in (self.position_px, self._jump_px)
        )
