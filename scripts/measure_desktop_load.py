"""Measures the CPU load of desktop control, on a private X server with a real Qt window.

It needs the test dependencies. Usage: PYTHONPATH=tests python scripts/measure_desktop_load.py
"""

import os
import tempfile
import time
from itertools import count

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from gazecore import Frame, Tracker
from gazedemo.demo import SimulatedUser, create_demo_profile
from gazedemo.gui.application import create_application
from gazedemo.gui.main_window import MainWindow
from gazedemo.settings import REPEAT_CLICK, Settings
from helpers.accessible_desktop import AccessibleDesktop
from helpers.samples import SCREEN

FPS = 30
WARM_UP_S = 2.0
MEASUREMENT_S = 12.0
# Fixations in fractions of the screen, each with its duration in seconds.
READING = [((x, 0.4), 0.25) for x in np.linspace(0.2, 0.75, 18)]
BROWSING = [((0.3, 0.3), 0.8), ((0.45, 0.35), 0.3), ((0.4, 0.5), 0.3), ((0.5, 0.55), 0.4)]


class ScriptedCamera:
    """Repeats images that were rendered in advance, so that they add nothing to the load."""

    name = "camera"
    is_live = True

    def __init__(self):
        self._user = SimulatedUser()
        self.set_fixations(READING)

    def set_fixations(self, fixations):
        rng = np.random.default_rng(0)
        images = []
        for position, duration_s in fixations:
            self._user.gaze_position = position
            images += [
                self._user.render_degraded_frame(0, rng) for _ in range(round(FPS * duration_s))
            ]
        self._images = images

    def frames(self):
        start_s = time.monotonic()
        for index in count():
            time.sleep((start_s - time.monotonic()) % (1 / FPS))
            images = self._images
            yield Frame(index, time.monotonic() - start_s, images[index % len(images)])


def run_event_loop(duration_s):
    event_loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration_s), event_loop.quit)
    event_loop.exec()


def print_load(label, window):
    """Print the CPU time for each frame, and the load that it would be at 30 frames a second."""
    run_event_loop(WARM_UP_S)
    samples = []
    connection = window.controllers.tracking.sample_received.connect(lambda: samples.append(None))
    process_start_s = time.process_time()
    thread_start_s = time.thread_time()
    run_event_loop(MEASUREMENT_S)
    frame_s = (time.process_time() - process_start_s) / len(samples)
    window_thread_s = (time.thread_time() - thread_start_s) / len(samples)
    window.controllers.tracking.sample_received.disconnect(connection)
    rate = len(samples) / MEASUREMENT_S
    print(f"| {label} | {rate:.0f} | {FPS * frame_s:.0%} | {FPS * window_thread_s:.0%} |")


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        AccessibleDesktop(directory, (SCREEN.width_px, SCREEN.height_px)) as desktop,
        Tracker() as tracker,
    ):
        os.environ.update(desktop.variables, GAZEDEMO_HOME=directory)
        create_application()
        print("| gaze | frames a second | of one core | of that, the window's thread |")
        print("|---|---|---|---|")
        desktop.start_qt_window().stdout.readline()
        focused_window = desktop.run_xdotool("getwindowfocus").strip()
        profile = create_demo_profile(tracker, SCREEN)
        for is_repeating in (False, True):
            Settings().set(REPEAT_CLICK, is_repeating)
            camera = ScriptedCamera()
            window = MainWindow(tracker, camera, profile)
            window.show()
            run_event_loop(WARM_UP_S)
            window.controllers.desktop.start_control()
            window.hide()  # there is no window manager to minimise it
            desktop.run_xdotool("windowfocus", focused_window)
            for name, fixations in (("reading", READING), ("browsing", BROWSING)):
                camera.set_fixations(fixations)
                print_load(f"{name}, repeat {'on' if is_repeating else 'off'}", window)
            window.close()


if __name__ == "__main__":
    main()
