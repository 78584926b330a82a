"""Reads MPIIGaze, original or normalised, and MPIIFaceGaze. All have the same fifteen subjects."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from gazecore.arrays import Array, Image
from gazecore.errors import DatasetError
from gazecore.estimation import GREY_FROM_BGR, INTEROCULAR_MM, MIRROR, EyeCameras
from gazecore.geometry import norm
from gazecore.sources import read_image
from gazecore.storage import DECODE_ERRORS
from gazetrain.data.datasets.patches import MIRROR_SIGNS, reframe_patch
from gazetrain.data.schema import (
    STORED_SIZE_PX,
    DatasetType,
    Samples,
    Subject,
    create_samples,
    label_gaze,
)

NORMALISED_MM_PER_PX = 600 / 960  # the normalised camera's distance over its focal length
_SUBJECT_PATTERN = "p[0-9][0-9]"
_SUBSET_DIRECTORY = "Evaluation Subset/sample list for eye image"
_SUPERSAMPLING = 2  # prevents aliasing in the crops

_FrameFilter = Callable[[str, str], bool]  # takes a day's name and an image's name


class _NormalisedEye(NamedTuple):
    """One eye's arrays in a day file, with a row for each frame."""

    gaze: Array
    head_rotation_vectors: Array
    patches: Image


def read_normalised_mpiigaze(directory: Path, evaluation_subset: bool) -> Iterator[Subject]:
    """Yield a chunk for each day in Data/Normalized, with the data set's own labels."""
    for subject_directory in sorted(directory.glob(_SUBJECT_PATTERN)):
        is_selected = _load_frame_filter(subject_directory, evaluation_subset)
        for path in sorted(subject_directory.glob("day*.mat")):
            samples = _convert_normalised_day(_load_normalised_day(path, is_selected))
            yield Subject(f"mpii {subject_directory.name}", DatasetType.MPIIGAZE, samples)


def read_original_mpiigaze(directory: Path, evaluation_subset: bool) -> Iterator[Subject]:
    """Yield a chunk for each frame in Data/Original."""
    for subject_directory in sorted(directory.glob(_SUBJECT_PATTERN)):
        camera = _CalibratedCamera(subject_directory)
        is_selected = _load_frame_filter(subject_directory, evaluation_subset)
        for path in sorted(subject_directory.glob("day*/annotation.txt")):
            with _translate_decode_errors(path):
                annotations = np.loadtxt(path, ndmin=2, usecols=range(41))
            for number, annotation in enumerate(annotations, start=1):
                image_name = f"{number:04d}.jpg"
                if not is_selected(path.parent.name, image_name):
                    continue
                samples = camera.extract_sample(
                    path.with_name(image_name),
                    eyes_mm=annotation[35:41].reshape(2, 3),
                    target_mm=annotation[26:29],
                    head_rotation_vector=annotation[29:32],
                )
                yield Subject(f"mpii {subject_directory.name}", DatasetType.MPIIGAZE, samples)


def read_mpiifacegaze(directory: Path) -> Iterator[Subject]:
    """Yield a chunk for each frame. Eye positions are derived from the annotated eye corners."""
    for subject_directory in sorted(directory.glob(_SUBJECT_PATTERN)):
        camera = _CalibratedCamera(subject_directory)
        path = subject_directory / f"{subject_directory.name}.txt"
        with _translate_decode_errors(path):
            image_names = np.loadtxt(path, str, ndmin=1, usecols=0)
            annotations = np.loadtxt(path, ndmin=2, usecols=range(1, 27))
        for image_name, annotation in zip(image_names, annotations, strict=True):
            corners_px = annotation[2:10].reshape(4, 2)
            rotation_vector = annotation[14:17]
            face_depth_mm = annotation[22]
            eyes_px = corners_px[corners_px[:, 0].argsort()].reshape(2, 2, 2).mean(axis=1)
            depth_difference_mm = cv2.Rodrigues(rotation_vector)[0][2, 0] * INTEROCULAR_MM
            depths_mm = face_depth_mm + depth_difference_mm * np.array([[-0.5], [0.5]])
            samples = camera.extract_sample(
                subject_directory / image_name,
                eyes_mm=camera.unproject_points(eyes_px) * depths_mm,
                target_mm=annotation[23:26],
                head_rotation_vector=rotation_vector,
            )
            yield Subject(f"mpii {subject_directory.name}", DatasetType.MPIIFACEGAZE, samples)


