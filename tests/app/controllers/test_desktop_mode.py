import sys
from unittest.mock import create_autospec

import numpy as np
import pytest

from gazecore import Target
from gazecore.interaction.desktop import ControlCache, Trigger
from gazedemo import text
from gazedemo.controllers import desktop, stimulus
from gazedemo.gui import main_window
from gazedemo.platform.system_input import SystemInput
from gazedemo.settings import CLICK_TRIGGER, REPEAT_CLICK, Settings
from gazedemo.state import InputMode
from helpers.control_driver import ManualExecutor, StaticTree
from helpers.window_driver import wait_until


@pytest.fixture
def settings(monkeypatch):
    """The settings of each window that is opened after this fixture."""
    settings = Settings()
    monkeypatch.setattr(main_window, "Settings", lambda: settings)
    return settings


@pytest.fixture
def controlling(calibrated, monkeypatch):
    """A driver in desktop mode, with a system pointer that receives no events."""
    backend_type = create_autospec(SystemInput)
    backend_type.return_value.get_position.return_value = (0, 0)
    monkeypatch.setattr(desktop, "SystemInput", backend_type)
    calibrated.controllers.desktop.start_control()
    assert calibrated.state.input_mode is InputMode.DESKTOP
    return calibrated


def test_gesture_recentres_and_returns_to_desktop(controlling):
    controlling.close_eyes()
    assert controlling.state.input_mode is InputMode.CALIBRATION
    controlling.run_stimuli()
    assert controlling.panel.status_label.text() == "The profile still fits."
    assert controlling.state.input_mode is InputMode.DESKTOP


def test_overlay_shows_why_recentring_stopped(controlling, monkeypatch, qtbot):
    monkeypatch.setattr(stimulus, "STALL_TIMEOUT_S", 0.1)
    controlling.controllers.calibration.start_recentring()
    wait_until(lambda: controlling.collector is None, timeout_s=5)
    with qtbot.waitSignal(controlling.controllers.desktop.overlay_changed) as blocker:
        controlling.step_frame()
    assert blocker.args[1] == text.NO_FRAMES_TIMEOUT


def test_desktop_pointer_and_outputs_are_off_by_default(calibrated):
    assert not calibrated.state.is_desktop_active
    assert calibrated.controllers.streaming.outputs is None


@pytest.mark.skipif(sys.platform != "linux", reason="Wayland exists only on Linux")
def test_start_on_wayland_without_session_bus_posts_remedy(calibrated, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    calibrated.click_button(calibrated.open_page(calibrated.home.connect_page).desktop_button)
    assert "run gazedemo in a desktop session" in calibrated.warning
    assert not calibrated.state.is_desktop_active


def test_pointing_settings_apply_to_running_control(settings, controlling):
    controlling.step_frame()
    assert not controlling.controllers.desktop.overlay_state.is_repeating
    settings.set(REPEAT_CLICK, True)
    controlling.step_frame()
    assert controlling.controllers.desktop.overlay_state.is_repeating


@pytest.mark.parametrize(("has_consent", "expected_count"), [(True, 1), (False, 0)])
def test_click_confirmed_by_switch_becomes_sample_with_consent(
    settings, returning, monkeypatch, has_consent, expected_count
):
    control = Target("Save", 600, 350, 24, 24)
    tree = StaticTree([control, Target("Open", 630, 350, 24, 24)])
    cache = ControlCache(tree, ManualExecutor())
    backend = create_autospec(SystemInput).return_value
    backend.get_position.return_value = (0, 0)
    monkeypatch.setattr(desktop, "SystemInput", lambda *_: backend)
    monkeypatch.setattr(desktop, "create_control_cache", lambda _: cache)
    controllers = returning.controllers
    display_size_px = controllers.displays.display.size_px
    controllers.learning.set_enabled(has_consent)
    settings.set(CLICK_TRIGGER, Trigger.SWITCH)
    controllers.desktop.start_control()

    def press_switch_on(target):
        returning.user.gaze_position = np.divide(target.centre, display_size_px)
        returning.run_for(0.7)
        key, _, _, press_switch = backend.add_hotkey.call_args.args
        assert key == "f8"
        press_switch()
        returning.step_frame()

    press_switch_on(control)
    choices = controllers.desktop.overlay_state.choices
    press_switch_on(next(item.card for item in choices if item.candidates[0].target == control))
    returning.run_for(0.4)
    backend.click_button.assert_called_once()
    assert backend.move_pointer.call_args.args == control.centre
    assert controllers.learning.buffer.click_count == expected_count
