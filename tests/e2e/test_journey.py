"""Runs the installed command on an X server in real time, operated only by X input events."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from gazecore import Profile
from gazecore.interaction.writing import WritingStore
from gazecore.storage import get_data_directory, get_profiles_directory, get_settings_path
from gazedemo.cli.logging_config import get_log_path
from gazedemo.controllers.writing import get_writing_directory
from helpers.x_server import start_x_server

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

KEEP_BUTTON_PX = (1680, 150)
FIRST_PREDICTION_PX = (200, 140)
ERROR_MAP_PX = (700, 600)


def wait_until(condition, timeout_s):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, f"the condition is false after {timeout_s} s"
        time.sleep(0.1)


def has_logged(message):
    return get_log_path().exists() and message in get_log_path().read_text("utf-8")


@contextmanager
def run_demo(scale, target_count):
    """Start `gazedemo --demo`, and yield a function that runs xdotool on its display."""
    get_data_directory().mkdir()
    get_settings_path().write_text(f"calibration = {target_count} points\n")
    environment = os.environ | {
        "DISPLAY": start_x_server(1920, 1080),
        "QT_QPA_PLATFORM": "xcb",
        "QT_SCALE_FACTOR": str(scale),
    }

    def run_xdotool(*arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=environment, check=True, timeout=60)

    command = [sys.executable, "-m", "gazedemo", "--demo"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            run_xdotool("search", "--sync", "--onlyvisible", "--name", "simulated user")
            time.sleep(1)
            yield run_xdotool
            run_xdotool("key", "ctrl+q")
            _, error_output = process.communicate(timeout=30)
            assert error_output == ""
            assert process.returncode == 0
        finally:
            process.kill()


def calibrate_and_keep_by_dwell(run_xdotool, is_guided=False):
    """The simulated user fixates the pointer, which moves to the Keep button exactly once."""
    run_xdotool("mousemove", *ERROR_MAP_PX)
    if not is_guided:
        run_xdotool("key", "Escape", "sleep", 0.5, "key", "alt+c")
    wait_until(lambda: has_logged("workflow is REVIEWING"), timeout_s=120)
    run_xdotool("sleep", 1, "mousemove", *KEEP_BUTTON_PX)
    wait_until(lambda: has_logged("saved the profile"), timeout_s=20)
    (path,) = get_profiles_directory().glob("*.gazeprofile")
    return Profile.load(path)


@pytest.mark.parametrize(("scale", "is_guided"), [(1.5, True), (2, False)])
def test_profile_uses_physical_pixels_under_scaling(scale, is_guided):
    with run_demo(scale, target_count=5) as run_xdotool:
        profile = calibrate_and_keep_by_dwell(run_xdotool, is_guided)
    assert profile.screen.size_px == (1920, 1080)


def test_word_is_typed_by_dwell_after_first_calibration():
    def read_draft():
        return WritingStore(get_writing_directory("Me")).document.text

    with run_demo(scale=1, target_count=9) as run_xdotool:
        calibrate_and_keep_by_dwell(run_xdotool)
        run_xdotool("mousemove", 1780, 500, "sleep", 1.5, "key", "ctrl+3", "sleep", 0.5)
        run_xdotool("mousemove", *FIRST_PREDICTION_PX)
        wait_until(read_draft, timeout_s=30)
    assert read_draft().strip() == "I"
