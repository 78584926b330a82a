"""Reads RT-GENE's original eye patches, on which GazeHELL reports results."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gazecore.errors import DatasetError
from gazecore.estimation import GREY_FROM_BGR, MIRROR
from gazecore.sources import read_image
from gazetrain.data.datasets.patches import (
    MIRROR_SIGNS,
    convert_angles_to_direction,
    reframe_patch,
)
from gazetrain.data.schema import DatasetType, Samples, Subject, create_samples

LABELS_FILE_NAME = "label_combined.txt"
_MM_PER_PX = 0.93  # a patch of 60 px is twice as wide as the eye


class _Label(NamedTuple):
    frame_index: float
    head_yaw_rad: float
    head_pitch_rad: float
    yaw_rad: float
    pitch_rad: float
    t_s: float


def read_rt_gene(directory: Path) -> Iterator[Subject]:
    """Yield a chunk for each labelled frame that has a patch of both eyes."""
    for labels_path in sorted(directory.glob(f"s[0-9][0-9][0-9]_glasses/{LABELS_FILE_NAME}")):
        subject_name = f"rt-gene {labels_path.parent.name[:4]}"
        for label in _read_labels(labels_path):
            patch_paths = [
                labels_path.parent / "original" / side / f"{side}_{label.frame_index:06.0f}_rgb.png"
                for side in ("right", "left")
            ]
            if all(path.is_file() for path in patch_paths):
                yield Subject(subject_name, DatasetType.RT_GENE, _load_sample(patch_paths, label))


def _read_labels(path: Path) -> Iterator[_Label]:
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), start=1):
        if not line.strip():
            continue
        try:
            label = _Label._make(map(float, re.sub(r"[\[\]]", "", line).split(",")))
        except (TypeError, ValueError) as error:
            raise DatasetError(
                f"{path}, line {number}: expected index, [head yaw, pitch], [yaw, pitch], time"
            ) from error
        yield label


def _load_sample(patch_paths: Sequence[Path], label: _Label) -> Samples:
    samples = create_samples(1)
    for eye_index, path in enumerate(patch_paths):
        grey = np.asarray(cv2.transform(read_image(path), GREY_FROM_BGR), np.uint8)
        samples["crops"][0, eye_index] = reframe_patch(grey, _MM_PER_PX, MIRROR_SIGNS[eye_index])
    samples["direction"] = convert_angles_to_direction(-label.yaw_rad, label.pitch_rad) * MIRROR
    head_turn_x = -np.cos(label.head_pitch_rad) * np.sin(label.head_yaw_rad)
    head_turn_y = -np.sin(label.head_pitch_rad)
    samples["head_turn"] = (head_turn_x, head_turn_y) * MIRROR
    return samples
