"""The contract of `SystemInput`, on every system."""

import pytest

from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.system_input import PAUSE_KEYS_NAME, check_input_support
from helpers.fake_desktop import RUSSIAN_LAYOUT, US_LAYOUT
from helpers.window_driver import wait_until

POSITION = (700, 450)


@pytest.fixture(params=["x11", "wayland", "user32", "macos"])
def system(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def backend(system, open_input):
    backend = open_input()
    wait_until(backend.get_position, timeout_s=10)
    wait_until(lambda: getattr(system, "shortcut_count", 1), timeout_s=10)
    backend.move_pointer(*POSITION)
    return backend


@pytest.fixture(params=[US_LAYOUT, RUSSIAN_LAYOUT])
def layout(request, system, desktop, backend):
    """Change the layout while `backend` is open."""
    desktop.layout = request.param
    if hasattr(system, "set_layout"):
        system.set_layout(request.param)


def test_support_check_describes_mechanism(system):
    assert check_input_support().split(",")[0] in ("X11", "Wayland", "Windows", "macOS")


def test_position_follows_move(backend):
    backend.move_pointer(10.4, 20.6)
    assert backend.get_position() == (10, 21)


@pytest.mark.parametrize(("button", "click_count"), [(MouseButton.LEFT, 2), (MouseButton.RIGHT, 1)])
def test_click_arrives_at_pointer(backend, desktop, button, click_count):
    backend.click_button(button, click_count)
    wait_until(lambda: len(desktop.button_events) == 2 * click_count, timeout_s=10)
    name = button.name.lower()
    assert desktop.button_events == [(name, True, POSITION), (name, False, POSITION)] * click_count


def test_close_releases_dragging_button_once(backend, desktop):
    backend.press_button()
    backend.move_pointer(30, 40)
    backend.close()
    backend.release_button()
    wait_until(lambda: len(desktop.button_events) >= 2, timeout_s=10)
    assert desktop.button_events == [("left", True, POSITION), ("left", False, (30, 40))]


@pytest.mark.parametrize("step_count", [1, -1])
def test_scroll_step_is_one_wheel_notch(backend, desktop, step_count):
    backend.scroll_wheel(step_count)
    wait_until(lambda: desktop.scrolled_line_count, timeout_s=10)
    assert desktop.scrolled_line_count == 3 * step_count


def test_text_matches_key_label(backend, desktop, layout):
    text = "gazeM19@' éж😀"
    for character in text:
        backend.tap_key(character)
    wait_until(lambda: len(desktop.text) >= len(text), timeout_s=10)
    assert desktop.text == text


def test_shortcuts_and_named_keys_arrive_and_are_released(backend, desktop, layout):
    backend.tap_key("z", ["ctrl"])
    backend.tap_key("left", ["ctrl", "shift"])
    backend.tap_key("\n")
    wait_until(lambda: len(desktop.shortcuts) == 3 and not desktop.held_keys, timeout_s=10)
    assert desktop.shortcuts == ["ctrl+z", "ctrl+shift+left", "enter"]


def test_injected_hotkey_pauses(backend, pause_presses):
    backend.tap_key("p", ["ctrl"])
    backend.tap_key("p", ["ctrl", "alt"])
    wait_until(lambda: pause_presses, timeout_s=10)
    assert len(pause_presses) == 1


def test_hotkey_is_free_after_close(backend, open_input, posted_warnings):
    backend.close()
    wait_until(open_input().get_position, timeout_s=10)
    assert posted_warnings == []


@pytest.mark.parametrize(("key", "modifiers"), [("", []), ("ab", []), ("\0", []), ("a", ["hyper"])])
def test_invalid_key_is_rejected(user32, open_input, key, modifiers):
    with pytest.raises(ValueError, match="must be"):
        open_input().tap_key(key, modifiers)


def test_pause_keys_name_is_documented_one():
    assert PAUSE_KEYS_NAME == "Ctrl+Alt+P"
