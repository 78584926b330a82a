"""Loads real patches of single eyes: Columbia Gaze, and person p00 of MPIIGaze."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazecore.arrays import Array, Image, Indices
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX
from gazetrain.data import (
    HEAD_TURN_BIAS,
    NORMALISED_MM_PER_PX,
    convert_angles_to_direction,
    read_columbia_patches,
    reframe_patch,
)

_CROP_SIZE_PX = (CROP_WIDTH_PX, CROP_HEIGHT_PX)


@dataclass(frozen=True)
class PatchDataset:
    """Eye patches in the tracker's framing, with the nose on the right. Each has one row."""

    crops: Image
    directions: Array  # 2D gaze directions, as in equation 3.17
    eye_ids: Indices  # identifies one eye of one person, which is calibrated separately
    groups: Indices  # the bootstrap's clusters: people, or days
    head_turns: Array | None = None


def load_columbia(path: Path, with_head_pose: bool = False) -> PatchDataset:
    """Load Columbia Gaze from `eyes.npz`, optionally with its head pose labels."""
    crops, directions, head_turns, mirror_signs, conditions = read_columbia_patches(
        path, _CROP_SIZE_PX
    )
    subjects = conditions[:, 0].astype(int)
    return PatchDataset(
        crops,
        directions,
        eye_ids=subjects * mirror_signs,
        groups=subjects,
        head_turns=head_turns + HEAD_TURN_BIAS if with_head_pose else None,
    )


def load_mpiigaze(path: Path) -> PatchDataset:
    """Load one person of MPIIGaze from `p00.npz`, with unscaled gaze labels."""
    with np.load(path) as arrays:
        crops = [
            reframe_patch(image, NORMALISED_MM_PER_PX, -1, size_px=_CROP_SIZE_PX)
            for image in arrays["images"]
        ]
        yaw_rad = np.radians(arrays["gaze_unscaled_yaw_deg"])
        pitch_rad = np.radians(arrays["gaze_unscaled_pitch_deg"])
        return PatchDataset(
            np.array(crops),
            convert_angles_to_direction(yaw_rad, pitch_rad),
            eye_ids=(arrays["side"] == "left").astype(int),
            groups=np.array([int(name[3:5]) for name in arrays["source"]]),  # "dayNN/..."
        )
