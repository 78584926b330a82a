"""Selects a pixel of the screen, through as many magnifications as σ̂ requires."""

from dataclasses import dataclass

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.fixation_tracker import (
    FixationTracker,
    clamp_position,
    create_square,
)
from gazecore.interaction.desktop.pointing_input import PointingInput, Position
from gazecore.interaction.dwell import DwellConfig, DwellState, DwellStatus
from gazecore.interaction.zoom_layout import map_point
from gazecore.processing import DISPERSION_SIGMAS

_MIN_MAGNIFICATION_STEP = 2.5
_MAGNIFIED_COVERAGE = 0.99  # the probability that the magnified area holds the intended pixel
_MIN_HIT_PROBABILITY = 0.9  # below it, the selection is magnified again


@dataclass(frozen=True)
class PointSelection:
    """The result of the magnifier or the head pointer for one frame."""

    dwell: DwellState  # its target is centred on the fixation or the pointer
    position_px: Position | None = None  # without magnification, once it is selected


class PointSelector:
    """Magnifies each completed fixation, until a control of side `control_size_px` would be hit."""

    def __init__(self, screen: Rect, control_size_px: float, config: DwellConfig) -> None:
        self.visible_rect = screen  # the part of the screen that is scaled to fill it
        self._screen = screen
        self._control_size_px = control_size_px
        self._config = config
        self._tracker = FixationTracker(screen)

    @property
    def is_magnified(self) -> bool:
        """Whether `visible_rect` is smaller than the screen."""
        return self.visible_rect != self._screen

    def submit_estimate(self, estimate: GazePoint, frame: PointingInput) -> Position | None:
        """Return the position of `estimate` if it is precise enough, or else magnify around it."""
        self._tracker.reset()
        control = create_square(estimate.x, estimate.y, self._control_size_px)
        if control.compute_probability(estimate) >= _MIN_HIT_PROBABILITY:
            return clamp_position(estimate.x, estimate.y, self._screen)
        if not self.is_magnified:
            self._block_first_fixation(frame)
        self._magnify_around(estimate)
        return None

    def update(self, frame: PointingInput) -> PointSelection:
        """Advance by one frame."""
        status = self._tracker.update(frame)
        if frame.is_reading:
            self._tracker.reset()
        target = self._tracker.target
        if target is None:
            return PointSelection(DwellState(status))
        progress = self._config.compute_progress(self._tracker.elapsed_s) if frame.uses_dwell else 0
        if not (frame.is_triggered or (status is DwellStatus.OPEN and progress == 1)):
            return PointSelection(DwellState(status, target, progress))
        estimate = map_point(self._tracker.compute_mean_point(), self._screen, self.visible_rect)
        if position_px := self.submit_estimate(estimate, frame):
            return PointSelection(DwellState(status, target, progress, clicked=True), position_px)
        return PointSelection(DwellState(DwellStatus.REFRACTORY))

    def _block_first_fixation(self, frame: PointingInput) -> None:
        """Require the gaze to follow the estimate to the centre of the first magnification.

        Later steps cannot require that: with a constant bias, the intended pixel reappears at the
        same position.
        """
        point = frame.point
        region = create_square(point.x, point.y, 2 * DISPERSION_SIGMAS * point.sigma)
        screen_centre = GazePoint(*self._screen.centre, point.sigma, point.distance_px)
        if region.compute_distance_px(screen_centre) > 0:
            self._tracker.block_region(region, frame.t_s)

    def _magnify_around(self, estimate: GazePoint) -> None:
        screen = self._screen
        coverage_diameter_px = 2 * estimate.radius_px(_MAGNIFIED_COVERAGE)
        scale = min(
            coverage_diameter_px / min(screen.width, screen.height),
            self.visible_rect.width / screen.width / _MIN_MAGNIFICATION_STEP,
        )
        width_px = scale * screen.width
        height_px = scale * screen.height
        x, y = clamp_position(estimate.x, estimate.y, screen)
        self.visible_rect = Rect(x - width_px / 2, y - height_px / 2, width_px, height_px)
