"""The AT-SPI backend against real programs, on a private X server and D-Bus session."""

import json
import signal
from contextlib import closing

import pytest
from PySide6.QtCore import QRect

from gazecore.interaction.desktop import AccessibilityError
from helpers.accessible_desktop import (
    HAS_ACCESSIBILITY_BUS,
    AccessibleDesktop,
    wait_for_control,
)

pytestmark = pytest.mark.skipif(
    not HAS_ACCESSIBILITY_BUS, reason="needs Xvfb, xdotool, dbus-daemon and at-spi2-core"
)
atspi = pytest.importorskip("gazedemo.platform.accessibility.atspi")

SIZE_PX = (1920, 1080)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with AccessibleDesktop(tmp_path_factory.mktemp("atspi"), SIZE_PX) as desktop:
        yield desktop


@pytest.fixture
def backend(desktop, monkeypatch):
    for name, value in desktop.variables.items():
        monkeypatch.setenv(name, value)
    with closing(atspi.AtspiBackend(QRect(0, 0, *SIZE_PX))) as backend:
        yield backend


@pytest.fixture
def start_window(desktop):
    """A function that starts the Qt program, and returns it with the bounds that it prints."""
    processes = []

    def start_qt_window(scale=1):
        processes.append(desktop.start_qt_window(scale))
        return processes[-1], json.loads(processes[-1].stdout.readline())

    yield start_qt_window
    for process in processes:
        desktop.stop_process(process)


@pytest.mark.parametrize("scale", [1, 1.5])
def test_qt_controls_are_listed_in_physical_pixels(backend, start_window, scale):
    _, bounds = start_window(scale)
    controls = wait_for_control(backend, "Tool 7")
    tool = controls["Tool 7"]
    assert [tool.left, tool.top, tool.width, tool.height] == pytest.approx(bounds["Tool 7"], abs=1)
    assert {"Remember", "Search", "Document", "File 0", "Scrolled 0"} <= set(controls)
    unreachable_names = {"Disabled", "Hidden", "Editor", "File 20", "Scrolled 4", "Open"}
    assert unreachable_names.isdisjoint(controls)


def test_open_menu_replaces_controls_under_it(desktop, backend, start_window):
    start_window()
    x, y = wait_for_control(backend, "Document")["Document"].centre
    desktop.run_xdotool("mousemove", round(x), round(y), "click", 1)
    controls = wait_for_control(backend, "Open")
    assert "Tool 0" not in controls
    assert "Tool 11" in controls


def test_stopped_program_does_not_hide_active_one(backend, start_window):
    stopped_process, _ = start_window()
    wait_for_control(backend, "Tool 0")
    stopped_process.send_signal(signal.SIGSTOP)
    start_window(scale=2)
    assert wait_for_control(backend, "Tool 0")["Tool 0"].width == 48


@pytest.mark.parametrize("address", ["disabled:", "unix:path={}/absent", None])
def test_missing_session_bus_raises_accessibility_error(monkeypatch, tmp_path, address):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    if address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address.format(tmp_path))
    with pytest.raises(AccessibilityError, match="bus is unavailable"):
        atspi.AtspiBackend(QRect(0, 0, *SIZE_PX)).list_controls()
