"""Each system's desktop: a real X server, and fakes of Wayland, Windows and macOS."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from gazedemo.platform import system_input
from gazedemo.platform.display import list_displays
from gazedemo.platform.input import windows
from helpers.fake_desktop import FakeDesktop
from helpers.fake_macos import FakeMacos
from helpers.fake_user32 import FakeUser32

_MODIFIER_NAMES = {
    Qt.KeyboardModifier.ControlModifier: "ctrl",
    Qt.KeyboardModifier.AltModifier: "alt",
    Qt.KeyboardModifier.ShiftModifier: "shift",
}
_KEY_NAMES = {"return": "enter"}


class X11Receiver(QWidget):
    """A full-screen window that copies its input to `desktop`."""

    def __init__(self, desktop):
        super().__init__()
        self._desktop = desktop

    def set_layout(self, layout, *options):
        subprocess.run(["setxkbmap", *options, "-layout", layout], check=True)

    def mousePressEvent(self, event):
        self._record_button(event, is_pressed=True)

    def mouseReleaseEvent(self, event):
        self._record_button(event, is_pressed=False)

    def wheelEvent(self, event):
        self._desktop.scrolled_line_count += 3 * event.angleDelta().y() // 120

    def keyPressEvent(self, event):
        self._desktop.held_keys.add(event.nativeScanCode())
        modifiers = [name for flag, name in _MODIFIER_NAMES.items() if flag in event.modifiers()]
        if event.text() and event.text().isprintable() and set(modifiers) <= {"shift"}:
            self._desktop.text += event.text()
        elif event.text() or event.key() == Qt.Key.Key_Left:
            name = QKeySequence(event.key()).toString().lower()
            self._desktop.receive_shortcut(_KEY_NAMES.get(name, name), modifiers)

    def keyReleaseEvent(self, event):
        self._desktop.held_keys.discard(event.nativeScanCode())

    def _record_button(self, event, is_pressed):
        self._desktop.position = event.globalPosition().toTuple()
        self._desktop.receive_button(event.button().name.removesuffix("Button").lower(), is_pressed)


@pytest.fixture
def desktop():
    return FakeDesktop()


@pytest.fixture
def x11(qapp, qtbot, desktop, monkeypatch):
    if qapp.platformName() != "xcb" or not shutil.which("setxkbmap"):
        pytest.skip("needs Xvfb and setxkbmap")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    receiver = X11Receiver(desktop)
    qtbot.addWidget(receiver)
    receiver.setGeometry(qapp.primaryScreen().geometry())
    with qtbot.waitActive(receiver, timeout=30_000):
        receiver.show()
        receiver.activateWindow()
    yield receiver
    receiver.set_layout("us")


@pytest.fixture
def wayland(qapp, desktop, monkeypatch, tmp_path):
    if sys.platform != "linux" or not shutil.which("dbus-daemon"):
        pytest.skip("needs Linux and dbus-daemon")
    from helpers.fake_portal import FakePortal

    portal = FakePortal(desktop, list_displays()[0].size_px, tmp_path)
    scripts = {"gst-inspect-1.0": "true", "gst-launch-1.0": f"cat '{tmp_path}/frame.png'"}
    for name, command in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{command}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", portal.address)
    yield portal
    portal.close()


@pytest.fixture
def user32(desktop, monkeypatch):
    fake = FakeUser32(desktop)
    monkeypatch.setattr(windows, "load_user32", lambda: fake)
    monkeypatch.setattr(system_input, "_select_driver_type", lambda: windows.WindowsDriver)
    return fake


@pytest.fixture
def macos(desktop, monkeypatch):
    fake = FakeMacos(desktop)
    module = fake.import_module(monkeypatch, "gazedemo.platform.input.macos")
    monkeypatch.setattr(system_input, "_select_driver_type", lambda: module.MacosDriver)
    return fake


@pytest.fixture
def posted_warnings():
    return []


@pytest.fixture
def pause_presses():
    return []


@pytest.fixture
def open_input(qapp, posted_warnings, pause_presses):
    """A function that returns a new `SystemInput`. Request it after the system's fixture."""
    backends = []

    def open_system_input():
        backends.append(
            system_input.SystemInput(
                lambda: pause_presses.append(True), None, posted_warnings.append
            )
        )
        return backends[-1]

    yield open_system_input
    for backend in backends:
        backend.close()
