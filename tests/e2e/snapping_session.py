"""Clicks a control of another program by gaze alone, in repeat mode.

Usage: snapping_session.py PROFILE NAME [SCREENSHOT], on a desktop where that program is active.
The last line of output is JSON.
"""

import json
import sys
from contextlib import closing

from desktop_session import DesktopDriver, run_xdotool
from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from gazecore import Profile, Tracker
from gazedemo.gui.application import create_application
from gazedemo.platform.accessibility.atspi import AtspiBackend
from gazedemo.settings import REPEAT_CLICK, Settings
from helpers.accessible_desktop import wait_for_control
from helpers.samples import SCREEN

_STEP_TIMEOUT_S = 5
_FRAME_INTERVAL_MS = 80  # the tree is read in real time


class RealTimeDriver(DesktopDriver):
    def step_frame(self):
        super().step_frame()
        QTest.qWait(_FRAME_INTERVAL_MS)


def find_card(choices, control):
    (card,) = (
        choice.card
        for choice in choices
        if any(candidate.target == control for candidate in choice.candidates)
    )
    return card


def click_control(driver, control, screenshot_path):
    """Return the number of cards that were selected."""
    driver.fixate_pixel(control.centre)
    driver.run_until(lambda: driver.overlay_state.choices, _STEP_TIMEOUT_S)
    card_count = 0
    while choices := driver.overlay_state.choices:
        driver.fixate_pixel(control.centre)
        driver.run_for(0.4)
        driver.fixate_pixel(find_card(choices, control).centre)
        if screenshot_path and not card_count:
            driver.run_until(lambda: driver.overlay_state.selection.dwell.progress > 0.3)
            QGuiApplication.primaryScreen().grabWindow(0).save(screenshot_path)
        driver.run_until(lambda: driver.overlay_state.choices != choices, _STEP_TIMEOUT_S)
        card_count += 1
    driver.run_until(lambda: driver.overlay_state.buttons and not driver.overlay_state.action, 5)
    return card_count


def main():
    profile_path, name, *screenshot_paths = sys.argv[1:]
    with closing(AtspiBackend(QRect(0, 0, SCREEN.width_px, SCREEN.height_px))) as backend:
        control = wait_for_control(backend, name)[name]
    focused_window = run_xdotool("getwindowfocus").strip()
    create_application()
    Settings().set(REPEAT_CLICK, True)
    driver = RealTimeDriver(Tracker(), Profile.load(profile_path))
    labels = []
    driver.controllers.desktop.click_confirmed.connect(lambda *label: labels.append(label))
    run_xdotool("windowfocus", focused_window)  # as a window manager does after minimising
    driver.fixate_pixel((1300, 700))
    driver.run_for(0.4)
    card_count = click_control(driver, control, next(iter(screenshot_paths), None))
    driver.close()
    label_frame_counts = [len(observations) for observations, _ in labels]
    print(json.dumps({"card_count": card_count, "label_frame_counts": label_frame_counts}))


if __name__ == "__main__":
    main()
