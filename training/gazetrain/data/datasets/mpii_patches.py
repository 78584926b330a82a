"""Reads eye patches of MPIIFaceGaze from one .npz file."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gazecore.arrays import Array, Image, Indices
from gazecore.errors import DatasetError
from gazecore.estimation import GREY_FROM_BGR, MIRROR
from gazecore.storage import DECODE_ERRORS
from gazetrain.data.datasets.patches import (
    MIRROR_SIGNS,
    convert_angles_to_direction,
    reframe_patch,
)
from gazetrain.data.schema import DatasetType, Subject, create_samples

SUBJECT_KEY = "person"  # files of Columbia Gaze patches have no such array
_FRAME_SHAPE = (2, 64, 96, 3)  # the right and the left eye, not mirrored, in BGR
_MM_PER_PX = 0.52


def read_mpii_patches(path: Path) -> Iterator[Subject]:
    """Yield each subject, under the name that the other MPII readers use.

    The label is the gaze from the centre of the face, so both eyes have the same direction.
    """
    images, subject_ids, pitch_deg, yaw_deg = _read_archive(path)
    # The file's yaw is positive towards the left of the image.
    direction = convert_angles_to_direction(-np.radians(yaw_deg), np.radians(pitch_deg))
    for subject_id in np.unique(subject_ids):
        rows = np.flatnonzero(subject_ids == subject_id)
        samples = create_samples(len(rows))
        samples["direction"] = direction[rows, None] * MIRROR
        samples["crops"] = [_convert_eye_pair(images[row]) for row in rows]
        yield Subject(f"mpii p{subject_id:02d}", DatasetType.MPIIFACEGAZE, samples)


def _convert_eye_pair(patches: Image) -> list[Image]:
    return [
        reframe_patch(np.asarray(cv2.transform(patch, GREY_FROM_BGR)), _MM_PER_PX, mirror_sign)
        for patch, mirror_sign in zip(patches, MIRROR_SIGNS, strict=True)
    ]


def _read_archive(path: Path) -> tuple[Image, Indices, Array, Array]:
    message = (
        f"{path} is not a file of MPIIFaceGaze patches: expected uint8 images of shape "
        f"{_FRAME_SHAPE}, an integer {SUBJECT_KEY}, and finite gaze_pitch_deg and gaze_yaw_deg, "
        "as arrays of equal length"
    )
    try:
        with np.load(path) as archive:
            subject_ids = archive[SUBJECT_KEY]
            pitch_deg = np.asarray_chkfinite(archive["gaze_pitch_deg"], float)
            yaw_deg = np.asarray_chkfinite(archive["gaze_yaw_deg"], float)
            images = archive["images"]
    except DECODE_ERRORS as error:
        raise DatasetError(message) from error
    if (
        images.shape[1:] != _FRAME_SHAPE
        or images.dtype != np.uint8
        or not np.issubdtype(subject_ids.dtype, np.integer)
        or {subject_ids.shape, pitch_deg.shape, yaw_deg.shape} != {images.shape[:1]}
    ):
        raise DatasetError(message)
    return images, subject_ids, pitch_deg, yaw_deg
