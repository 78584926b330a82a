"""The state machine of the desktop pointer: select an action, and then its position."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gazecore.geometry import UNREADABLE_SIGMA, GazePoint, Rect
from gazecore.interaction.desktop import layout
from gazecore.interaction.desktop.accessibility import ControlCache
from gazecore.interaction.desktop.blink_trigger import BlinkTrigger
from gazecore.interaction.desktop.choice_layout import Choice
from gazecore.interaction.desktop.input_backend import MouseButton
from gazecore.interaction.desktop.keyboard import DesktopKeyboard
from gazecore.interaction.desktop.layout import DesktopAction
from gazecore.interaction.desktop.pointer import Pointer
from gazecore.interaction.desktop.pointing_config import PointingConfig, Trigger
from gazecore.interaction.desktop.pointing_input import PointingInput, Position
from gazecore.interaction.desktop.position_selection import PositionSelector, SelectionOptions
from gazecore.interaction.desktop.reading import ReadingDetector
from gazecore.interaction.dwell import DwellConfig, DwellState, DwellStatus
from gazecore.interaction.target import Target
from gazecore.interaction.timers import RegionLatch
from gazecore.interaction.writing import KeyboardState
from gazecore.interaction.zoom import SelectionState, ZoomingDwell

_CLICK_ARGUMENTS = {
    DesktopAction.LEFT_CLICK: (MouseButton.LEFT, 1),
    DesktopAction.RIGHT_CLICK: (MouseButton.RIGHT, 1),
    DesktopAction.DOUBLE_CLICK: (MouseButton.LEFT, 2),
}
_FOLLOW_TOLERANCE_SIGMAS = 0.25  # the pointer ignores jitter, which other programs would repaint
_MANUAL_OVERRIDE_S = 2.0
_SWITCH_DEBOUNCE_S = 0.3  # a tremor presses a switch twice
_EYELID_CLOSING_S = 0.2  # σ̂ may be over the threshold this long before a blink that triggers
_SCROLL_INTERVAL_S = 0.2
_INPUT_DELAY_S = 0.15  # the magnifier must have left the screen before the click


@dataclass(frozen=True)
class OverlayState:
    """What the desktop overlay displays for one frame, in screen pixels."""

    selection: SelectionState
    buttons: Sequence[Target] = ()  # each named by a `DesktopAction`
    action: DesktopAction | None = None  # the action whose position is being selected
    magnified_rect: Rect | None = None  # the part of the screen that is scaled to fill it
    point: GazePoint | None = None
    keyboard: KeyboardState | None = None
    choices: Sequence[Choice] = ()
    highlighted_control: Target | None = None  # the one that the current step would select
    head_pointer_px: Position | None = None
    is_repeating: bool = False  # a left click needs no selection on the toolbar


_IDLE_STATE = OverlayState(SelectionState(DwellState(DwellStatus.REFRACTORY)))


class DesktopControl:
    """Injects pointer and keyboard input. A fixation without a selected action never clicks.

    `control_size_px` is the side of the smallest control that must be hit. With `follows_gaze`,
    the pointer follows each confident point, and manual mouse motion suspends the control.
    Clicks snap to `controls`.
    """

    def __init__(
        self,
        pointer: Pointer,
        screen: Rect,
        control_size_px: float,
        config: DwellConfig,
        follows_gaze: bool,
        controls: ControlCache | None = None,
    ) -> None:
        self.is_paused = False
        self.is_finished = False  # the user has selected `DesktopAction.EXIT`
        self.is_repeating = False
        self.was_moved_manually = False  # between the latest two frames
        self.is_labelling_frame = False  # the latest frames are those that `label_px` will label
        self.label_px: Position | None = None  # set for one frame by each confirmed position
        self.keyboard = DesktopKeyboard(pointer.backend, screen, config)
        self._pointer = pointer
        self._backend = pointer.backend
        self._screen = screen
        self._control_size_px = control_size_px
        self._config = config
        self._pointing = PointingConfig()
        self._follows_gaze = follows_gaze
        self._controls = controls
        self._toolbar = layout.create_toolbar(screen)
        self._button_selector = ZoomingDwell(config, wraps_column=True)
        self._position_selector: PositionSelector | None = None
        self._reading_detector = ReadingDetector()
        self._blink_trigger = BlinkTrigger()
        self._is_switch_pressed = False
        self._open_frame: PointingInput | None = None  # the latest that a blink may confirm
        self._open_state = _IDLE_STATE  # the latest outside a deliberate blink
        self._action: DesktopAction | None = None
        self._drag_start_px: Position | None = None
        self._head_click_px: Position | None = None
        self._followed_px: Position = (math.inf, math.inf)
        self._scroll_latch = RegionLatch[Target]()  # the scroll button that is repeating
        self._input_queue: deque[Callable[[], None]] = deque()  # one call is made in each frame
        self._t_s = 0.0
        self._input_start_s = 0.0
        self._next_scroll_s = 0.0
        self._switch_press_s = -math.inf
        self._confident_s = -math.inf
        self._manual_motion_s = -math.inf

    def apply_pointing(self, pointing: PointingConfig) -> None:
        """Use `pointing` from the next frame on. A change cancels the current action."""
        if pointing == self._pointing:
            return
        if pointing.repeats_click != self._pointing.repeats_click:
            self.is_repeating = pointing.repeats_click
        self._pointing = pointing
        self.cancel_action()

    def press_switch(self) -> None:
        """Complete the current step in the next frame, if the trigger is `Trigger.SWITCH`."""
        self._is_switch_pressed |= abs(self._t_s - self._switch_press_s) > _SWITCH_DEBOUNCE_S
        self._switch_press_s = self._t_s

    def toggle_pause(self) -> None:
        """Pause or resume, and cancel the current action."""
        self.is_paused = not self.is_paused
        self.cancel_action()

    def cancel_action(self) -> None:
        """Release the mouse button, discard queued input, and return to the toolbar."""
        self._backend.release_button()
        self._input_queue.clear()
        self._is_switch_pressed = False
        self._open_frame = None
        self._followed_px = (math.inf, math.inf)
        self._position_selector = None
        self._action = None
        self._drag_start_px = None
        self._scroll_latch.region = None
        self._button_selector.reset_selection(None, self._t_s)

    def update(
        self,
        point: GazePoint | None,
        t_s: float,
        is_confident: bool,
        eyes_closed: bool | None = False,
        head_step_mm: Position = (0.0, 0.0),
    ) -> OverlayState:
        """Advance by one frame. `point` is None without a face or a frame.

        `is_confident` is the pipeline's decision, `Sample.is_confident`. `eyes_closed` is None if
        it is unknown. `head_step_mm` is the result of `HeadMotion`.
        """
        self._t_s = t_s
        self.is_labelling_frame = False
        self.label_px = None
        is_triggered = self._detect_trigger(eyes_closed if point else None)
        if self._detect_manual_override() or not self._pointer.is_available or point is None:
            self.cancel_action()
            return self._update_button_selection(None)
        if self._input_queue:
            if t_s >= self._input_start_s:
                self._input_queue.popleft()()
            return _IDLE_STATE
        is_confident = is_confident and not eyes_closed
        if is_confident:
            self._reading_detector.add_point(point, t_s)
        frame = PointingInput(
            point,
            t_s,
            is_confident,
            uses_dwell=self._pointing.trigger is Trigger.DWELL,
            is_triggered=is_triggered,
            head_step_mm=head_step_mm,
            last_reading_s=self._reading_detector.last_reading_s,
        )
        state = self._update_selection(frame)
        if not self._blink_trigger.is_closure_ongoing:
            if is_confident:
                self._confident_s = t_s
            self._open_frame = frame if t_s - self._confident_s <= _EYELID_CLOSING_S else None
            self._open_state = state
        self._move_pointer(frame, state)
        return state

    def _detect_trigger(self, eyes_closed: bool | None) -> bool:
        was_switch_pressed = self._is_switch_pressed
        self._is_switch_pressed = False
        pointing = self._pointing
        is_blink_used = pointing.trigger is Trigger.BLINK
        has_blinked = self._blink_trigger.update(
            eyes_closed if is_blink_used else None, self._t_s, pointing.min_blink_s
        )
        return has_blinked or (was_switch_pressed and pointing.trigger is Trigger.SWITCH)

    def _detect_manual_override(self) -> bool:
        self.was_moved_manually = self._pointer.detect_manual_motion()
        if self.was_moved_manually and self._follows_gaze:
            self._manual_motion_s = self._t_s
            self.keyboard.handle_focus_change()
        return 0 <= self._t_s - self._manual_motion_s < _MANUAL_OVERRIDE_S

    def _move_pointer(self, frame: PointingInput, state: OverlayState) -> None:
        is_scrolling = self._action is DesktopAction.SCROLL
        if not self._follows_gaze or self.is_paused or is_scrolling or self._input_queue:
            return
        if state.head_pointer_px:
            self._pointer.move_to(*state.head_pointer_px)
            return
        is_desktop_covered = state.magnified_rect or state.choices or self.keyboard.is_open
        is_on_screen = self._screen.compute_distance_px(frame.point) == 0
        position_px = (frame.point.x, frame.point.y)
        tolerance_px = _FOLLOW_TOLERANCE_SIGMAS * frame.point.sigma
        has_moved = math.dist(position_px, self._followed_px) > tolerance_px
        if frame.is_confident and is_on_screen and has_moved and not is_desktop_covered:
            self._followed_px = position_px
            self._pointer.move_to(*position_px)

    def _update_selection(self, frame: PointingInput) -> OverlayState:
        if self._action is None:
            self._update_idle_selector(frame)
        selector = self._position_selector
        if selector is None:
            return self._update_button_selection(frame)
        state = self._update_position_selection(selector, frame)
        is_idle = self._position_selector is selector and not self._action
        if frame.uses_dwell or not is_idle or selector.has_fixation or state.head_pointer_px:
            return state
        # The toolbar keeps its dwell, so that a broken trigger locks no one out.
        return self._update_button_selection(replace(frame, is_triggered=False))

    def _update_idle_selector(self, frame: PointingInput) -> None:
        """Start or stop the selection of a left click that needs no action on the toolbar."""
        has_switch = self._pointing.trigger is Trigger.SWITCH
        is_covered = self.keyboard.is_open or self._button_selector.is_zoomed
        if self.is_paused or is_covered or not (self.is_repeating or has_switch):
            self._position_selector = None
        elif self._position_selector is None:
            options = replace(self._create_options(), buttons=self._toolbar, is_armed=has_switch)
            self._position_selector = PositionSelector(options)
            if self._head_click_px:
                x, y = self._head_click_px
                self._position_selector.resume_head_pointer(replace(frame.point, x=x, y=y))
        self._head_click_px = None

    def _create_options(self) -> SelectionOptions:
        pointing = self._pointing
        return SelectionOptions(
            self._screen,
            self._control_size_px,
            self._config,
            controls=self._controls if pointing.snaps_to_controls else None,
            head_gain=pointing.head_gain if pointing.uses_head else None,
        )

    def _create_buttons(self) -> Sequence[Target]:
        if self._action is DesktopAction.SCROLL:
            return layout.create_scroll_buttons(self._screen)
        if self.is_paused:
            return layout.create_paused_toolbar(self._screen)
        return self._toolbar

    def _update_button_selection(self, frame: PointingInput | None) -> OverlayState:
        point = frame.point if frame else None
        is_confident = frame is not None and frame.is_confident
        buttons = self._create_buttons()
        is_keyboard_hidden = self.is_paused or self._action or self._button_selector.is_zoomed
        keyboard = (
            None if is_keyboard_hidden else self.keyboard.update(point, self._t_s, is_confident)
        )
        is_reading = self._reading_detector.last_reading_s == self._t_s
        is_on_keyboard = keyboard is not None and not keyboard.selection.is_outside
        targets = [] if is_reading or is_on_keyboard else buttons
        selection = self._button_selector.update(
            point, self._t_s, targets, self._screen, is_confident
        )
        if frame and frame.is_triggered and not selection.clicked_target:
            selection = self._trigger_button(selection, targets, frame.point)
        if point and selection.clicked_target:
            self._activate_button(selection.clicked_target, point)
        else:
            self._repeat_scroll(point if is_confident else None)
        return OverlayState(
            selection, buttons, point=point, keyboard=keyboard, is_repeating=self.is_repeating
        )

    def _trigger_button(
        self, selection: SelectionState, buttons: Sequence[Target], point: GazePoint
    ) -> SelectionState:
        """Complete the dwell that was running when the trigger began."""
        target = self._open_state.selection.dwell.target
        if target is None:
            return selection
        self._button_selector.reset_selection(point, self._t_s)
        button = next((button for button in buttons if button.name == target.name), None)
        return SelectionState(DwellState(DwellStatus.REFRACTORY), clicked_target=button)

    def _activate_button(self, button: Target, point: GazePoint) -> None:
        match button.name:
            case DesktopAction.PAUSE | DesktopAction.RESUME:
                self.toggle_pause()
            case DesktopAction.EXIT:
                self.is_finished = True
            case DesktopAction.END_SCROLL:
                self.cancel_action()
            case DesktopAction.SCROLL_UP | DesktopAction.SCROLL_DOWN:
                self._scroll_latch.set_region(button, self._t_s)
                self._next_scroll_s = self._t_s
            case DesktopAction.TOGGLE_KEYBOARD:
                self.keyboard.toggle(point)
            case DesktopAction.TOGGLE_REPEAT:
                self.is_repeating = not self.is_repeating
            case DesktopAction() as action:
                self._start_position_selection(action, point)

    def _repeat_scroll(self, confident_point: GazePoint | None) -> None:
        """Scroll at a fixed rate while the gaze is on the selected scroll button."""
        button = self._scroll_latch.region
        if button is None:
            return
        if confident_point is None:
            self._scroll_latch.update(is_outside=False, t_s=self._t_s)
            return
        is_on_button = button.compute_probability(confident_point) >= self._config.min_probability
        self._scroll_latch.update(not is_on_button, self._t_s)
        if is_on_button and self._t_s >= self._next_scroll_s:
            self._backend.scroll_wheel(1 if button.name == DesktopAction.SCROLL_UP else -1)
            self._next_scroll_s = self._t_s + _SCROLL_INTERVAL_S
            self._invalidate_controls()

    def _start_position_selection(self, action: DesktopAction, point: GazePoint) -> None:
        options = self._create_options()
        if action is DesktopAction.SCROLL:  # scrollable areas are large, and an error is harmless
            options = replace(options, control_size_px=self._screen.height, head_gain=None)
        if action not in _CLICK_ARGUMENTS:  # the position within a control matters
            options = replace(options, controls=None)
        self._action = action
        self._position_selector = PositionSelector(options)
        # After the toolbar, the gaze may be anywhere on its button.
        min_side_px = 0 if action is DesktopAction.DROP else 2 * self._toolbar[0].width
        self._position_selector.block_fixation(point, self._t_s, min_side_px)

    def _update_position_selection(
        self, selector: PositionSelector, frame: PointingInput
    ) -> OverlayState:
        if self._blink_trigger.is_closure_ongoing:
            return self._open_state
        position = selector.update(self._prepare_frame(frame))
        self.is_labelling_frame = position.is_labelling_frame
        selection = SelectionState(position.dwell, clicked_target=position.button)
        if position.position_px:
            self.label_px = position.position_px if position.is_label_valid else None
            self._perform_action(position.position_px, frame.point)
            return OverlayState(selection)
        if position.is_cancelled or position.button:
            self.cancel_action()
            self._button_selector.reset_selection(frame.point, self._t_s)
        if position.button:
            self._activate_button(position.button, frame.point)
        is_toolbar_hidden = self._action or position.magnified_rect
        return OverlayState(
            selection,
            buttons=() if is_toolbar_hidden else self._toolbar,
            action=self._action or (DesktopAction.LEFT_CLICK if selector.has_fixation else None),
            magnified_rect=position.magnified_rect,
            point=frame.point,
            choices=position.choices,
            highlighted_control=position.highlighted_control,
            head_pointer_px=position.head_pointer_px,
            is_repeating=self.is_repeating,
        )

    def _prepare_frame(self, frame: PointingInput) -> PointingInput:
        trigger = self._pointing.trigger
        if trigger is Trigger.SWITCH:
            # The posterior allows for σ̂, and the switch does not depend on the eyes.
            return replace(frame, is_confident=frame.point.is_confident(UNREADABLE_SIGMA))
        if frame.is_triggered:  # the gaze before the blink is the one that counts
            return replace(self._open_frame or frame, is_triggered=self._open_frame is not None)
        return frame

    def _perform_action(self, position_px: Position, point: GazePoint) -> None:
        if self._action is DesktopAction.DRAG:
            self._drag_start_px = position_px
            self._start_position_selection(DesktopAction.DROP, point)
            return
        action = self._action or DesktopAction.LEFT_CLICK
        self._position_selector = None
        self._head_click_px = position_px
        self._button_selector.reset_selection(point, self._t_s)
        self.keyboard.handle_focus_change(position_px[1])
        self._invalidate_controls()
        delay_s = _INPUT_DELAY_S if self._open_state.magnified_rect else 0.0
        self._input_start_s = self._t_s + delay_s
        if self._drag_start_px:
            self._queue_drag(self._drag_start_px, position_px)
            return
        self._input_queue.append(partial(self._pointer.move_to, *position_px))
        if action in _CLICK_ARGUMENTS:
            click = partial(self._backend.click_button, *_CLICK_ARGUMENTS[action])
            self._input_queue += [click, self.cancel_action]

    def _invalidate_controls(self) -> None:
        if self._controls:
            self._controls.invalidate()

    def _queue_drag(self, start_px: Position, end_px: Position) -> None:
        """Queue the whole drag at once, so that the button is never held during a selection."""
        midpoint_px = ((start_px[0] + end_px[0]) / 2, (start_px[1] + end_px[1]) / 2)
        self._input_queue += [
            partial(self._pointer.move_to, *start_px),
            self._backend.press_button,
            partial(self._pointer.move_to, *midpoint_px),
            partial(self._pointer.move_to, *end_px),
            self.cancel_action,
        ]