def _load_normalised_day(path: Path, is_selected: _FrameFilter) -> list[_NormalisedEye]:
    with _translate_decode_errors(path):
        day = loadmat(path, squeeze_me=True, struct_as_record=False)
        image_names = np.atleast_1d(day["filenames"])
        rows = [row for row, name in enumerate(image_names) if is_selected(path.stem, name)]
        # `reshape` restores the first axis, which `squeeze_me` removes from a day with one image.
        return [
            _NormalisedEye(
                eye.gaze.reshape(-1, 3)[rows].astype(float),
                eye.pose.reshape(-1, 3)[rows].astype(float),
                eye.image.reshape(-1, 36, 60)[rows],
            )
            for eye in (day["data"].right, day["data"].left)
        ]


def _convert_normalised_day(eyes: list[_NormalisedEye]) -> Samples:
    samples = create_samples(len(eyes[0].gaze))
    for eye_index, (gaze, rotation_vectors, patches) in enumerate(eyes):
        samples["direction"][:, eye_index] = gaze[:, :2] / -gaze[:, 2:] * MIRROR[eye_index]
        for row, patch in enumerate(patches):
            backward_axis = cv2.Rodrigues(rotation_vectors[row])[0][:, 2]
            samples["head_turn"][row, eye_index] = -backward_axis[:2] * MIRROR[eye_index]
            samples["crops"][row, eye_index] = reframe_patch(
                patch, NORMALISED_MM_PER_PX, MIRROR_SIGNS[eye_index]
            )
    return samples


class _CalibratedCamera:
    """One subject's camera matrix and distortion coefficients."""

    def __init__(self, subject_directory: Path) -> None:
        path = subject_directory / "Calibration" / "Camera.mat"
        with _translate_decode_errors(path):
            calibration = loadmat(path)
            self._camera_matrix = calibration["cameraMatrix"]
            self._distortion = calibration["distCoeffs"]

    def unproject_points(self, points_px: Array) -> Array:
        """Return the ray through each of `points_px`, with a z of 1."""
        points = cv2.undistortPoints(points_px[:, None], self._camera_matrix, self._distortion)
        return np.column_stack([points[:, 0], np.ones(len(points))])

    def extract_sample(
        self, image_path: Path, eyes_mm: Array, target_mm: Array, head_rotation_vector: Array
    ) -> Samples:
        """Return an array of one labelled sample, cropped from the image at `image_path`."""
        # Live tracking assumes the same interocular distance for everyone.
        assumed_eyes_mm = eyes_mm * INTEROCULAR_MM / norm(eyes_mm[1] - eyes_mm[0])
        cameras = EyeCameras.from_eye_positions(assumed_eyes_mm)
        sample = create_samples()
        image = read_image(image_path)
        size_px = (_SUPERSAMPLING * STORED_SIZE_PX[0], _SUPERSAMPLING * STORED_SIZE_PX[1])
        for eye_index, matrix in enumerate(cameras.build_crop_matrices(*size_px, _SUPERSAMPLING)):
            maps = cv2.initUndistortRectifyMap(
                self._camera_matrix, self._distortion, matrix, np.eye(3), size_px, cv2.CV_32FC1
            )
            grey = cv2.transform(cv2.remap(image, *maps, cv2.INTER_LINEAR), GREY_FROM_BGR)
            sample["crops"][eye_index] = cv2.resize(
                grey, STORED_SIZE_PX, interpolation=cv2.INTER_AREA
            )
        backward_axis = np.asarray(cv2.Rodrigues(head_rotation_vector)[0][:, 2], float)
        sample["head_turn"] = cameras.compute_head_turn(backward_axis)
        label_gaze(sample, cameras, eyes_mm, target_mm)
        return sample[None]


def _load_frame_filter(subject_directory: Path, evaluation_subset: bool) -> _FrameFilter:
    """Select each listed frame once with both eyes, though the list repeats and names one eye."""
    if not evaluation_subset:
        return lambda day_name, image_name: True
    root = subject_directory.resolve().parents[2]
    path = root / _SUBSET_DIRECTORY / f"{subject_directory.name}.txt"
    with _translate_decode_errors(path):
        entries = set(path.read_text("utf-8-sig").split())
    return lambda day_name, image_name: f"{day_name}/{image_name}" in entries


@contextmanager
def _translate_decode_errors(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise DatasetError(f"{path} is missing: unpack the whole data set")
    try:
        yield
    except (*DECODE_ERRORS, MatReadError) as error:
        raise DatasetError(f"{path} does not have the data set's format: {error}") from error
