"""The sample format to which every data set is converted."""

import hashlib
from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, MIRROR, EyeCameras
from gazecore.geometry import compute_image_direction, dot, norm, normalise_vectors

Samples = NDArray[Any]  # of `SAMPLE_DTYPE`

CROP_MARGIN_PX = 6  # on each side of a stored crop, so that augmentation can shift it
STORED_WIDTH_PX = CROP_WIDTH_PX + 2 * CROP_MARGIN_PX
STORED_HEIGHT_PX = CROP_HEIGHT_PX + 2 * CROP_MARGIN_PX
STORED_SIZE_PX = (STORED_WIDTH_PX, STORED_HEIGHT_PX)
KEYPOINT_NAMES = ("origin", "iris", "outer corner", "inner corner", "upper lid", "lower lid")
HEAD_TURN_BIAS = (0.0, -0.066)  # of the face tracker, measured on whole rendered faces
_DEFAULT_DISTANCE_MM = 600.0
_DEFAULT_OPENING_MM = 10.0

# The format of shard files. A first axis of 2 holds the right eye, then the mirrored left eye.
SAMPLE_DTYPE = np.dtype(
    [
        ("crops", "u1", (2, STORED_HEIGHT_PX, STORED_WIDTH_PX)),
        ("direction", "f4", (2, 2)),
        ("head_turn", "f4", (2, 2)),  # NaN if unknown
        ("keypoints_mm", "f4", (2, len(KEYPOINT_NAMES), 2)),  # NaN if unknown
        ("camera_mm", "f4", (2,)),  # distance from the eye to the camera
        ("target_mm", "f4", (2,)),  # distance from the eye to the target
        # The screen normal as a 2D direction, then the distance to the screen plane and the
        # screen diagonal, both divided by `camera_mm`. NaN without a screen.
        ("screen", "f4", (2, 4)),
        ("opening_mm", "f4", (2,)),
        ("glasses", "?"),
        ("skin_darkness", "f4"),
    ]
)


class DatasetType(Enum):
    """The origin of a subject's samples. Values are the names in reports."""

    RENDER = "renders"
    RECORDING = "recordings"
    MPIIGAZE = "MPIIGaze"
    MPIIFACEGAZE = "MPIIFaceGaze"
    RT_GENE = "RT-GENE"
    COLUMBIA = "Columbia Gaze"


class Subject(NamedTuple):
    """One person's samples. The same person has the same `name` in every directory."""

    name: str
    dataset_type: DatasetType
    samples: Samples


def create_samples(shape: int | tuple[()] = ()) -> Samples:
    """Return unlabelled samples of open eyes at the default distance."""
    samples = np.zeros(shape, SAMPLE_DTYPE)
    samples["head_turn"] = np.nan
    samples["screen"] = np.nan
    samples["keypoints_mm"][..., 1:, :] = np.nan
    samples["camera_mm"] = _DEFAULT_DISTANCE_MM
    samples["target_mm"] = _DEFAULT_DISTANCE_MM
    samples["opening_mm"] = _DEFAULT_OPENING_MM
    return samples


def label_gaze(sample: Samples, cameras: EyeCameras, origins_mm: Array, target_mm: Array) -> None:
    """Set the direction and distances of `sample` from points in camera space."""
    gaze_mm = target_mm - origins_mm
    sample["direction"] = _compute_crop_direction(cameras, origins_mm, normalise_vectors(gaze_mm))
    sample["camera_mm"] = norm(origins_mm)
    sample["target_mm"] = norm(gaze_mm)


def label_screen(sample: Samples, cameras: EyeCameras, corners_mm: Array) -> None:
    """Set `sample["screen"]` from the top left, top right and bottom left corners."""
    top_edge_mm, left_edge_mm = corners_mm[1:] - corners_mm[0]
    normal = normalise_vectors(np.cross(top_edge_mm, left_edge_mm))
    to_plane_mm = normal * dot(corners_mm[0] - cameras.eyes_mm, normal)
    sample["screen"][:, :2] = _compute_crop_direction(cameras, cameras.eyes_mm, to_plane_mm)
    sample["screen"][:, 2] = norm(to_plane_mm) / cameras.distance_mm
    sample["screen"][:, 3] = norm(top_edge_mm + left_edge_mm) / cameras.distance_mm


def count_frames(subjects: Sequence[Subject]) -> int:
    """Return the total number of samples."""
    return sum(len(subject.samples) for subject in subjects)


def compute_fingerprint(subjects: Sequence[Subject]) -> str:
    """Return a hash of each subject's name, frame count and last frame."""
    digest = hashlib.sha256()
    for name, _, samples in subjects:
        digest.update(f"{name} {len(samples)}".encode(errors="replace"))
        digest.update(samples["direction"][-1].tobytes() + samples["crops"][-1].tobytes())
    return digest.hexdigest()


def _compute_crop_direction(cameras: EyeCameras, origins_mm: Array, direction: Array) -> Array:
    return compute_image_direction(origins_mm, direction, cameras.rotation[:, 1]) * MIRROR
