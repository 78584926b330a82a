import pytest

from gazecore.interaction.desktop import MouseButton

pytestmark = pytest.mark.usefixtures("user32")


def test_lock_screen_has_no_position(open_input, desktop):
    backend = open_input()
    desktop.is_locked = True
    assert backend.get_position() is None


def test_left_click_is_primary_with_swapped_buttons(user32, open_input, desktop):
    user32.are_buttons_swapped = True
    open_input().click_button(MouseButton.LEFT, 1)
    assert [name for name, _, _ in desktop.button_events] == ["left", "left"]


def test_shortcut_adds_modifier_that_layout_needs(open_input, desktop):
    open_input().tap_key("+", ["ctrl"])
    assert desktop.shortcuts == ["ctrl+shift+="]


def test_shortcut_without_key_posts_warning(open_input, desktop, posted_warnings):
    open_input().tap_key("é", ["ctrl"])
    assert desktop.shortcuts == []
    assert len(posted_warnings) == 1


def test_hotkey_in_use_posts_warning(open_input, posted_warnings):
    open_input()
    open_input()
    assert posted_warnings == [
        "Ctrl+Alt+P is unavailable, because another program has registered it."
    ]
