"""Snapping, repetition, triggers and the head pointer, through `DesktopControl`."""

import numpy as np
import pytest

from gazecore import Target
from gazecore.interaction.desktop import CandidateKind, DesktopAction, MouseButton, Trigger
from helpers.control_driver import SCREEN, ControlDriver, Event
from helpers.gaze_traces import FPS

ICONS = [Target(f"icon {index}", 600 + 32 * index, 400, 24, 24) for index in range(12)]
ICON = ICONS[5]
LONE_BUTTON = Target("OK", 700, 400, 24, 24)
PX_PER_HEAD_MM = SCREEN.width / 100


def create_click(position_px, button=MouseButton.LEFT, tolerance_px=0.01):
    return Event("click", (button, 1), pytest.approx(position_px, abs=tolerance_px))


def create_driver(controls=ICONS, **pointing):
    driver = ControlDriver(controls=controls, **pointing)
    driver.bias_px = (45, -30)
    driver.fixate_position((200, 800), 0.3)
    return driver


def open_choices(driver, position_px=ICON.centre):
    driver.fixate_position(position_px, 3, until=lambda: driver.state.choices)
    assert driver.state.choices


def finish_input(driver):
    for _ in range(10):
        driver.step_frame(driver.gaze_px)


def move_head(driver, offset_px):
    driver.head_step_mm = tuple(value / PX_PER_HEAD_MM / 10 for value in offset_px)
    for _ in range(10):
        driver.step_frame(driver.gaze_px)
    driver.head_step_mm = (0, 0)


def read_lines(driver, line_count, direction=1, pause_s=0.0):
    rng = np.random.default_rng(0)
    for line_index in range(line_count):
        y = 200 + 26 * line_index
        for x in range(100, 1700, 60)[::direction]:
            driver.fixate_position((x, y), rng.uniform(0.17, 0.4))
        driver.fixate_position(driver.gaze_px, pause_s)


def test_isolated_control_is_clicked_at_its_centre_with_one_dwell():
    driver = create_driver([LONE_BUTTON])
    driver.select_button(DesktopAction.RIGHT_CLICK)
    driver.fixate_position(LONE_BUTTON.centre, 0.7)
    assert driver.state.highlighted_control == LONE_BUTTON
    driver.fixate_position(LONE_BUTTON.centre, 0.6)
    assert driver.events == [create_click(LONE_BUTTON.centre, MouseButton.RIGHT)]
    assert driver.labels_px == []


@pytest.mark.parametrize("sigma_px", [40, 150])
@pytest.mark.parametrize("icon", ICONS[::4])
def test_choices_resolve_neighbouring_controls(icon, sigma_px):
    driver = create_driver()
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.sigma_px = sigma_px
    open_choices(driver, icon.centre)
    driver.select_choice(icon)
    finish_input(driver)
    assert driver.events == [create_click(icon.centre)]
    assert driver.labels_px == [icon.centre]


def test_unlisted_choice_continues_with_magnifier():
    driver = create_driver()
    driver.bias_px = (20, -20)
    driver.select_button(DesktopAction.LEFT_CLICK)
    open_choices(driver, (750, 460))
    driver.select_choice(kind=CandidateKind.UNLISTED)
    assert driver.state.magnified_rect
    driver.fixate_position((750, 460), 8, until=lambda: driver.events)
    assert driver.events == [create_click((750, 460), tolerance_px=12)]


@pytest.mark.parametrize(
    ("action", "snaps_to_controls"), [(DesktopAction.LEFT_CLICK, False), (DesktopAction.DRAG, True)]
)
def test_tree_is_not_read_without_snapping(action, snaps_to_controls):
    driver = create_driver(snaps_to_controls=snaps_to_controls)
    driver.select_button(action)
    driver.fixate_position(ICON.centre, 1.2)
    assert driver.state.magnified_rect
    assert driver.tree.query_count == 0


def test_control_that_moved_during_choice_is_not_clicked():
    driver = create_driver(repeats_click=True)
    open_choices(driver)
    driver.tree.controls = [LONE_BUTTON]
    driver.select_choice(ICON)
    finish_input(driver)
    assert driver.events == []


def test_blocked_tree_falls_back_to_magnifier():
    driver = create_driver()
    driver.executor.is_paused = True
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(ICON.centre, 3, until=lambda: driver.state.magnified_rect)
    assert driver.state.magnified_rect


