import pytest
from PySide6.QtGui import QImage

from gazecore.errors import MissingDependencyError
from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import list_displays
from gazedemo.platform.system_input import check_input_support
from helpers.window_driver import wait_until


@pytest.fixture
def start_session(wayland, open_input):
    """A function that returns a `SystemInput` whose session has started."""

    def open_started_input():
        backend = open_input()
        wait_until(backend.get_position, timeout_s=10)
        return backend

    return open_started_input


def create_stream(node_id, position, size):
    return node_id, {"position": ("(ii)", position), "size": ("(ii)", size)}


def test_grant_is_remembered_across_sessions(wayland, start_session):
    for _ in range(3):
        start_session().close()
    assert wayland.dialog_count == 1


def test_immediate_close_keeps_grant(wayland, start_session, open_input):
    start_session().close()
    open_input().close()
    start_session()
    assert wayland.dialog_count == 1


def test_stored_grant_is_private(start_session, user_directory):
    start_session()
    assert (user_directory / "remote_desktop_token").stat().st_mode & 0o077 == 0


def test_damaged_grant_shows_dialog_again(wayland, start_session, user_directory):
    start_session().close()
    (user_directory / "remote_desktop_token").write_bytes(b"\xff not a token")
    start_session()
    assert wayland.dialog_count == 2


def test_open_dialog_blocks_neither_caller_nor_close(wayland, open_input, desktop):
    wayland.answer = None
    backend = open_input()
    wait_until(lambda: wayland.dialog_count, timeout_s=10)
    backend.click_button(MouseButton.LEFT, 1)
    assert backend.get_position() is None
    backend.close()
    assert desktop.button_events == []


@pytest.mark.parametrize(
    ("name", "value"), [("answer", 1), ("granted_devices", 0), ("streams", [])]
)
def test_refusal_names_remedy_and_is_not_remembered(
    wayland, start_session, user_directory, name, value
):
    setattr(wayland, name, value)
    with pytest.raises(MissingDependencyError, match="allow remote interaction"):
        start_session()
    assert not (user_directory / "remote_desktop_token").exists()


def test_session_ended_by_desktop_raises(wayland, start_session):
    backend = start_session()
    wayland.end_session()
    with pytest.raises(MissingDependencyError, match="has ended remote control"):
        wait_until(lambda: backend.get_position() is None, timeout_s=10)


@pytest.mark.parametrize("scale", [1.0, 2.0], ids=["logical motion", "physical motion"])
def test_position_is_scaled_and_clamped_to_stream(wayland, start_session, desktop, scale):
    wayland.scale = scale
    width_px, height_px = list_displays()[0].size_px
    wayland.streams = [create_stream(40, (0, 0), (width_px // 2, height_px // 2))]
    start_session().move_pointer(100, height_px)
    assert desktop.position == (50, height_px // 2 - 1)


def test_stream_of_controlled_monitor_is_used(wayland, start_session, monkeypatch):
    monkeypatch.setattr(
        "gazedemo.platform.input.wayland.list_displays", lambda: list_displays() * 2
    )
    size = list_displays()[0].size_px
    other_stream = create_stream(41, (size[0], 0), size)
    wayland.streams = [other_stream, create_stream(42, (0, 0), size)]
    backend = start_session()
    backend.move_pointer(1, 1)
    backend.close()
    assert wayland.motion_node_id == 42

    wayland.streams = [other_stream]
    with pytest.raises(MissingDependencyError, match="share the calibrated monitor"):
        start_session()


def test_character_that_no_layout_can_type_posts_warning(
    wayland, start_session, desktop, posted_warnings
):
    wayland.layouts = ["ru"]
    desktop.layout = "ru"
    start_session().tap_key("z")
    assert desktop.text == ""
    assert posted_warnings == ["A key was not typed: switch to a keyboard layout that has it."]


def test_missing_shortcut_portal_posts_warning(wayland, start_session, posted_warnings):
    del wayland.versions["GlobalShortcuts"]
    start_session()
    wait_until(lambda: posted_warnings, timeout_s=10)
    assert posted_warnings[0].startswith("Ctrl+Alt+P is unavailable")


def test_later_hotkey_is_bound_with_earlier_one(wayland, start_session, pause_presses):
    backend = start_session()
    wait_until(lambda: wayland.shortcut_count == 1, timeout_s=10)
    switch_presses = []
    backend.add_hotkey("f8", [], "Click", lambda: switch_presses.append(True))
    wait_until(lambda: wayland.shortcut_count == 2, timeout_s=10)
    backend.tap_key("p", ["ctrl", "alt"])
    backend.tap_key("f8")
    wait_until(lambda: switch_presses, timeout_s=10)
    assert len(pause_presses) == 1


def test_screenshot_is_stream_frame(start_session, qapp, tmp_path):
    frame = QImage(4, 3, QImage.Format.Format_RGB32)
    frame.fill(0xFF008000)
    frame.save(str(tmp_path / "frame.png"))
    assert start_session().capture_screen(qapp.primaryScreen()).result() == frame


def test_failed_screenshot_is_null_and_posts_warning(start_session, qapp, posted_warnings):
    assert start_session().capture_screen(qapp.primaryScreen()).result().isNull()
    assert "gazedemo doctor" in posted_warnings[0]


@pytest.mark.parametrize("portal_name", ["RemoteDesktop", "ScreenCast"])
def test_support_check_names_missing_portal(wayland, portal_name):
    del wayland.versions[portal_name]
    with pytest.raises(MissingDependencyError, match="xdg-desktop-portal-gnome"):
        check_input_support()


def test_support_check_names_missing_gstreamer_element(wayland, tmp_path):
    (tmp_path / "gst-inspect-1.0").write_text("#!/bin/sh\nfalse\n")
    with pytest.raises(MissingDependencyError, match=r"apt install gstreamer1\.0-tools"):
        check_input_support()


def test_support_check_names_upgrade_for_old_portal_without_dialog(wayland):
    wayland.versions = {"RemoteDesktop": 1, "ScreenCast": 4}
    description = check_input_support()
    assert "xdg-desktop-portal 1.18" in description
    assert "GlobalShortcuts" in description
    assert wayland.dialog_count == 0
