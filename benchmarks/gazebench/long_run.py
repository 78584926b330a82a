"""Hours of frames through the real window at full speed: memory and frame time must not grow."""

import sys
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass
from itertools import count, cycle

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop

from gazebench.arguments import create_parser
from gazebench.qt_application import start_application
from gazebench.tables import print_table
from gazecore import Frame, Profile, Sample, Tracker
from gazedemo.demo import SimulatedUser, create_demo_profile
from gazedemo.gui.main_window import MainWindow

_FPS = 30
_CYCLE_FRAME_COUNT = 450
_FIXATION_FRAME_COUNT = 45
_FRAMES_PER_IMAGE = 5
_FRAMES_PER_CLICK = 15
_CLICK_STD = 0.004  # about the fixated position, in screen sizes
_FRAMES_PER_PAGE = 250
_INTERVAL_COUNT = 8


@dataclass(frozen=True)
class IntervalResult:
    """The memory and the profile's size at the end of an interval, and its CPU time a frame."""

    memory_mb: float
    frame_cpu_ms: float
    profile_frame_count: int


class _LockstepSource:
    """A cycle of fixations and blinks. Each frame after the first waits for `release_frame`."""

    name = "replay"
    is_live = True

    def __init__(self) -> None:
        self._frame_permits = threading.Semaphore()
        self._is_stopped = False
        self._images = []
        self._gaze_positions = []
        user = SimulatedUser()
        rng = np.random.default_rng(0)
        for index in range(0, _CYCLE_FRAME_COUNT, _FRAMES_PER_IMAGE):
            if index % _FIXATION_FRAME_COUNT == 0:  # on the pages, clear of the tabs and the panel
                user.gaze_position = (rng.uniform(0.05, 0.6), rng.uniform(0.4, 0.95))
            self._images.append(user.render_degraded_frame(index / _FPS, rng))
            self._gaze_positions.append(user.gaze_position)

    def get_gaze_position(self, index: int) -> tuple[float, float]:
        return self._gaze_positions[index % _CYCLE_FRAME_COUNT // _FRAMES_PER_IMAGE]

    def release_frame(self) -> None:
        self._frame_permits.release()

    def stop(self) -> None:
        self._is_stopped = True
        self.release_frame()

    def frames(self) -> Generator[Frame]:
        for index in count():
            self._frame_permits.acquire()
            if self._is_stopped:
                return
            image = self._images[index % _CYCLE_FRAME_COUNT // _FRAMES_PER_IMAGE]
            yield Frame(index, index / _FPS, image)


def replay_frames(
    tracker: Tracker, profile: Profile, frame_count: int, interval_count: int, learns: bool = False
) -> list[IntervalResult]:
    """Pass `frame_count` frames through a window, and measure `interval_count` equal intervals.

    With `learns`, the profile is saved, and learns from a mouse click every half second.
    """
    source = _LockstepSource()
    window = MainWindow(tracker, source, profile)
    controllers = window.controllers
    if learns:
        controllers.profiles.apply_profile(controllers.profiles.add_metadata(profile))
        controllers.profiles.save_active_profile()
        controllers.learning.set_enabled(True)
    rng = np.random.default_rng(0)
    profile_frame_counts: list[int] = []
    home = window.home
    pages = cycle([home.plots_page, home.click_page, home.foveation_page, home.keyboard_page])
    event_loop = QEventLoop()
    frames_per_interval = frame_count // interval_count
    memory_mb: list[float] = []
    cpu_times_s: list[float] = []

    def handle_sample(sample: Sample | None) -> None:
        if sample is None:
            return
        index = sample.frame.index
        if index % _FRAMES_PER_PAGE == 0:
            home.tabs.open_page(next(pages))
        if learns and (index + 1) % _FRAMES_PER_CLICK == 0:
            x, y = rng.normal(source.get_gaze_position(index), _CLICK_STD)
            controllers.learning.add_selection(controllers.displays.display.map_to_desktop((x, y)))
        if index % frames_per_interval == 0:
            profile_frame_counts.append(len((sample.profile or profile).views))
            memory_mb.append(psutil.Process().memory_info().rss / 2**20)
            cpu_times_s.append(time.process_time())
            progress = f"{index} of {frame_count} frames, {profile_frame_counts[-1]} in the profile"
            print(f"{progress}, {memory_mb[-1]:.0f} MB, {cpu_times_s[-1]:.0f} s", file=sys.stderr)
        if len(memory_mb) > interval_count:
            event_loop.quit()
        else:
            source.release_frame()

    controllers.tracking.sample_received.connect(handle_sample)
    window.show()
    window.activateWindow()
    event_loop.exec()
    source.stop()
    window.close()
    frame_cpu_ms = 1000 * np.diff(cpu_times_s) / frames_per_interval
    return list(
        map(IntervalResult, memory_mb[1:], frame_cpu_ms, profile_frame_counts[1:], strict=True)
    )


def main() -> None:
    """Print a row for each eighth of the run."""
    parser = create_parser(__doc__)
    parser.add_argument("--hours", type=float, default=8)
    arguments = parser.parse_args()
    frame_count = round(arguments.hours * 3600 * _FPS)
    with start_application() as screen, Tracker(arguments.model) as tracker:
        profile = create_demo_profile(tracker, screen)
        results = replay_frames(tracker, profile, frame_count, _INTERVAL_COUNT, learns=True)
    rows = []
    for number, result in enumerate(results, start=1):
        hours = arguments.hours * number / _INTERVAL_COUNT
        cells = [f"{hours:.2f}", f"{result.memory_mb:.0f}", f"{result.frame_cpu_ms:.1f}"]
        rows.append([*cells, str(result.profile_frame_count)])
    header = ["hours of frames", "memory (MB)", "CPU time a frame (ms)", "frames in the profile"]
    print_table(header, rows)
