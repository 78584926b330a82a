"""Reads eye patches of Columbia Gaze from one .npz file."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazecore.arrays import Array, Image, Indices
from gazecore.errors import DatasetError
from gazecore.storage import DECODE_ERRORS
from gazetrain.data.datasets.patches import (
    MIRROR_SIGNS,
    convert_angles_to_direction,
    reframe_patch,
)
from gazetrain.data.schema import STORED_SIZE_PX, DatasetType, Subject, create_samples

_FRONTAL_MM_PER_PX = 0.57  # the patches scale with the interocular distance in the image
_EYE_CENTRE_PX = (31.5, 34.0)
_CONDITION_KEYS = ("subject", "head_pose_deg", "gaze_pitch_deg", "gaze_yaw_deg")


class ColumbiaPatches(NamedTuple):
    """Reframed patches and their labels, with a row for each eye."""

    crops: Image
    direction: Array
    head_turn: Array
    mirror_signs: Indices  # -1 for a left eye
    conditions: Array  # a column for each of `_CONDITION_KEYS`


def read_columbia_patches(path: Path, size_px: tuple[int, int] = STORED_SIZE_PX) -> ColumbiaPatches:
    """Return every patch of the archive at `path`, as a crop of `size_px`."""
    images, mirror_signs, conditions = _read_archive(path)
    head_yaw_rad, pitch_rad, yaw_rad = np.radians(conditions[:, 1:].T)
    crops = [
        reframe_patch(image, _FRONTAL_MM_PER_PX * np.cos(angle_rad), sign, _EYE_CENTRE_PX, size_px)
        for image, angle_rad, sign in zip(images, head_yaw_rad, mirror_signs, strict=True)
    ]
    direction = convert_angles_to_direction(yaw_rad * mirror_signs, pitch_rad)
    head_turn = np.column_stack([np.sin(head_yaw_rad) * mirror_signs, np.zeros_like(head_yaw_rad)])
    return ColumbiaPatches(np.array(crops), direction, head_turn, mirror_signs, conditions)


def read_columbia(path: Path) -> list[Subject]:
    """Return each subject's photographs that have a patch of both eyes."""
    patches = read_columbia_patches(path)
    rows_by_photograph: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for row in np.argsort(-patches.mirror_signs, kind="stable"):
        rows_by_photograph[tuple(patches.conditions[row])].append(row)
    pairs_by_subject: dict[float, list[list[int]]] = defaultdict(list)
    for (subject_id, *_), rows in rows_by_photograph.items():
        if tuple(patches.mirror_signs[rows]) == MIRROR_SIGNS:
            pairs_by_subject[subject_id].append(rows)
    subjects = []
    for subject_id, pairs in sorted(pairs_by_subject.items()):
        samples = create_samples(len(pairs))
        samples["crops"] = patches.crops[pairs]
        samples["direction"] = patches.direction[pairs]
        samples["head_turn"] = patches.head_turn[pairs]
        subjects.append(Subject(f"columbia {subject_id:02.0f}", DatasetType.COLUMBIA, samples))
    return subjects


def _read_archive(path: Path) -> tuple[Image, Indices, Array]:
    message = (
        f"{path} is not a file of Columbia Gaze patches: expected grey images, side, "
        f"{', '.join(_CONDITION_KEYS)}, as arrays of equal length"
    )
    try:
        with np.load(path) as archive:
            conditions = np.column_stack([archive[key] for key in _CONDITION_KEYS])
            images = archive["images"]
            sides = archive["side"]
    except DECODE_ERRORS as error:
        raise DatasetError(message) from error
    if (
        images.ndim != 3
        or sides.shape != (len(images),)
        or conditions.shape != (len(images), len(_CONDITION_KEYS))
        or not np.issubdtype(conditions.dtype, np.number)
    ):
        raise DatasetError(message)
    return images, np.where(sides == "R", -1, 1), conditions
