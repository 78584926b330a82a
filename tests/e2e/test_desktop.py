"""The desktop pointer on a private X server, with another program as the receiver of its input."""

import json
import math
import os
import shutil
import sys
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from gazecore.interaction.desktop import DesktopAction
from helpers.samples import SCREEN
from helpers.x_server import start_x_server

POSITION_PX = (700, 400)
DROP_POSITION_PX = (1500, 850)
CONTROL_HALF_SIZE_PX = 12

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")),
    reason="needs Xvfb and xdotool",
)


@pytest.fixture(scope="module")
def get_session(tmp_path_factory, profile):
    """A function that returns a running desktop_session.py for a scale factor."""
    profile_path = tmp_path_factory.mktemp("desktop") / "profile"
    profile.save(profile_path)
    sessions = {}

    def get_running_session(scale):
        if scale not in sessions or sessions[scale].poll() is not None:
            sessions[scale] = start_session(profile_path, scale)
        return sessions[scale]

    yield get_running_session
    for session in sessions.values():
        session.communicate(timeout=30)


@pytest.fixture
def run_scenario(get_session, tmp_path):
    """A function that runs a scenario with default settings, and returns its result."""

    def request_result(scenario, scale=1):
        session = get_session(scale)
        request = {"scenario": scenario, "home_directory": str(tmp_path)}
        print(json.dumps(request), file=session.stdin, flush=True)
        response = session.stdout.readline()
        assert response, f"the session exited with status {session.wait()}"
        return json.loads(response)

    return request_result


def start_session(profile_path, scale):
    environment = os.environ | {
        "DISPLAY": start_x_server(SCREEN.width_px, SCREEN.height_px),
        "QT_QPA_PLATFORM": "xcb",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path]),
    }
    script_path = Path(__file__).with_name("desktop_session.py")
    command = [sys.executable, script_path, profile_path, str(scale)]
    return Popen(command, env=environment, stdin=PIPE, stdout=PIPE, text=True)


def create_event(kind, position_px, scale=1):
    position = pytest.approx(position_px, abs=CONTROL_HALF_SIZE_PX * scale)
    return {"kind": kind, "button": "LeftButton", "position": position}


def test_fixation_moves_pointer_without_click(run_scenario):
    result = run_scenario("fixation")
    assert math.dist(result["pointer_position"], POSITION_PX) < 150
    assert result["events"] == []


@pytest.mark.parametrize("scale", [1, 2])
def test_click_through_magnified_screenshot_hits_pixel(run_scenario, scale):
    result = run_scenario("click", scale)
    assert result["is_screen_covered"]
    assert result["magnified_colour"] == "#008000"
    expected = [create_event(kind, POSITION_PX, scale) for kind in ("press", "release")]
    assert result["events"] == expected


def test_glare_holds_pending_click(run_scenario):
    result = run_scenario("glare")
    assert result["action"] == DesktopAction.LEFT_CLICK
    assert not result["is_magnified"]
    assert result["events"] == []


def test_manual_motion_cancels_action_and_keeps_pointer(run_scenario):
    result = run_scenario("manual_motion")
    assert result["action"] is None
    assert result["pointer_position"] == [40, 50]
    assert result["events"] == []


def test_drag_presses_at_start_and_releases_at_end(run_scenario):
    expected = [create_event("press", POSITION_PX), create_event("release", DROP_POSITION_PX)]
    assert run_scenario("drag")["events"] == expected


def test_hotkey_pauses_and_exit_button_stops_control(run_scenario):
    result = run_scenario("exit")
    assert result["paused_button_names"] == [DesktopAction.EXIT, DesktopAction.RESUME]
    assert not result["is_active"]


def test_threshold_applies_to_running_pointer(run_scenario):
    result = run_scenario("threshold_change")
    assert math.dist(result["initial_position"], POSITION_PX) < 150
    assert result["is_rejected"]
    assert result["pointer_position"] == result["initial_position"]
