"""Each command's time and peak memory, on one minute of input and on ten."""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import psutil

from gazebench.arguments import build_command, create_parser
from gazebench.input_files import record_frames, write_video
from gazebench.learned_profile import create_learned_profile
from gazebench.tables import print_table
from gazecore import Frame, Sample, Screen, Tracker, open_source
from gazecore.calibration import create_target_grid
from gazedemo.demo import SimulatedUser

_FPS = 30
_SCREEN = Screen(1920, 1080)
_FRAME_SIZE_PX = (640, 480)
_CLIP_FRAME_COUNT = 400
_POLL_INTERVAL_S = 0.05
_COMMANDS = {
    "calibrate": "calibrate recording -o profile",
    "evaluate": "evaluate recording -o report",
    "track-video": "track video.mp4 --profile learned.gazeprofile -o track.csv",
    "track-recording": "track recording --profile learned.gazeprofile -o replay.csv",
    "export-csv": "export track.csv -o export.csv",
    "export-parquet": "export track.csv -o export.parquet",
    "export-bids": "export track.csv -o bids --screen-mm 530 300",
}


def measure_commands(
    labels: Sequence[str], clip_path: Path, frame_count: int, model: Path | None
) -> Iterator[list[str]]:
    """Yield a table row for each of the commands `labels`, on an input of `frame_count` frames."""
    with tempfile.TemporaryDirectory() as name, Tracker(model) as tracker:
        directory = Path(name)
        arguments = {word for label in labels for word in _COMMANDS[label].split()}
        images = [
            np.asarray(cv2.resize(frame.image_bgr, _FRAME_SIZE_PX), np.uint8)
            for frame in islice(open_source(clip_path).frames(), _CLIP_FRAME_COUNT)
        ]
        if "learned.gazeprofile" in arguments:
            create_learned_profile(tracker, images, _SCREEN).save(directory / "learned.gazeprofile")
        if "video.mp4" in arguments:
            looped_images = islice(cycle(images + images[::-1]), frame_count)
            write_video(directory / "video.mp4", looped_images, _FPS, "mp4v")
        if "recording" in arguments:
            _write_recording(directory / "recording", tracker, frame_count)
        for label in labels:
            command = build_command(*_COMMANDS[label].split(), model=model)
            wall_s, cpu_s, memory_mb = _measure_process(command, directory)
            numbers = frame_count / _FPS / 60, wall_s, cpu_s, frame_count / _FPS / wall_s
            yield [label, *(f"{number:.1f}" for number in numbers), f"{memory_mb:.0f}"]


def _write_recording(directory: Path, tracker: Tracker, frame_count: int) -> None:
    """Record the simulated user, who fixates each target of a grid for a second, repeatedly."""
    user = SimulatedUser()
    positions = create_target_grid(4)
    frames = [Frame(0, 0.0, user.render_frame(position)) for position in positions]
    observations = [
        tracker.observe(frame.image_bgr, float(index)) for index, frame in enumerate(frames)
    ]
    writer = record_frames(directory, tracker, _SCREEN, [])
    for index in range(frame_count):
        target_index = index // _FPS % len(positions)
        x_px, y_px = np.multiply(positions[target_index], _SCREEN.size_px)
        frame = replace(frames[target_index], index=index, t_s=index / _FPS)
        writer.add_sample(Sample(frame, observations[target_index]), (x_px, y_px))


def _measure_process(command: list[str], directory: Path) -> tuple[float, float, float]:
    """Return the wall time and the CPU time in seconds, and the peak memory in MB."""
    start_s = time.perf_counter()
    cpu_s = 0.0
    peak_bytes = 0
    process = psutil.Popen(command, cwd=directory, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        cpu_s = sum(process.cpu_times()[:2])
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(_POLL_INTERVAL_S)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_s, cpu_s, peak_bytes / 2**20


def main() -> None:
    """Print a row for each command and duration."""
    parser = create_parser(__doc__, video="a short clip of a face")
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 10])
    parser.add_argument(
        "--commands",
        nargs="+",
        choices=_COMMANDS,
        default=[*_COMMANDS],
        help="the export commands need track-video before them",
    )
    arguments = parser.parse_args()
    rows = [
        row
        for minutes in arguments.minutes
        for row in measure_commands(
            arguments.commands, arguments.video, round(minutes * 60 * _FPS), arguments.model
        )
    ]
    header = ["command", "input (min)", "wall (s)", "CPU (s)", "times real time", "memory (MB)"]
    print_table(header, rows)
