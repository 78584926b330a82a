"""Writes a sentence into another program by gaze alone, and prints that program's text as JSON.

Usage: writing_session.py PROFILE
"""

import subprocess
import sys
from pathlib import Path

from desktop_session import DesktopDriver, run_xdotool

from gazecore import Profile, Tracker
from gazecore.interaction.desktop import DesktopAction
from gazedemo.gui.application import create_application
from helpers.gaze_typist import GazeTypist
from helpers.window_driver import FPS


def write_sentence(driver):
    def step_frame(position_px):
        driver.fixate_pixel(position_px)
        driver.step_frame()

    driver.select_button(DesktopAction.TOGGLE_KEYBOARD)
    driver.step_frame()
    typist = GazeTypist(step_frame, lambda: driver.overlay_state.keyboard, FPS)
    typist.write_words("Can", "I", "see")
    typist.select_keys("Menu", "Spell", "Shift", "J", "o", "s", "é ü ñ", "é", "Words")
    typist.write_words("at")
    typist.select_keys("Menu", "123 ?!", "3", "?", "Enter")


def main():
    command = [sys.executable, Path(__file__).with_name("text_field_window.py")]
    program = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        window_id = program.stdout.readline().strip()
        create_application()
        driver = DesktopDriver(Tracker(), Profile.load(sys.argv[1]))
        try:
            run_xdotool("windowfocus", "--sync", window_id)  # there is no window manager to do it
            write_sentence(driver)
            print(program.communicate(timeout=30)[0])
        finally:
            driver.close()
    finally:
        program.kill()


if __name__ == "__main__":
    main()
