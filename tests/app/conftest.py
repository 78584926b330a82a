"""Fixtures that open the real window."""

import os
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from gazecore import Screen
from gazecore.calibration import save_profile
from gazedemo.gui.main_window import MainWindow
from helpers.samples import SCREEN
from helpers.window_driver import WindowDriver
from helpers.x_server import start_x_server

DISPLAY_SIZE_PX = (1366, 768)


@pytest.fixture(scope="session")
def qapp_args(tmp_path_factory):
    """Open windows on a private X server, or on the offscreen platform without Xvfb."""
    if shutil.which("Xvfb"):
        os.environ["DISPLAY"] = start_x_server(*DISPLAY_SIZE_PX)
        return ["gazedemo", "-platform", "xcb", "-style", "Fusion"]
    path = tmp_path_factory.mktemp("qt") / "screens.json"
    path.write_text('{"screens": [{"name": "screen", "width": 1366, "height": 768}]}')
    return ["gazedemo", "-platform", f"offscreen:configfile={os.path.relpath(path)}"]


@pytest.fixture(scope="session")
def window_profile(profile):
    """The simulated user's profile, for the test display."""
    targets_px = profile.targets_px / SCREEN.size_px * DISPLAY_SIZE_PX
    return replace(profile, screen=Screen(*DISPLAY_SIZE_PX), targets_px=targets_px)


@pytest.fixture
def launch(qtbot, tracker):
    """A function that closes the previous window, and returns a driver for a new one."""
    drivers = []

    def close_window():
        if drivers:
            drivers.pop().close()

    def launch_window(profile=None, user=None, is_guided=False):
        close_window()
        drivers.append(WindowDriver(tracker, profile, user, is_guided=is_guided))
        return drivers[0]

    yield launch_window
    close_window()


@pytest.fixture
def calibrated(launch, window_profile):
    """A driver for a full-screen window with a profile."""
    driver = launch(window_profile)
    driver.press_key(Qt.Key.Key_F11)
    driver.run_for(0.6)
    return driver


@pytest.fixture
def returning(launch, window_profile):
    """A driver for a full-screen window that has loaded a saved profile."""
    save_profile(launch().controllers.profiles.add_metadata(window_profile))
    driver = launch()
    driver.press_key(Qt.Key.Key_F11)
    driver.run_for(0.6)
    return driver


@pytest.fixture
def open_window(qtbot, tracker):
    """A function that opens a window on a source that runs in real time."""

    def open_real_time_window(source=None, profile=None, is_guided=False):
        window = MainWindow(tracker, source, profile)
        if not is_guided:
            window.controllers.guide.stop_guide()
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        return window

    return open_real_time_window