def test_repeat_button_allows_consecutive_clicks_without_toolbar():
    driver = create_driver()
    driver.select_button(DesktopAction.TOGGLE_REPEAT)
    finish_input(driver)
    for icon in ICONS[:3]:
        open_choices(driver, icon.centre)
        driver.select_choice(icon)
        finish_input(driver)
    assert driver.events == [create_click(icon.centre) for icon in ICONS[:3]]


def test_repeat_button_ends_repetition():
    driver = create_driver(repeats_click=True)
    driver.bias_px = (0, 0)
    driver.select_button(DesktopAction.TOGGLE_REPEAT)
    driver.fixate_position(ICON.centre, 3)
    assert not driver.state.is_repeating
    assert not driver.state.choices


def test_staring_in_repeat_mode_clicks_nothing_and_stops_queries():
    driver = create_driver([LONE_BUTTON], repeats_click=True)
    driver.fixate_position(LONE_BUTTON.centre, 60)
    assert driver.events == []
    assert not driver.state.choices
    assert driver.tree.query_count == 1


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("sigma_px", [40, 150])
@pytest.mark.parametrize("repeats_click", [False, True])
def test_reading_with_pauses_clicks_nothing_and_needs_no_tree(repeats_click, sigma_px, direction):
    driver = create_driver(repeats_click=repeats_click)
    driver.sigma_px = sigma_px
    driver.bias_px = (-45, 30)
    read_lines(driver, 5, direction, pause_s=0.8)
    assert driver.events == []
    assert driver.tree.query_count <= 1  # before the first line is recognised


def test_reading_dismisses_choices():
    driver = create_driver(repeats_click=True)
    open_choices(driver)
    for x in range(820, 1300, 60):
        driver.fixate_position((x, 412), 0.25)
    assert not driver.state.choices


@pytest.mark.parametrize("attribute", [("is_confident", False), ("eyes_closed", True)])
def test_rejected_frames_never_confirm_a_card(attribute):
    driver = create_driver([LONE_BUTTON], repeats_click=True)
    open_choices(driver, LONE_BUTTON.centre)
    card = driver.state.choices[0].card
    driver.fixate_position(card.centre, 0.6)
    assert driver.state.selection.dwell.progress > 0
    setattr(driver, *attribute)
    driver.fixate_position(card.centre, 10)
    assert driver.events == []


def test_switch_clicks_without_toolbar_and_above_threshold():
    driver = create_driver(trigger=Trigger.SWITCH)
    driver.is_confident = False
    driver.fixate_position(ICON.centre, 0.3)
    driver.press_switch()
    driver.select_choice(ICON, confirm=driver.press_switch)
    finish_input(driver)
    assert driver.events == [create_click(ICON.centre)]


@pytest.mark.parametrize("trigger", [Trigger.SWITCH, Trigger.BLINK])
def test_trigger_replaces_position_dwell_but_not_toolbar_dwell(trigger):
    driver = create_driver([LONE_BUTTON], trigger=trigger)
    driver.bias_px = (0, 0)
    driver.select_button(DesktopAction.RIGHT_CLICK)
    driver.fixate_position(LONE_BUTTON.centre, 5)
    assert driver.state.action is DesktopAction.RIGHT_CLICK
    assert driver.events == []


@pytest.mark.parametrize("trigger", [Trigger.SWITCH, Trigger.BLINK])
def test_trigger_selects_toolbar_button_before_its_dwell(trigger):
    driver = create_driver(trigger=trigger)
    driver.bias_px = (0, 0)
    driver.sigma_px = 20
    driver.fixate_position(SCREEN.centre, 0.3)
    driver.fixate_position(driver.state.buttons[2].centre, 0.4)
    (driver.press_switch if trigger is Trigger.SWITCH else driver.close_eyes)()
    finish_input(driver)
    assert driver.state.action is DesktopAction.RIGHT_CLICK


def test_switch_does_nothing_during_pause_or_under_another_trigger():
    paused_driver = create_driver([LONE_BUTTON], trigger=Trigger.SWITCH)
    paused_driver.control.toggle_pause()
    for driver in (paused_driver, create_driver([LONE_BUTTON])):
        driver.fixate_position(LONE_BUTTON.centre, 0.5)
        driver.press_switch()
        finish_input(driver)
        assert driver.events == []


