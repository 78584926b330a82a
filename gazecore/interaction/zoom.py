"""Dwell selection that first magnifies targets that are too small for σ̂."""

from collections.abc import Sequence
from dataclasses import dataclass

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.dwell import Dwell, DwellConfig, DwellState, DwellStatus
from gazecore.interaction.target import Target
from gazecore.interaction.timers import FixationTimer, RegionLatch
from gazecore.interaction.zoom_layout import CANCEL_TARGET_NAME, magnify_targets, map_point
from gazecore.processing import MAX_STEP_S, Fixation

_ZOOM_TIMEOUT_S = 8.0
_CANDIDATE_COVERAGE = 0.99  # every target that this circle touches is magnified
_TRIGGER_COVERAGE = 0.5  # a zoom needs a target that this circle touches


@dataclass(frozen=True)
class SelectionState:
    """The result of `ZoomingDwell.update` for one frame."""

    dwell: DwellState  # on the targets as they are displayed
    zoomed_targets: Sequence[Target] = ()  # under their original names, with the cancel target
    zoom_progress: float = 0.0
    clicked_target: Target | None = None  # without magnification
    click_point: GazePoint | None = None  # without magnification


class ZoomingDwell:
    """A `Dwell` that magnifies the nearby targets when a fixation is on none of them clearly."""

    def __init__(self, config: DwellConfig | None = None, wraps_column: bool = False) -> None:
        self.dwell = Dwell(config)
        self._wraps_column = wraps_column  # as in `magnify_targets`
        self._zoomed_targets: list[Target] = []
        self._original_targets: dict[str, Target] = {}
        self._fixation_timer = FixationTimer()
        self._fixation_latch = RegionLatch[Fixation]()
        self._last_point: GazePoint | None = None
        self._ambiguous_s = 0.0  # the part of the current fixation that was on no clear target
        self._t_s = 0.0
        self._zoom_start_s = 0.0

    @property
    def is_zoomed(self) -> bool:
        """Whether magnified targets are displayed."""
        return bool(self._zoomed_targets)

    def update(
        self,
        point: GazePoint | None,
        t_s: float,
        targets: Sequence[Target],
        zoom_area: Rect,
        is_confident: bool | None = None,
    ) -> SelectionState:
        """Advance by one frame, as `Dwell.update` does. Magnified targets fill `zoom_area`."""
        step_s = min(max(t_s - self._t_s, 0.0), MAX_STEP_S)
        self._t_s = t_s
        if self._zoomed_targets and self._is_zoom_stale(t_s, targets):
            self.reset_selection(point, t_s)
        displayed_targets = self._zoomed_targets or targets
        state = self.dwell.update(point, t_s, displayed_targets, is_confident)
        if point is None:
            self._hold_fixation(t_s)
            return SelectionState(state, self._zoomed_targets)
        if state.clicked and state.target:
            return self._complete_click(state, state.target, point, t_s)

        is_fixating = self._update_fixation(point, t_s, state.status)
        is_ambiguous = is_fixating and state.status is DwellStatus.NO_TARGET and self.dwell.gated
        if not is_ambiguous and self._ambiguous_s == 0:
            return SelectionState(state, self._zoomed_targets)
        candidates = _find_candidates(displayed_targets, point)
        magnified_targets = (
            magnify_targets(candidates, zoom_area, self._wraps_column) if candidates else []
        )
        if not magnified_targets:
            return SelectionState(state, self._zoomed_targets)
        if is_ambiguous:
            self._ambiguous_s += step_s
        progress = self.dwell.config.compute_progress(self._ambiguous_s)
        if progress < 1 or not is_ambiguous:
            return SelectionState(state, self._zoomed_targets, progress)
        self._start_zoom(candidates, magnified_targets, point, t_s)
        return SelectionState(DwellState(DwellStatus.REFRACTORY), magnified_targets)

    def reset_selection(self, point: GazePoint | None, t_s: float) -> None:
        """End the zoom, and require a new fixation before the next click or zoom.

        `point` is the current gaze point. None stands for the last confident one.
        """
        self._zoomed_targets = []
        self._original_targets = {}
        self._fixation_timer.reset()
        self._ambiguous_s = 0.0
        self._last_point = point or self._last_point
        if self._last_point:
            fixation = Fixation(self._last_point.x, self._last_point.y, t_s, t_s)
            self._fixation_latch.set_region(fixation, t_s)
            self.dwell.start_refractory(self._last_point, t_s)

    def _is_zoom_stale(self, t_s: float, targets: Sequence[Target]) -> bool:
        has_timed_out = not 0 <= t_s - self._zoom_start_s < _ZOOM_TIMEOUT_S
        return has_timed_out or not set(self._original_targets.values()) <= set(targets)

    def _hold_fixation(self, t_s: float) -> None:
        self._fixation_timer.hold(t_s)
        self._fixation_latch.hold(t_s)

    def _update_fixation(self, point: GazePoint, t_s: float, status: DwellStatus) -> bool:
        """Return whether `point` continues a fixation that may start a zoom."""
        if status is DwellStatus.LOW_CONFIDENCE:
            self._hold_fixation(t_s)
            return False
        self._last_point = point
        timer = self._fixation_timer
        previous_key = timer.key
        blocked_fixation = self._fixation_latch.region
        is_blocked = blocked_fixation is not None and blocked_fixation.contains_point(point)
        self._fixation_latch.update(not is_blocked, t_s)
        if is_blocked:
            timer.interrupt(t_s)
        is_fixating = not is_blocked and timer.add_point(point, t_s)
        if timer.key is not previous_key:
            self._ambiguous_s = timer.elapsed_s if status is DwellStatus.NO_TARGET else 0.0
        return is_fixating

    def _start_zoom(
        self,
        candidates: Sequence[Target],
        magnified_targets: list[Target],
        point: GazePoint,
        t_s: float,
    ) -> None:
        # In a second zoom, the candidates are themselves magnified.
        original_targets = {
            target.name: self._original_targets.get(target.name, target) for target in candidates
        }
        self.reset_selection(point, t_s)
        self._zoomed_targets = magnified_targets
        self._original_targets = original_targets
        self._zoom_start_s = t_s

    def _complete_click(
        self, state: DwellState, displayed_target: Target, point: GazePoint, t_s: float
    ) -> SelectionState:
        target: Target | None = displayed_target
        if self._zoomed_targets:
            target = self._original_targets.get(displayed_target.name)
        self.reset_selection(point, t_s)
        if target is None:  # the cancel target
            return SelectionState(state)
        click_point = map_point(point, displayed_target, target)
        return SelectionState(state, clicked_target=target, click_point=click_point)


def _find_candidates(targets: Sequence[Target], point: GazePoint) -> list[Target]:
    """Return the targets that may be intended, or none if `point` is not close to one of them."""
    candidates = [
        target
        for target in targets
        if target.name != CANCEL_TARGET_NAME
        and target.compute_distance_px(point) <= point.radius_px(_CANDIDATE_COVERAGE)
    ]
    trigger_radius_px = point.radius_px(_TRIGGER_COVERAGE)
    if any(target.compute_distance_px(point) <= trigger_radius_px for target in candidates):
        return candidates
    return []
