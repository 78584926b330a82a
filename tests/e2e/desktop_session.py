"""Runs scenarios of the desktop pointer against another program.

Usage: desktop_session.py PROFILE SCALE, because Qt's scale factor is fixed for a process. Each
line of standard input is a JSON request with a scenario and a settings directory. Each scenario
gets a new window, and prints one line of JSON.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from gazecore import DwellStatus, Profile, Tracker
from gazecore.interaction.desktop import DesktopAction
from gazedemo.gui.application import create_application
from helpers.samples import SCREEN
from helpers.window_driver import SteppedUser, WindowDriver, wait_until

POSITION_PX = (700, 400)
DROP_POSITION_PX = (1500, 850)
_DWELL_TIMEOUT_S = 2.2  # one dwell, a refractory period and a blink
_SELECTION_TIMEOUT_S = 8
_END_MARKER_BUTTON = "MiddleButton"


class CameraAdapter:
    """The simulated user's frames, as a source that the application treats as a camera."""

    name = "camera"
    is_live = True

    def __init__(self, user):
        self.frames = user.frames


class DesktopDriver(WindowDriver):
    """Starts the desktop pointer, and directs the simulated user's gaze in screen pixels."""

    def __init__(self, tracker, profile):
        user = SteppedUser()
        super().__init__(tracker, profile, user, CameraAdapter(user))
        self.click_button(self.open_page(self.home.connect_page).desktop_button)
        assert self.state.is_desktop_active, self.warning
        self.window.hide()  # there is no window manager to minimise it
        self._gaze_px = POSITION_PX
        self.overlay_state = None
        self.step_frame()

    def step_frame(self):
        """Deliver a frame with the gaze on its pixel, which may be magnified."""
        x, y = self._gaze_px
        if self.overlay_state and (rect := self.overlay_state.magnified_rect):
            self.user.gaze_position = ((x - rect.left) / rect.width, (y - rect.top) / rect.height)
        else:
            self.user.gaze_position = (x / SCREEN.width_px, y / SCREEN.height_px)
        super().step_frame()
        self.overlay_state = self.controllers.desktop.overlay_state
        time.sleep(0.02)  # the X server must apply a move before the next frame reads it

    def fixate_pixel(self, position_px):
        self._gaze_px = position_px

    def select_button(self, action):
        """Click the button of `action`, with one dwell for a zoom and one for the click."""
        self._dwell_on_button(action, self.overlay_state.buttons)
        if self.overlay_state and (targets := self.overlay_state.selection.zoomed_targets):
            self._dwell_on_button(action, targets)

    def select_position(self, position_px):
        """Fixate `position_px` until the current action has it, and run the queued input."""
        self.fixate_pixel(position_px)
        self.step_frame()
        self.run_until(lambda: self.overlay_state.selection.dwell.clicked, _SELECTION_TIMEOUT_S)
        self.step_frame()
        self.run_until(lambda: self.overlay_state.point, timeout_s=1)

    def _dwell_on_button(self, action, targets):
        (target,) = (target for target in targets if target.name == action)
        was_zoomed = bool(self.overlay_state.selection.zoomed_targets)

        def is_dwell_complete():
            if not self.state.is_desktop_active:
                return True
            selection = self.overlay_state.selection
            return selection.clicked_target or (selection.zoomed_targets and not was_zoomed)

        self.fixate_pixel(target.centre)
        self.run_until(is_dwell_complete, _DWELL_TIMEOUT_S * target.dwell_multiplier)


def run_xdotool(*arguments):
    return subprocess.check_output(["xdotool", *arguments], text=True)


def get_pointer_position():
    fields = dict(line.split("=") for line in run_xdotool("getmouselocation", "--shell").split())
    return int(fields["X"]), int(fields["Y"])


def get_screen_colour():
    screenshot = QGuiApplication.primaryScreen().grabWindow(0).toImage()
    return screenshot.pixelColor(9, 500).name()


def run_fixation(driver):
    driver.run_for(2.5)
    return {"pointer_position": get_pointer_position()}


