import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import DwellStatus
from gazecore.interaction.desktop import DesktopAction, MouseButton
from helpers.control_driver import EMPTY_CORNER, SCREEN, ControlDriver, Event
from helpers.gaze_traces import FPS
from helpers.gaze_typist import GazeTypist

POSITION = (600, 300)


@pytest.fixture
def driver():
    return ControlDriver()


@given(st.floats(5, 140), st.floats(0, math.tau), st.floats(0, 1919), st.floats(0, 1079))
def test_bias_of_one_sigma_still_hits_control(sigma_px, angle_rad, x, y):
    driver = ControlDriver(origin=(-1920, 100))
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(SCREEN.centre, 0.5)
    driver.sigma_px = sigma_px
    driver.bias_px = (0.95 * sigma_px * math.cos(angle_rad), 0.95 * sigma_px * math.sin(angle_rad))
    driver.fixate_position((x, y), 2, until=lambda: driver.state.magnified_rect or driver.events)
    driver.fixate_position((x, y), 0.1)
    if driver.state.selection.dwell.status is DwellStatus.REFRACTORY:
        # The bias has put the magnified pixel under the gaze, which must leave and return.
        for _ in range(FPS // 3):
            driver.step_frame(EMPTY_CORNER)
    driver.fixate_position((x, y), 12, until=lambda: driver.events)
    (event,) = driver.events
    assert event.position == pytest.approx((x - 1920, y + 100), abs=12)


@pytest.mark.parametrize(
    ("action", "button", "click_count"),
    [
        (DesktopAction.LEFT_CLICK, MouseButton.LEFT, 1),
        (DesktopAction.RIGHT_CLICK, MouseButton.RIGHT, 1),
        (DesktopAction.DOUBLE_CLICK, MouseButton.LEFT, 2),
    ],
)
def test_click_action_runs_once(driver, action, button, click_count):
    driver.select_button(action)
    driver.fixate_position(POSITION, 20)
    assert driver.events == [Event("click", (button, click_count), pytest.approx(POSITION))]


def test_continued_fixation_on_toolbar_clicks_nothing(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(driver.state.buttons[0].centre, 9)
    assert driver.events == []


def test_unconfident_point_neither_moves_pointer_nor_clicks(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    initial_position = driver.backend.position
    driver.is_confident = False
    driver.fixate_position(POSITION, 20)
    assert driver.events == []
    assert driver.backend.position == initial_position


def test_dwell_duration_applies_to_running_button_selection(driver):
    driver.config.duration_s = 1.8
    start_s = driver.t_s
    driver.fixate_position(driver.state.buttons[0].centre, 5, until=lambda: driver.state.action)
    assert driver.t_s - start_s == pytest.approx(2.0, abs=0.11)


def test_dwell_duration_applies_to_running_point_selection(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.config.duration_s = 1.8
    start_s = driver.t_s
    driver.fixate_position(POSITION, 5, until=lambda: driver.state.magnified_rect)
    assert driver.t_s - start_s == pytest.approx(2.0, abs=0.11)


@pytest.mark.parametrize("interruption", ["lost face", "manual motion", "pause"])
def test_interruption_releases_dragged_button(driver, interruption):
    driver.select_button(DesktopAction.DRAG)
    driver.fixate_position(POSITION, 9, until=lambda: driver.state.action is DesktopAction.DROP)
    driver.fixate_position((1200, 800), 9, until=lambda: driver.backend.is_pressed)
    assert driver.backend.is_pressed
    if interruption == "manual motion":
        driver.backend.position = (50, 50)
    if interruption == "pause":
        driver.control.toggle_pause()
    driver.step_frame(None if interruption == "lost face" else (1200, 800))
    assert not driver.backend.is_pressed


@pytest.mark.parametrize("has_outlier", [False, True])
def test_scroll_repeats_at_selected_position_while_button_is_fixated(driver, has_outlier):
    driver.select_button(DesktopAction.SCROLL)
    driver.fixate_position(POSITION, 2)
    driver.select_button(DesktopAction.SCROLL_DOWN)
    button_centre = driver.state.buttons[-1].centre
    driver.step_frame(POSITION if has_outlier else button_centre)
    driver.fixate_position(button_centre, 1.0)
    driver.fixate_position(POSITION, 3)
    assert driver.events == [Event("scroll", -1, pytest.approx(POSITION))] * 5


def open_keyboard(driver):
    driver.select_button(DesktopAction.TOGGLE_KEYBOARD)
    driver.step_frame(EMPTY_CORNER)
    return GazeTypist(driver.step_frame, lambda: driver.state.keyboard, FPS)


def test_keyboard_sends_keys_to_backend(driver):
    typist = open_keyboard(driver)
    typist.write_words("Hi")
    typist.select_keys("Menu", "123 ?!", "7", "Backspace", "Enter")
    expected = ["H", "i", "space", "7", "backspace", "enter"]
    assert [event.value for event in driver.events] == expected


def test_keyboard_closes_by_its_own_key(driver):
    open_keyboard(driver).select_keys("Menu", "Close")
    assert not driver.control.keyboard.is_open


def test_click_moves_keyboard_and_discards_its_context(driver):
    open_keyboard(driver).write_words("Hi")
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position((700, 900), 8, until=lambda: driver.events[-1].kind == "click")
    driver.fixate_position((700, 900), 0.2)
    assert driver.state.keyboard.layout.area.top == 0
    assert driver.state.keyboard.text == ""


def test_pointer_does_not_follow_gaze_during_pause(driver):
    driver.select_button(DesktopAction.PAUSE)
    initial_position = driver.backend.position
    driver.fixate_position(POSITION, 3)
    assert driver.backend.position == initial_position
    driver.select_button(DesktopAction.RESUME)
    driver.fixate_position(POSITION, 0.1)
    assert driver.backend.position == POSITION


def test_exit_finishes_control(driver):
    driver.select_button(DesktopAction.PAUSE)
    assert not driver.control.is_finished
    driver.select_button(DesktopAction.EXIT)
    assert driver.control.is_finished


def test_gaze_that_does_not_follow_magnification_clicks_nothing(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_position(POSITION, 5, until=lambda: driver.state.magnified_rect)
    assert driver.state.magnified_rect
    for _ in range(20 * FPS):
        driver.step_frame(POSITION)
    assert driver.events == []
    assert driver.state.magnified_rect is None
