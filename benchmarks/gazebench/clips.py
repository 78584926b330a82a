"""`gazedemo track` on real video: the face detection rate, speed, and σ̂ during blinks."""

import csv
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazebench.arguments import build_command, create_parser
from gazebench.tables import print_table


@dataclass(frozen=True)
class ClipResult:
    """The measurements of one clip."""

    face_fraction: float
    real_time_factor: float  # the clip's duration over the command's, start-up included
    blink_sigma_ratios: list[list[float]]  # for each blink and frame: σ̂ over the clip's median


def track_clip(clip_path: Path, model: Path | None = None) -> ClipResult:
    """Run `gazedemo track` on a clip whose directory has a `blinks.csv`."""
    start_s = time.perf_counter()
    table = subprocess.check_output(build_command("track", clip_path, model=model), text=True)
    elapsed_s = time.perf_counter() - start_s
    rows = list(csv.DictReader(table.splitlines()))
    sigma = np.array([float(row["ray_sigma"] or "nan") for row in rows])
    sigma_ratios = sigma / np.nanmedian(sigma)
    return ClipResult(
        face_fraction=np.isfinite(sigma).mean(),
        real_time_factor=float(rows[-1]["t"]) / elapsed_s,
        blink_sigma_ratios=[sigma_ratios[frames].tolist() for frames in _read_blinks(clip_path)],
    )


def _read_blinks(clip_path: Path) -> list[slice]:
    lines = clip_path.with_name("blinks.csv").read_text("utf-8").splitlines()
    return [
        slice(int(row["first_frame"]), int(row["last_frame"]) + 1)
        for row in csv.DictReader(lines)
        if row["clip"] == clip_path.name and row["kind"] == "blink"
    ]


def main() -> None:
    """Print a row for each clip."""
    parser = create_parser(__doc__, clips="a directory of MP4 files with a blinks.csv")
    arguments = parser.parse_args()
    rows = []
    for clip_path in sorted(arguments.clips.glob("*.mp4")):
        result = track_clip(clip_path, arguments.model)
        blink_texts = [
            ", ".join(f"{ratio:.1f}" for ratio in ratios) for ratios in result.blink_sigma_ratios
        ]
        speed = f"{result.real_time_factor:.1f}"
        rows.append([clip_path.name, f"{result.face_fraction:.1%}", speed, "; ".join(blink_texts)])
    print_table(["clip", "face found", "times real time", "σ̂ in blinks, over its median"], rows)
