"""Snapping to the controls of real programs, from camera frames to the injected click."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from helpers.accessible_desktop import CHROMIUM_PATH, HAS_ACCESSIBILITY_BUS, AccessibleDesktop
from helpers.samples import SCREEN

pytestmark = pytest.mark.skipif(
    not HAS_ACCESSIBILITY_BUS, reason="needs Xvfb, xdotool, dbus-daemon and at-spi2-core"
)

# The link's bounds span two lines, and their centre is on text that is not part of it.
PAGE = """<title>Test page</title><body style="margin: 200px 500px; font: 16px monospace">
<p>{links}<p style="width: 46ch">The opening hours are on the following <a href="#"
onclick="document.title = 'Link clicked'">linked page</a>, with a map.<p>{links}"""
LINKS = " ".join(f'<a href="#{name}">{name}</a>' for name in ("Home", "News", "Shop", "Contact"))


@pytest.fixture
def desktop(tmp_path):
    with AccessibleDesktop(tmp_path, (SCREEN.width_px, SCREEN.height_px)) as desktop:
        yield desktop


@pytest.fixture
def click_by_gaze(desktop, profile, tmp_path):
    """A function that clicks the control `name`, and returns the session's result."""

    def run_session(name):
        profile.save(tmp_path / "profile")
        script_path = Path(__file__).with_name("snapping_session.py")
        command = [sys.executable, script_path, tmp_path / "profile", name, tmp_path / "cards.png"]
        python_path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
        environment = os.environ | desktop.variables | {"PYTHONPATH": python_path}
        output = subprocess.check_output(command, env=environment, text=True, timeout=180)
        return json.loads(output.splitlines()[-1])

    return run_session


def test_gaze_clicks_small_qt_button_among_others(desktop, click_by_gaze):
    program = desktop.start_qt_window()
    program.stdout.readline()
    result = click_by_gaze("Tool 7")
    assert select.select([program.stdout], [], [], 10)[0], "the program received no click"
    assert program.stdout.readline() == "Tool 7\n"
    assert result["card_count"] <= 2
    assert result["label_frame_counts"] == [3]


@pytest.mark.skipif(not CHROMIUM_PATH, reason="needs Chromium")
def test_gaze_clicks_wrapped_link_in_chromium(desktop, click_by_gaze):
    desktop.start_chromium(PAGE.format(links=LINKS), (SCREEN.width_px, SCREEN.height_px))
    click_by_gaze("linked page")
    assert desktop.wait_for_window("Link clicked", timeout_s=20)
