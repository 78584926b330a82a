import threading

import pytest

from gazecore.errors import MissingDependencyError
from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.system_input import check_input_support
from helpers.fake_macos import FRENCH_LAYOUT

pytestmark = pytest.mark.usefixtures("macos")
PERMISSIONS = ["Accessibility", "Screen Recording"]


@pytest.mark.parametrize("permission", PERMISSIONS)
def test_support_check_names_permission_without_prompt(macos, permission):
    macos.permissions.remove(permission)
    with pytest.raises(MissingDependencyError, match=f"allow {permission} for"):
        check_input_support()
    assert macos.prompts == []


def test_start_prompts_for_both_permissions(macos, open_input):
    macos.permissions.clear()
    with pytest.raises(MissingDependencyError, match="System Settings"):
        open_input()
    assert macos.prompts == PERMISSIONS


def test_hotkey_starts_no_thread(open_input):
    previous_threads = set(threading.enumerate())
    open_input()
    assert set(threading.enumerate()) <= previous_threads


def test_hotkey_works_while_application_is_active(macos, open_input, pause_presses):
    macos.is_application_active = True
    open_input().tap_key("p", ["ctrl", "alt"])
    assert len(pause_presses) == 1


def test_app_nap_is_off_until_close(macos, open_input):
    backend = open_input()
    assert macos.activities == [macos.NSActivityUserInitiatedAllowingIdleSystemSleep]
    backend.close()
    assert macos.activities == []
    assert macos.monitors == []


def test_double_click_counts_its_clicks(macos, open_input):
    open_input().click_button(MouseButton.LEFT, 2)
    click_numbers = [event.fields[macos.kCGMouseEventClickState] for event in macos.posted_events]
    assert click_numbers == [1, 1, 2, 2]


def test_motion_with_button_held_is_drag(macos, open_input):
    backend = open_input()
    backend.press_button()
    backend.move_pointer(5, 5)
    assert macos.posted_events[-1].type == macos.kCGEventLeftMouseDragged


def test_shortcut_follows_latin_layout(open_input, desktop):
    desktop.layout = FRENCH_LAYOUT
    open_input().tap_key("z", ["cmd"])
    assert desktop.shortcuts == ["cmd+z"]


def test_lock_screen_has_no_position(open_input, desktop):
    backend = open_input()
    desktop.is_locked = True
    assert backend.get_position() is None
