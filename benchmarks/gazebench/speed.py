"""The time of a calibration, of a foveated frame at 1920×1080, and of `--help`."""

import subprocess
import timeit
from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QApplication

from gazebench.arguments import build_command, create_parser
from gazebench.qt_application import start_application
from gazebench.tables import print_table
from gazecore import GazePoint, Screen, Tracker, calibrate
from gazecore.calibration import create_target_grid
from gazedemo.demo import SimulatedUser
from gazedemo.gui.pages.foveation.view import FoveatedView

_SIZE_PX = (1920, 1080)
_FRAMES_PER_TARGET = 30


def _time_function(function: Callable[[], object], repeat_count: int) -> list[str]:
    """Return the mean and the 99th percentile in milliseconds, after one warm-up call."""
    function()
    durations_ms = 1000 * np.array(timeit.repeat(function, number=1, repeat=repeat_count))
    return [f"{durations_ms.mean():.1f}", f"{np.quantile(durations_ms, 0.99):.1f}"]


def _time_calibration(tracker: Tracker) -> list[str]:
    user = SimulatedUser()
    screen = Screen(*_SIZE_PX)
    positions = create_target_grid(4)
    observations = []
    for position in positions:
        observations += [tracker.observe(user.render_frame(position))] * _FRAMES_PER_TARGET
    targets_px = np.repeat(positions, _FRAMES_PER_TARGET, axis=0) * screen.size_px
    return _time_function(lambda: calibrate(observations, targets_px, screen), 20)


def _time_foveation() -> list[str]:
    rng = np.random.default_rng(0)
    view = FoveatedView(lambda painter, rect: painter.fillRect(rect, "teal"))
    view.setGeometry(0, 0, *_SIZE_PX)
    view.show()
    while not view.windowHandle().isExposed():
        QApplication.processEvents()

    def paint_frame() -> None:
        x, y, sigma = rng.uniform((0, 0, 30), (*_SIZE_PX, 200))
        view.point = GazePoint(x, y, sigma, distance_px=2500)
        view.repaint()

    return _time_function(paint_frame, 300)


def _time_help() -> list[str]:
    return _time_function(lambda: subprocess.check_output(build_command("--help")), 10)


def main() -> None:
    """Print a row for each operation."""
    arguments = create_parser(__doc__).parse_args()
    with start_application(), Tracker(arguments.model) as tracker:
        rows = [
            ["calibration, 16 targets × 30 frames", *_time_calibration(tracker)],
            ["foveated frame, 1920×1080", *_time_foveation()],
            ["`gazedemo --help`", *_time_help()],
        ]
    print_table(["operation", "mean (ms)", "99th percentile (ms)"], rows)
