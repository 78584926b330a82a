import shutil
import string
import subprocess
from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from gazecore.errors import MissingDependencyError
from gazedemo.platform.system_input import check_input_support
from helpers.window_driver import wait_until

pytestmark = pytest.mark.usefixtures("x11")
needs_xdotool = pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")


def type_text(backend, desktop, text):
    """Type `text`, with the receiver handling each key, as another process would."""
    for length, character in enumerate(text, start=1):
        backend.tap_key(character)
        wait_until(lambda length=length: len(desktop.text) >= length, timeout_s=10)


def read_keymap():
    from gazedemo.platform.input.x11 import open_x_connection

    with closing(open_x_connection()) as connection:
        return [set(keysyms) - {0} for keysyms in connection.get_keyboard_mapping(8, 248)]


@pytest.mark.parametrize("layout", ["fr", "de", "ru,us"])
def test_text_matches_under_layout(x11, open_input, desktop, layout):
    x11.set_layout(layout)
    text = "gazeM19@'^`<éÉß€"
    type_text(open_input(), desktop, text)
    assert desktop.text == text


def test_more_missing_characters_than_spare_keys(x11, open_input, desktop):
    x11.set_layout("ru")
    type_text(open_input(), desktop, string.ascii_lowercase)
    assert desktop.text == string.ascii_lowercase


@needs_xdotool
def test_caps_lock_does_not_change_text_or_shortcut(open_input, desktop):
    subprocess.run(["xdotool", "key", "Caps_Lock"], check=True)
    try:
        backend = open_input()
        backend.tap_key("z", ["ctrl"])
        type_text(backend, desktop, "aBéßµ1")
    finally:
        subprocess.run(["xdotool", "key", "Caps_Lock"], check=True)
    assert desktop.text == "aBéßµ1"
    assert desktop.shortcuts == ["ctrl+z"]


def test_close_restores_keymap(open_input, desktop):
    original_keymap = read_keymap()
    backend = open_input()
    type_text(backend, desktop, "é")
    assert read_keymap() != original_keymap
    backend.close()
    assert read_keymap() == original_keymap


def test_hotkey_in_use_posts_warning(open_input, posted_warnings):
    open_input()
    open_input()
    assert posted_warnings == [
        "Ctrl+Alt+P is unavailable, because another program has registered it."
    ]


@needs_xdotool
def test_held_hotkey_fires_once(open_input, pause_presses):
    backend = open_input()
    marker_presses = []
    backend.add_hotkey("f8", [], "marker", lambda: marker_presses.append(True))
    command = ["xdotool", "keydown", "ctrl+alt+p", "sleep", "1", "keyup", "ctrl+alt+p", "key", "F8"]
    subprocess.run(command, check=True)
    wait_until(lambda: marker_presses, timeout_s=10)
    assert len(pause_presses) == 1


def test_screenshot_shows_other_window(x11, open_input, qapp):
    x11.setStyleSheet("background: #008000")
    x11.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    x11.repaint()
    image = open_input().capture_screen(qapp.primaryScreen()).result()
    assert image.pixelColor(300, 300).name() == "#008000"


def test_missing_display_names_remedy(monkeypatch):
    with monkeypatch.context() as context:
        context.delenv("DISPLAY")
        with pytest.raises(MissingDependencyError, match="with DISPLAY set"):
            check_input_support()
