"""Frame time compared with other open trackers, interleaved on the same real clips."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazebench.arguments import create_parser
from gazebench.learned_profile import create_learned_profile
from gazebench.tables import print_table
from gazecore import Screen, Tracker, open_source
from gazecore.arrays import Image

_WORKER_SCRIPT = Path(__file__).parents[1] / "peer_worker.py"
_BATCH_FRAME_COUNT = 50
_FRAME_SIZES_PX = ((640, 480), (1280, 720))


class _Worker:
    """A process that times one tracker. It ends when `stack` closes."""

    def __init__(self, stack: ExitStack, python: str, *arguments: str | Path) -> None:
        command = [python, str(_WORKER_SCRIPT), *map(str, arguments)]
        start_s = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        stack.enter_context(process)
        if not (process.stdin and process.stdout and process.stdout.readline()):
            raise SystemExit(f"the worker did not start: {' '.join(command)}")
        self._launch_s = time.perf_counter() - start_s
        self._requests = process.stdin
        self._responses = process.stdout
        self._measurements: list[list[float]] = []

    def time_frames(self, start_index: int, stop_index: int) -> None:
        """Process a range of frames, and store the measurements."""
        print(start_index, stop_index, file=self._requests, flush=True)
        self._measurements += json.loads(self._responses.readline())

    def format_results(self) -> list[str]:
        """Return the table cells for all measurements so far."""
        wall_s, cpu_s, has_result = np.array(self._measurements).T
        return [
            f"{1000 * wall_s.mean():.1f}",
            f"{1000 * cpu_s.mean():.1f}",
            f"{1000 * np.quantile(wall_s, 0.99):.1f}",
            f"{1000 * np.quantile(cpu_s, 0.99):.1f}",
            f"{has_result.mean():.0%}",
            f"{self._launch_s:.1f}",
        ]


def _write_frames(directory: Path, images: list[Image], width_px: int, height_px: int) -> Path:
    """Scale 4:3 `images` to `height_px`, pad them to `width_px`, and write them as one array."""
    path = directory / f"{height_px}.npy"
    frames = np.lib.format.open_memmap(path, "w+", np.uint8, (len(images), height_px, width_px, 3))
    scaled_width_px = height_px * 4 // 3
    padding_px = (width_px - scaled_width_px) // 2
    for index, image in enumerate(images):
        scaled = cv2.resize(image, (scaled_width_px, height_px))
        frames[index] = cv2.copyMakeBorder(
            scaled, 0, 0, padding_px, padding_px, cv2.BORDER_REPLICATE
        )
    frames.flush()
    return path


def main() -> None:
    """Print a row for each tracker and frame size."""
    parser = create_parser(__doc__, clips="a directory of 4:3 MP4 files")
    parser.add_argument("--eyegestures", metavar="PYTHON", help="of an environment that has it")
    parser.add_argument("--eyetrax", nargs=2, metavar=("PYTHON", "FACE_MODEL"))
    parser.add_argument("--frames", type=int, default=400, help="of each clip")
    arguments = parser.parse_args()
    images = [
        frame.image_bgr
        for clip_path in sorted(arguments.clips.glob("*.mp4"))
        for frame in islice(open_source(clip_path).frames(), arguments.frames)
    ]
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        workers = {}
        for width_px, height_px in _FRAME_SIZES_PX:
            frames_path = _write_frames(directory, images, width_px, height_px)
            profile_path = frames_path.with_suffix(".gazeprofile")
            with Tracker(arguments.model) as tracker:
                first_clip = np.load(frames_path, mmap_mode="r")[: arguments.frames]
                create_learned_profile(tracker, first_clip, Screen(1920, 1080)).save(profile_path)
            commands: dict[str, Any] = {
                "gazedemo": (sys.executable, profile_path, arguments.model or "")
            }
            if arguments.eyegestures:
                commands["EyeGestures"] = (arguments.eyegestures,)
            if arguments.eyetrax:
                commands["EyeTrax"] = arguments.eyetrax
            for name, (python, *worker_arguments) in commands.items():
                workers[f"{name}, {width_px}×{height_px}"] = _Worker(
                    stack, python, name.lower(), frames_path, *worker_arguments
                )
        for start_index in range(1, len(images), _BATCH_FRAME_COUNT):  # frame 0 is the warm-up
            for worker in workers.values():
                worker.time_frames(start_index, min(start_index + _BATCH_FRAME_COUNT, len(images)))
    print_table(
        [
            "tracker",
            "wall (ms)",
            "CPU (ms)",
            "wall, p99 (ms)",
            "CPU, p99 (ms)",
            "with a result",
            "launch (s)",
        ],
        [[label, *worker.format_results()] for label, worker in workers.items()],
    )