def run_click(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_pixel(POSITION_PX)
    driver.run_until(lambda: driver.overlay_state.magnified_rect, _DWELL_TIMEOUT_S)
    QTest.qWait(150)  # the overlay takes its screenshot after 0.1 s of real time
    driver.step_frame()
    QTest.qWait(150)
    overlay = driver.window.desktop_overlay
    result = {
        "is_screen_covered": overlay.isVisible()
        and overlay.mask().boundingRect() == overlay.rect(),
        "magnified_colour": get_screen_colour(),
    }
    driver.select_position(POSITION_PX)
    return result


def run_glare(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.user.glare = True
    driver.fixate_pixel(POSITION_PX)
    driver.run_for(4)
    state = driver.overlay_state
    return {"action": state.action, "is_magnified": state.magnified_rect is not None}


def run_manual_motion(driver):
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_pixel(POSITION_PX)
    driver.run_until(lambda: driver.overlay_state.magnified_rect, _DWELL_TIMEOUT_S)
    run_xdotool("mousemove", "40", "50")
    driver.run_for(1.5)
    return {"action": driver.overlay_state.action, "pointer_position": get_pointer_position()}


def run_drag(driver):
    driver.select_button(DesktopAction.DRAG)
    driver.select_position(POSITION_PX)
    driver.select_position(DROP_POSITION_PX)
    return {}


def run_exit(driver):
    run_xdotool("key", "ctrl+alt+p")
    driver.run_until(lambda: len(driver.overlay_state.buttons) == 2, timeout_s=5)
    button_names = [button.name for button in driver.overlay_state.buttons]
    driver.select_button(DesktopAction.EXIT)
    wait_until(driver.window.isVisible, timeout_s=5)
    return {"paused_button_names": button_names, "is_active": driver.state.is_desktop_active}


def run_threshold_change(driver):
    driver.run_for(0.5)
    initial_position = get_pointer_position()
    slider = driver.panel.threshold_slider
    slider.setValue(slider.minimum())
    driver.fixate_pixel(DROP_POSITION_PX)
    driver.run_for(0.5)
    return {
        "initial_position": initial_position,
        "pointer_position": get_pointer_position(),
        "is_rejected": driver.overlay_state.selection.dwell.status is DwellStatus.LOW_CONFIDENCE,
    }


SCENARIOS = {
    "fixation": run_fixation,
    "click": run_click,
    "glare": run_glare,
    "manual_motion": run_manual_motion,
    "drag": run_drag,
    "exit": run_exit,
    "threshold_change": run_threshold_change,
}


def read_events(logger):
    """Return the other program's events. A final middle click shows that none is in transit."""
    run_xdotool("mousemove", "5", "5", "click", "2")
    events = []
    for line in logger.stdout:
        event = json.loads(line)
        if event["button"] != _END_MARKER_BUTTON:
            events.append(event)
        elif event["kind"] == "release":
            return events
    raise AssertionError("the input logger has exited")


def run_scenario(name, tracker, profile):
    driver = DesktopDriver(tracker, profile)
    try:
        return SCENARIOS[name](driver)
    finally:
        driver.close()
        QTest.qWait(50)  # the X server must unmap the windows


def main():
    profile_path, scale = sys.argv[1:]
    logger_path = Path(__file__).with_name("input_logger_window.py")
    logger = subprocess.Popen([sys.executable, logger_path], stdout=subprocess.PIPE, text=True)
    try:
        assert logger.stdout.readline() == "ready\n"
        os.environ["QT_SCALE_FACTOR"] = scale
        create_application()
        tracker = Tracker()
        profile = Profile.load(profile_path)
        for line in sys.stdin:
            request = json.loads(line)
            os.environ["GAZEDEMO_HOME"] = request["home_directory"]
            result = run_scenario(request["scenario"], tracker, profile)
            print(json.dumps({**result, "events": read_events(logger)}), flush=True)
    finally:
        logger.kill()


if __name__ == "__main__":
    main()
