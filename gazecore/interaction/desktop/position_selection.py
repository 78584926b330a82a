"""Selects a position: a fixation, choices if it is ambiguous, then the magnifier or the head."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.accessibility import ControlCache
from gazecore.interaction.desktop.choice_layout import Choice
from gazecore.interaction.desktop.choice_selection import PREVIEW_DWELL_MULTIPLIER, ChoiceSelector
from gazecore.interaction.desktop.fixation_tracker import FixationTracker, create_square
from gazecore.interaction.desktop.head_pointer import HeadPointer
from gazecore.interaction.desktop.point_selection import PointSelector
from gazecore.interaction.desktop.pointing_input import PointingInput, Position
from gazecore.interaction.desktop.posterior import Candidate, CandidateKind, compute_posterior
from gazecore.interaction.dwell import DwellConfig, DwellState, DwellStatus
from gazecore.interaction.target import DELIBERATE_DWELL_MULTIPLIER, Target
from gazecore.processing import DISPERSION_SIGMAS

_MIN_DIRECT_PROBABILITY = 0.95  # below it, the user chooses among the candidates
_MIN_BUTTON_PROBABILITY = 0.8
_READING_PAUSE_S = 2.0  # a fixation that starts sooner after reading may be a pause in it
_MIN_UNARMED_FIXATION_S = 0.55  # outlasts a fixation in reading, whatever the dwell time is
_QUERY_LEAD_S = 0.25  # without an action, the tree is read only this long before it is needed
_STEP_TIMEOUT_S = 10.0
_CHOICE_TIMEOUT_DWELLS = 5
_MAX_LABEL_SIZE_CONTROLS = 6  # in a larger control, the gaze may be far from the centre


@dataclass(frozen=True)
class SelectionOptions:
    """The parameters of one `PositionSelector`."""

    screen: Rect
    control_size_px: float  # the side of the smallest control that must be hit
    dwell: DwellConfig
    controls: ControlCache | None = None  # None if nothing is snapped to
    head_gain: float | None = None  # None selects the magnifier
    buttons: Sequence[Target] = ()  # the toolbar, if it is visible
    is_armed: bool = True  # if False, the user may only be looking, and must confirm on a card


@dataclass(frozen=True)
class PositionState:
    """The result of `PositionSelector.update` for one frame, in screen pixels."""

    dwell: DwellState
    highlighted_control: Target | None = None  # the one that the current step would select
    choices: Sequence[Choice] = ()
    magnified_rect: Rect | None = None  # the part of the screen that is scaled to fill it
    head_pointer_px: Position | None = None
    position_px: Position | None = None  # once it is selected
    button: Target | None = None  # once it is selected
    is_cancelled: bool = False
    is_labelling_frame: bool = False  # the gaze is on the position that may be selected later
    is_label_valid: bool = False  # `position_px` does not depend on that frame's gaze estimate


class PositionSelector:
    """Runs the stages of one selection. It is discarded after a result or a cancellation."""

    def __init__(self, options: SelectionOptions) -> None:
        self._options = options
        self._tracker = FixationTracker(options.screen)
        self._fixation: GazePoint | None = None  # the first one, once it is complete
        self._choice_selector: ChoiceSelector | None = None
        self._chosen_control: Target | None = None  # until the tree confirms that it still exists
        self._magnifier: PointSelector | None = None
        self._head_pointer: HeadPointer | None = None
        self._drift_s = 0.0  # the part of the fixation that ended with its last drift
        self._deadline_s: float | None = None
        if (
            not options.is_armed
        ):  # the gaze is still on the card or the button of the last selection
            self._tracker.skip_fixation()
        elif options.head_gain:
            self._head_pointer = self._create_head_pointer(options.head_gain)

    @property
    def has_fixation(self) -> bool:
        """Whether the first stage is complete."""
        return self._fixation is not None

    def block_fixation(self, point: GazePoint, t_s: float, min_side_px: float = 0.0) -> None:
        """Block the area around `point`, so that one fixation makes only one selection."""
        side_px = max(2 * DISPERSION_SIGMAS * point.sigma, min_side_px)
        self._tracker.block_region(create_square(point.x, point.y, side_px), t_s)

    def resume_head_pointer(self, point: GazePoint) -> None:
        """Start the head pointer, if there is one, at `point` and not at the next fixation."""
        if self._head_pointer:
            self._head_pointer.jump_to(point)

    def update(self, frame: PointingInput) -> PositionState:
        """Advance by one frame."""
        if self._deadline_s is None and not self._options.buttons:
            self._deadline_s = frame.t_s + _STEP_TIMEOUT_S
        if self._deadline_s is not None and frame.t_s > self._deadline_s:
            return _CANCELLED
        if self._head_pointer:
            return self._update_head_pointer(self._head_pointer, frame)
        if self._magnifier:
            return self._update_magnifier(self._magnifier, frame)
        if self._chosen_control:
            return self._verify_control(self._chosen_control, frame)
        if self._fixation is None:
            return self._update_fixation(frame)
        if self._choice_selector:
            return self._update_choices(self._choice_selector, self._fixation, frame)
        return self._resolve_fixation(self._fixation, frame)

    def _update_fixation(self, frame: PointingInput) -> PositionState:
        tracker = self._tracker
        status = tracker.update(frame)
        target = tracker.target
        if target is None:
            return PositionState(DwellState(status))
        if frame.is_triggered:
            return self._complete_fixation(frame)
        if not frame.uses_dwell:
            return PositionState(DwellState(status))
        elapsed_s = self._measure_still_time(frame, status)
        config = self._options.dwell
        multiplier = self._select_min_multiplier(frame, elapsed_s)
        remaining_s = config.lock_on_s + multiplier * config.duration_s - elapsed_s
        if elapsed_s < config.lock_on_s or (remaining_s > _QUERY_LEAD_S and not self._is_armed):
            return PositionState(DwellState(status))
        candidates = self._list_candidates(tracker.compute_mean_point(), frame.t_s)
        direct_candidate = self._find_direct_candidate(candidates) if candidates else None
        if direct_candidate:
            multiplier = max(multiplier, 1.0)
        progress = config.compute_progress(elapsed_s, multiplier)
        is_long_enough = self._is_armed or elapsed_s >= _MIN_UNARMED_FIXATION_S
        if candidates and status is DwellStatus.OPEN and progress == 1 and is_long_enough:
            return self._complete_fixation(frame)
        if direct_candidate and direct_candidate.target:
            control = direct_candidate.target
            return PositionState(DwellState(status, control, progress), control)
        if not is_long_enough:  # a ring would follow every fixation of a reader
            return PositionState(DwellState(status))
        return PositionState(DwellState(status, target, progress))

    @property
    def _is_armed(self) -> bool:
        return self._options.is_armed

    def _measure_still_time(self, frame: PointingInput, status: DwellStatus) -> float:
        """Return the duration of the fixation, without the part that looked like reading."""
        elapsed_s = self._tracker.elapsed_s
        if elapsed_s < self._drift_s:
            self._drift_s = 0.0
        is_drifting = not self._is_armed and self._tracker.detect_drift()
        if status is DwellStatus.OPEN and (frame.is_reading or is_drifting):
            self._drift_s = max(elapsed_s - self._options.dwell.lock_on_s, 0.0)
        return elapsed_s - self._drift_s

    def _select_min_multiplier(self, frame: PointingInput, elapsed_s: float) -> float:
        if frame.t_s - elapsed_s - frame.last_reading_s > _READING_PAUSE_S:
            return PREVIEW_DWELL_MULTIPLIER
        return 1.0 if self._is_armed else DELIBERATE_DWELL_MULTIPLIER

    def _list_candidates(self, fixation: GazePoint, t_s: float) -> list[Candidate] | None:
        """Return None while the tree is being read."""
        options = self._options
        controls = options.controls.request_controls(t_s) if options.controls else ()
        if controls is None:
            return None
        return compute_posterior(fixation, controls, options.buttons, options.screen)

    def _find_direct_candidate(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """Return the candidate that needs no choice. A button of the toolbar never clicks."""
        likeliest = candidates[0]
        if likeliest.kind is CandidateKind.BUTTON:
            is_direct = likeliest.probability >= _MIN_BUTTON_PROBABILITY
        else:
            is_direct = self._is_armed and likeliest.probability >= _MIN_DIRECT_PROBABILITY
        return likeliest if is_direct else None

    def _complete_fixation(self, frame: PointingInput) -> PositionState:
        self._fixation = self._tracker.compute_mean_point()
        self._deadline_s = frame.t_s + _STEP_TIMEOUT_S
        return replace(self._resolve_fixation(self._fixation, frame), is_labelling_frame=True)

    def _resolve_fixation(self, fixation: GazePoint, frame: PointingInput) -> PositionState:
        options = self._options
        candidates = self._list_candidates(fixation, frame.t_s)
        if candidates is None:
            return _WAITING
        if candidate := self._find_direct_candidate(candidates):
            return self._select_candidate(candidate, fixation, frame)
        self._choice_selector = ChoiceSelector(
            candidates, fixation, options.screen, options.dwell, rejects_drift=not self._is_armed
        )
        self._extend_choice_deadline(frame.t_s)
        if options.controls:  # the window may change while the user is choosing
            options.controls.invalidate()
        return replace(_WAITING, choices=self._choice_selector.choices)

    def _update_choices(
        self, selector: ChoiceSelector, fixation: GazePoint, frame: PointingInput
    ) -> PositionState:
        if frame.is_reading:
            return _CANCELLED
        previous_choices = selector.choices
        selection = selector.update(frame)
        if selection.candidate:
            return self._select_candidate(selection.candidate, fixation, frame)
        dwell = selection.dwell
        if selector.choices is not previous_choices or dwell.progress > 0:
            self._extend_choice_deadline(frame.t_s)
        highlighted_control = None
        for choice in selector.choices:
            if choice.card == dwell.target and len(choice.candidates) == 1:
                highlighted_control = choice.candidates[0].target
        if highlighted_control and self._options.controls:
            self._options.controls.request_controls(frame.t_s)  # for `_verify_control`
        return PositionState(dwell, highlighted_control, selector.choices)

    def _extend_choice_deadline(self, t_s: float) -> None:
        config = self._options.dwell
        dwell_s = max(config.lock_on_s + config.duration_s, 1.0)
        self._deadline_s = t_s + _CHOICE_TIMEOUT_DWELLS * dwell_s

    def _select_candidate(
        self, candidate: Candidate, fixation: GazePoint, frame: PointingInput
    ) -> PositionState:
        self._deadline_s = frame.t_s + _STEP_TIMEOUT_S
        match candidate.kind:
            case CandidateKind.CONTROL if candidate.target:
                self._chosen_control = candidate.target
                return self._verify_control(candidate.target, frame)
            case CandidateKind.BUTTON:
                return PositionState(_CLICKED, button=candidate.target)
            case CandidateKind.UNLISTED:
                return self._start_refinement(fixation, frame)
        return _CANCELLED

    def _verify_control(self, control: Target, frame: PointingInput) -> PositionState:
        options = self._options
        controls = options.controls.request_controls(frame.t_s) if options.controls else ()
        if controls is None:
            return replace(_WAITING, highlighted_control=control)
        if control not in controls:
            return _CANCELLED
        max_size_px = _MAX_LABEL_SIZE_CONTROLS * options.control_size_px
        is_small = max(control.width, control.height) <= max_size_px
        is_label_valid = is_small and self._choice_selector is not None
        return PositionState(_CLICKED, position_px=control.centre, is_label_valid=is_label_valid)

    def _start_refinement(self, fixation: GazePoint, frame: PointingInput) -> PositionState:
        options = self._options
        if options.head_gain:
            self._tracker = FixationTracker(options.screen)
            self.block_fixation(frame.point, frame.t_s)
            self._head_pointer = self._create_head_pointer(options.head_gain)
            self._head_pointer.jump_to(fixation)
            return replace(_WAITING, head_pointer_px=self._head_pointer.position_px)
        self._magnifier = PointSelector(options.screen, options.control_size_px, options.dwell)
        if position_px := self._magnifier.submit_estimate(fixation, frame):
            return PositionState(_CLICKED, position_px=position_px)
        return replace(_WAITING, magnified_rect=self._magnifier.visible_rect)

    def _update_magnifier(self, magnifier: PointSelector, frame: PointingInput) -> PositionState:
        previous_rect = magnifier.visible_rect
        selection = magnifier.update(frame)
        if selection.position_px:
            return PositionState(_CLICKED, position_px=selection.position_px, is_label_valid=True)
        if magnifier.visible_rect != previous_rect:
            self._deadline_s = frame.t_s + _STEP_TIMEOUT_S
        return PositionState(selection.dwell, magnified_rect=magnifier.visible_rect)

    def _create_head_pointer(self, gain: float) -> HeadPointer:
        options = self._options
        return HeadPointer(
            options.screen, options.control_size_px, options.dwell, gain, self._tracker
        )

    def _update_head_pointer(self, pointer: HeadPointer, frame: PointingInput) -> PositionState:
        selection = pointer.update(frame)
        position_px = selection.position_px
        if position_px is None:
            if self._deadline_s is not None and pointer.is_refined and not selection.dwell.progress:
                self._deadline_s = frame.t_s + _STEP_TIMEOUT_S
            return PositionState(selection.dwell, head_pointer_px=pointer.position_px)
        point = replace(frame.point, x=position_px[0], y=position_px[1])
        for button in self._options.buttons:
            if button.compute_distance_px(point) == 0:
                return PositionState(_CLICKED, button=button)
        return PositionState(
            _CLICKED,
            position_px=position_px,
            is_labelling_frame=True,
            is_label_valid=pointer.is_refined,
        )


_WAITING = PositionState(DwellState(DwellStatus.REFRACTORY))
_CANCELLED = replace(_WAITING, is_cancelled=True)
_CLICKED = DwellState(DwellStatus.OPEN, clicked=True)
