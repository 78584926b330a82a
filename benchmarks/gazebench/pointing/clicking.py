"""A simulated user who clicks one control after another, and responds only to the overlay."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from gazebench.pointing.desktop import Position
from gazebench.pointing.user import FRAME_S, SimulatedUser
from gazecore import Target
from gazecore.interaction import CANCEL_TARGET_NAME
from gazecore.interaction.desktop import CandidateKind, DesktopAction, Trigger

TIME_LIMIT_S = 60.0
_REACTION_S = 0.25  # from a change on the screen to the next saccade or press
_SEARCH_S = 0.25  # one more fixation, to read an arrow or to find a position again
_WRONG_FEEDBACK_S = 0.4  # until the user abandons a dwell on the wrong target
_LAPSE_PROBABILITY = 0.1  # that the user overlooks wrong feedback
_NO_FEEDBACK_S = 1.0
_LOCAL_ATTEMPT_COUNT = 3  # then the user shifts their head, and errors come from the whole session
_DELIBERATE_BLINK_S = 0.75
_HEAD_MOVEMENT_S = 0.4  # for each submovement
_HEAD_ERROR_FRACTION = 0.2  # of a submovement's length, on each axis
_HEAD_TOLERANCE_PX = 6  # half of the way from the centre of a control to its edge


class _Feedback(Enum):
    NONE = auto()
    EXPECTED = auto()
    WRONG = auto()


@dataclass(frozen=True)
class _Step:
    """Where the overlay asks the user to look. `name` is that of the button or card there."""

    aim_px: Position | None  # None if the user can only wait for a timeout
    name: str | None = None
    context: object = None  # what else distinguishes this step from the previous one


@dataclass(frozen=True)
class ClickResult:
    """One trial. `duration_s` is infinite if there was no click within `TIME_LIMIT_S`."""

    duration_s: float
    is_wrong: bool


def click_control(user: SimulatedUser, control: Target) -> ClickResult:
    """Run one trial, from the instruction to the click."""
    return _Trial(user, control).run_trial()


class _Trial:
    def __init__(self, user: SimulatedUser, control: Target) -> None:
        self._user = user
        self._control = control
        self._start_s = user.t_s
        user.desktop.clicks_px.clear()

    @property
    def _is_over(self) -> bool:
        user = self._user
        return bool(user.desktop.clicks_px) or user.t_s - self._start_s > TIME_LIMIT_S

    def run_trial(self) -> ClickResult:
        user = self._user
        self._hold_gaze(_REACTION_S)
        while not self._is_over:
            step = self._plan_step()
            if (
                user.state.choices
                or user.state.magnified_rect
                or user.state.selection.zoomed_targets
            ):
                self._search_overlay(step)
            self._perform_step(step)
            self._hold_gaze(_REACTION_S)
        if not user.desktop.clicks_px:
            user.control.cancel_action()
            return ClickResult(math.inf, is_wrong=False)
        return ClickResult(user.t_s - self._start_s, not self._is_hit(user.desktop.clicks_px[0]))

    def _is_hit(self, position_px: Position) -> bool:
        offset_px = np.subtract(position_px, self._control.centre)
        return bool(abs(offset_px).max() <= self._control.width / 2)

    def _plan_step(self) -> _Step:
        user = self._user
        state = user.state
        x, y = self._control.centre
        if state.choices:
            return self._plan_choice()
        if rect := state.magnified_rect:
            scale = user.screen.width / rect.width
            aim_px = ((x - rect.left) * scale, (y - rect.top) * scale)
            is_visible = 0 <= aim_px[0] < user.screen.width and 0 <= aim_px[1] < user.screen.height
            return _Step(aim_px if is_visible else None, context=rect)
        if zoomed_targets := state.selection.zoomed_targets:
            targets = {target.name: target for target in zoomed_targets}
            target = targets.get(DesktopAction.LEFT_CLICK, targets[CANCEL_TARGET_NAME])
            return _Step(target.centre, target.name)
        buttons = {button.name: button for button in state.buttons}
        for name in (DesktopAction.RESUME, DesktopAction.END_SCROLL):  # after a wrong selection
            if name in buttons:
                return _Step(buttons[name].centre, name)
        needs_action = not (user.control.is_repeating or user.pointing.trigger is Trigger.SWITCH)
        if buttons and state.action is None and (needs_action or state.keyboard):
            return _Step(buttons[DesktopAction.LEFT_CLICK].centre, DesktopAction.LEFT_CLICK)
        is_wrong_action = state.action not in (None, DesktopAction.LEFT_CLICK)
        return _Step(None if is_wrong_action else (x, y))

    def _plan_choice(self) -> _Step:
        """Prefer the card of the control, then that of the magnifier, and then Cancel."""
        choices = self._user.state.choices
        for kind in (CandidateKind.CONTROL, CandidateKind.CANCEL, CandidateKind.UNLISTED):
            for choice in choices:
                for candidate in choice.candidates:
                    if candidate.kind is kind and candidate.target in (None, self._control):
                        return _Step(choice.card.centre, choice.card.name, choices)
        return _Step(None, context=choices)

    def _search_overlay(self, step: _Step) -> None:
        """Read the arrow at the control, or search a magnified view from its centre."""
        user = self._user
        aim_px = self._control.centre if user.state.choices else user.screen.centre
        if user.state.choices and math.dist(aim_px, (user.point.x, user.point.y)) < 300:
            self._hold_gaze(_SEARCH_S)
        else:
            user.fixate_position(aim_px, _SEARCH_S)

    def _perform_step(self, step: _Step) -> None:
        """Fixate until the overlay changes. On wrong or no feedback, look away and retry."""
        user = self._user
        attempt_count = 0
        while self._is_current(step):
            aim_px = step.aim_px or tuple(user.rng.uniform(0, user.session.size_px))
            is_local = attempt_count < _LOCAL_ATTEMPT_COUNT
            user.make_saccade(user.session.draw_point(aim_px, user.rng, is_local))
            if step.aim_px is None:
                self._hold_gaze(_SEARCH_S)
                continue
            if user.pointing.trigger is Trigger.DWELL or not self._is_position_step(step):
                self._follow_dwell(step)
            else:
                self._operate_trigger(step)
            if self._is_current(step):
                step_px = math.copysign(user.screen.height / 2, user.screen.centre[1] - aim_px[1])
                user.fixate_position((aim_px[0], aim_px[1] + step_px), _SEARCH_S)
            attempt_count += 1

    def _is_position_step(self, step: _Step) -> bool:
        return step.name is None or bool(self._user.state.choices)

    def _follow_dwell(self, step: _Step) -> None:
        user = self._user
        is_attentive = user.rng.random() > _LAPSE_PROBABILITY
        wrong_timeout_s = user.draw_duration_s(_WRONG_FEEDBACK_S) if is_attentive else math.inf
        durations_s = dict.fromkeys(_Feedback, 0.0)
        while (
            self._is_current(step)
            and durations_s[_Feedback.WRONG] < wrong_timeout_s
            and durations_s[_Feedback.NONE] < _NO_FEEDBACK_S
        ):
            user.step_frame()
            durations_s[self._read_feedback(step)] += FRAME_S
            self._correct_head_pointer(step)

    def _operate_trigger(self, step: _Step) -> None:
        user = self._user
        self._hold_gaze(_REACTION_S + _SEARCH_S)
        if user.pointing.uses_head and user.state.head_pointer_px is None and not step.name:
            return
        self._correct_head_pointer(step)
        is_attentive = user.rng.random() > _LAPSE_PROBABILITY
        needs_feedback = step.name or user.state.head_pointer_px
        if needs_feedback and is_attentive and self._read_feedback(step) is not _Feedback.EXPECTED:
            return
        if user.pointing.trigger is Trigger.SWITCH:
            user.control.press_switch()
        else:
            user.blink_end_s = user.t_s + user.draw_duration_s(_DELIBERATE_BLINK_S)
        end_s = max(user.t_s, user.blink_end_s) + 0.6
        while self._is_current(step) and user.t_s < end_s:
            user.step_frame()

    def _correct_head_pointer(self, step: _Step) -> None:
        """Make ballistic submovements, each followed by a check, until the pointer is on target."""
        user = self._user
        px_per_mm = user.screen.width / 100
        while (pointer_px := user.state.head_pointer_px) and self._is_current(step):
            error_px = np.subtract(self._control.centre, pointer_px)
            distance_px = math.hypot(*error_px)
            if distance_px <= _HEAD_TOLERANCE_PX or distance_px > user.screen.width / 3:
                return
            self._hold_gaze(_REACTION_S)
            movement_px = user.rng.normal(error_px, _HEAD_ERROR_FRACTION * distance_px)
            frame_count = round(user.draw_duration_s(_HEAD_MOVEMENT_S) / FRAME_S)
            for _ in range(frame_count):
                user.head_mm = user.head_mm + movement_px / px_per_mm / frame_count
                user.step_frame()

    def _read_feedback(self, step: _Step) -> _Feedback:
        state = self._user.state
        dwell = state.selection.dwell
        if state.selection.zoom_progress > 0:
            return _Feedback.EXPECTED
        if step.name and dwell.target:
            return _Feedback.EXPECTED if dwell.target.name == step.name else _Feedback.WRONG
        if state.highlighted_control:
            is_expected = state.highlighted_control == self._control
            return _Feedback.EXPECTED if is_expected else _Feedback.WRONG
        if state.head_pointer_px and math.dist(state.head_pointer_px, self._control.centre) > 30:
            return _Feedback.WRONG
        if state.head_pointer_px and self._user.pointing.trigger is not Trigger.DWELL:
            return _Feedback.EXPECTED
        return _Feedback.EXPECTED if dwell.target and dwell.progress > 0 else _Feedback.NONE

    def _is_current(self, step: _Step) -> bool:
        return not self._is_over and self._plan_step() == step

    def _hold_gaze(self, median_s: float) -> None:
        end_s = self._user.t_s + self._user.draw_duration_s(median_s)
        while self._user.t_s < end_s and not self._is_over:
            self._user.step_frame()