@pytest.mark.parametrize(("duration_s", "click_count"), [(0.3, 0), (0.7, 1), (1.5, 1), (3, 0)])
def test_only_deliberate_blink_clicks_fixation_before_it(duration_s, click_count):
    driver = create_driver([LONE_BUTTON], trigger=Trigger.BLINK)
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(LONE_BUTTON.centre, 0.5)
    driver.close_eyes(duration_s)
    finish_input(driver)
    assert driver.events == [create_click(LONE_BUTTON.centre)] * click_count


def test_blink_does_not_confirm_fixation_that_gate_has_since_rejected():
    driver = create_driver([LONE_BUTTON], trigger=Trigger.BLINK)
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(LONE_BUTTON.centre, 0.5)
    driver.is_confident = False
    driver.fixate_position((1400, 800), 0.4)
    driver.close_eyes()
    finish_input(driver)
    assert driver.events == []


def test_zoomed_toolbar_has_two_rows_at_large_sigma():
    driver = create_driver()
    driver.bias_px = (0, 0)
    driver.sigma_px = 150
    button = driver.state.buttons[3]
    driver.fixate_position(button.centre, 2, until=lambda: driver.state.selection.zoomed_targets)
    *cells, _ = driver.state.selection.zoomed_targets
    assert len({cell.top for cell in cells}) == 2


def test_repeated_click_needs_second_blink():
    driver = create_driver([LONE_BUTTON], trigger=Trigger.BLINK, repeats_click=True)
    driver.fixate_position(LONE_BUTTON.centre, 0.5)
    driver.close_eyes()
    assert driver.events == []
    driver.select_choice(LONE_BUTTON, confirm=driver.close_eyes)
    finish_input(driver)
    assert driver.events == [create_click(LONE_BUTTON.centre)]


def test_switch_steps_through_magnifier():
    driver = create_driver([], trigger=Trigger.SWITCH)
    driver.bias_px = (20, -20)
    for _ in range(3):
        driver.fixate_position((500, 300), 0.5)
        if not driver.events:
            driver.press_switch()
    finish_input(driver)
    assert driver.events == [create_click((500, 300), tolerance_px=12)]


@pytest.mark.parametrize("gain", [0.5, 2])
def test_head_corrects_gaze_error_and_dwell_clicks(gain):
    driver = create_driver(uses_head=True, head_gain=gain)
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(ICON.centre, 0.6)
    move_head(driver, (-45 / gain, 30 / gain))
    assert driver.backend.position == pytest.approx(ICON.centre)
    driver.fixate_position(ICON.centre, 1.3)
    assert driver.events == [create_click(ICON.centre)]
    assert driver.labels_px == [pytest.approx(ICON.centre)]


def test_head_pointer_jumps_only_to_distant_fixation():
    driver = create_driver(uses_head=True, trigger=Trigger.SWITCH)
    driver.bias_px = (0, 0)
    driver.fixate_position((600, 400), 0.6)
    driver.fixate_position((660, 400), 0.6)
    assert driver.backend.position == pytest.approx((600, 400))
    driver.fixate_position((1200, 700), 0.6)
    assert driver.backend.position == pytest.approx((1200, 700))


def test_head_pointer_keeps_position_after_switch():
    driver = create_driver(uses_head=True, trigger=Trigger.SWITCH)
    driver.fixate_position(ICON.centre, 0.6)
    move_head(driver, (-45, 30))
    for _ in range(2):
        driver.press_switch()
        driver.fixate_position(ICON.centre, 0.6)
    assert driver.events == [create_click(ICON.centre)] * 2


def test_bouncing_switch_clicks_once():
    driver = create_driver([LONE_BUTTON], trigger=Trigger.SWITCH)
    for duration_s in (0.5, 0.2, 0.2):
        driver.fixate_position(LONE_BUTTON.centre, duration_s)
        driver.press_switch()
    finish_input(driver)
    assert driver.events == [create_click(LONE_BUTTON.centre)]


def test_resting_head_with_rejected_gaze_clicks_nothing():
    driver = create_driver(uses_head=True)
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(ICON.centre, 0.6)
    move_head(driver, (-45, 30))
    driver.is_confident = False
    for _ in range(9 * FPS):
        driver.step_frame(ICON.centre)
    assert driver.events == []


def test_resting_head_in_repeat_mode_clicks_nothing():
    driver = create_driver(uses_head=True, repeats_click=True)
    driver.fixate_position(ICON.centre, 20)
    assert driver.events == []
