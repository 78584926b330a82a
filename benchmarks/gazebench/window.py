"""The window's CPU load at 30 frames a second, and the latency from frame arrival to paint."""

import time
from collections.abc import Generator
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer

from gazebench.arguments import create_parser
from gazebench.learned_profile import create_learned_profile
from gazebench.qt_application import start_application
from gazebench.tables import print_table
from gazecore import Frame, Profile, Sample, Screen, Tracker, open_source
from gazecore.arrays import Image
from gazedemo.gui.main_window import MainWindow

_FPS = 30
_CLIP_FRAME_COUNT = 150
_STORED_SIZE_PX = (320, 240)  # small, so that the clip adds little to the measured memory
_FRAME_SIZE_PX = (640, 480)
_WARM_UP_S = 2.5
_MEASUREMENT_S = 5.0


class _ClipCamera:
    """A live source that plays a clip alternately forwards and backwards."""

    name = "camera"
    is_live = True

    def __init__(self, clip_path: Path) -> None:
        self.shows_face = True
        frames = islice(open_source(clip_path).frames(), _CLIP_FRAME_COUNT)
        images = [cv2.resize(frame.image_bgr, _STORED_SIZE_PX) for frame in frames]
        self._images = images + images[::-1]

    def create_profile(self, tracker: Tracker, screen: Screen) -> Profile:
        clip = self._images[:_CLIP_FRAME_COUNT]
        return create_learned_profile(tracker, map(_enlarge_image, clip), screen)

    def frames(self) -> Generator[Frame]:
        start_s = time.monotonic()
        for index in count():
            time.sleep((start_s - time.monotonic()) % (1 / _FPS))
            image = self._images[index % len(self._images)]
            if not self.shows_face:
                image = image[:1]  # the top row, stretched over the frame
            yield Frame(index, time.monotonic() - start_s, _enlarge_image(image))


class _LoadMeter:
    """Measures the frame rate, CPU load, memory and latency of a running window."""

    def __init__(self, window: MainWindow) -> None:
        self._latencies_s: list[float] = []
        window.controllers.tracking.sample_received.connect(self._record_latency)

    def measure_load(self, with_latency: bool) -> list[str]:
        """Run the event loop, and return the table cells."""
        _run_event_loop(_WARM_UP_S)
        self._latencies_s.clear()
        cpu_start_s = time.process_time()
        _run_event_loop(_MEASUREMENT_S)
        return [
            f"{len(self._latencies_s) / _MEASUREMENT_S:.0f}",
            f"{(time.process_time() - cpu_start_s) / _MEASUREMENT_S:.0%}",
            f"{psutil.Process().memory_info().rss / 2**20:.0f}",
            f"{1000 * np.mean(self._latencies_s):.1f}" if with_latency else "",
        ]

    def _record_latency(self, sample: Sample | None) -> None:
        if sample:  # a timer with no delay fires after the pending paint events
            arrival_s = sample.frame.arrived_s
            QTimer.singleShot(0, lambda: self._latencies_s.append(time.monotonic() - arrival_s))


def _enlarge_image(image: cv2.typing.MatLike) -> Image:
    return np.asarray(cv2.resize(image, _FRAME_SIZE_PX), np.uint8)


def _run_event_loop(duration_s: float) -> None:
    event_loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration_s), event_loop.quit)
    event_loop.exec()


def _measure_guide(tracker: Tracker, camera: _ClipCamera) -> list[str]:
    window = MainWindow(tracker, camera)
    guide = window.controllers.guide
    guide.advance_step()
    guide.has_attempted_calibration = True  # stops the countdown at the position step
    window.show()
    window.activateWindow()
    cells = _LoadMeter(window).measure_load(with_latency=True)
    window.close()
    return cells


def main() -> None:
    """Print a row for each state of the window."""
    parser = create_parser(__doc__, video="a clip of a face")
    parser.add_argument(
        "--desktop", action="store_true", help="also control the system's pointer: use Xvfb"
    )
    arguments = parser.parse_args()
    camera = _ClipCamera(arguments.video)
    with start_application() as screen, Tracker(arguments.model) as tracker:
        window = MainWindow(tracker, camera, camera.create_profile(tracker, screen))
        meter = _LoadMeter(window)
        home = window.home
        window.show()
        window.activateWindow()

        home.tabs.open_page(home.click_page)
        rows = [["clicking", *meter.measure_load(with_latency=True)]]
        home.tabs.open_page(home.plots_page)
        rows.append(["plots", *meter.measure_load(with_latency=True)])
        home.tabs.open_page(home.settings_page)
        rows.append(["settings", *meter.measure_load(with_latency=True)])
        home.tabs.open_page(home.click_page)
        camera.shows_face = False
        rows.append(["no face", *meter.measure_load(with_latency=False)])
        camera.shows_face = True
        window.showMinimized()
        rows.append(["minimised", *meter.measure_load(with_latency=False)])
        if arguments.desktop:
            window.controllers.desktop.start_control()
            if not window.controllers.desktop.is_active:
                raise SystemExit("desktop control did not start")
            rows.append(["desktop control", *meter.measure_load(with_latency=True)])
        window.close()
        rows.append(["guided start", *_measure_guide(tracker, camera)])
    header = ["window", "frames a second", "of one core", "memory (MB)", "arrival to paint (ms)"]
    print_table(header, rows)
