"""Builds training batches, with the cropping and head pose errors of live tracking."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gazecore.arrays import Array, Image, Indices
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, MIRROR, MM_PER_CROP_PX
from gazetrain.data.augmentation import (
    augment_photometric,
    simulate_dataset_patches,
    simulate_webcam,
)
from gazetrain.data.schema import HEAD_TURN_BIAS, STORED_SIZE_PX, DatasetType, Samples, Subject

# The face tracker's errors, measured on whole rendered faces and rounded up.
_SHIFT_STD_MM = (1.4, 1.2)
_ROLL_STD_RAD = 0.022
_LOG_ZOOM_STD = 0.045
_SUBJECT_HEAD_TURN_STD = (0.015, 0.05)
_FRAME_HEAD_TURN_STD = (0.03, 0.045)
_PATCH_JITTER_SCALE = 1.7  # published patches are aligned less precisely

_MIN_OPENING_MM = 1.0  # an eye with a smaller lid opening is labelled closed
_CROP_SIZE_PX = (CROP_WIDTH_PX, CROP_HEIGHT_PX)


class Batch(NamedTuple):
    """Network inputs and labels. Each field has the leading axes (frame, eye)."""

    crops: Tensor  # uint8
    head_input: Tensor  # the measured head turn and a 1, or three zeros if it is unknown
    eye_index: Tensor  # row of the embedding table
    direction: Tensor
    keypoints_mm: Tensor
    closed: Tensor
    camera_mm: Tensor  # this and the next two fields are as in `SAMPLE_DTYPE`
    target_mm: Tensor
    screen: Tensor

    @property
    def ray(self) -> Tensor:
        """The true 2D origin in millimetres and the true 2D direction, concatenated."""
        return torch.cat([self.keypoints_mm[..., 0, :], self.direction], dim=-1)

    def to(self, device: torch.device) -> Batch:
        """Return the batch on `device`."""
        return Batch(*(tensor.to(device) for tensor in self))


class BatchBuilder:
    """Augments stored samples: renders always, and real frames only with `augments_real_frames`.

    `patch_probability` is the probability that an augmented frame imitates published eye patches,
    which have no head pose.
    """

    def __init__(
        self,
        subjects: Sequence[Subject],
        occlusion_probability: float,
        patch_probability: float,
        augments_real_frames: bool = True,
    ) -> None:
        self._subject_samples = [subject.samples for subject in subjects]
        self._occlusion_probability = occlusion_probability
        self._patch_probability = patch_probability
        self._augments_real_frames = augments_real_frames
        self._is_rendered = np.array(
            [subject.dataset_type is DatasetType.RENDER for subject in subjects]
        )
        offsets = np.random.default_rng(0).normal(size=(len(subjects), 1, 2))
        self._head_turn_bias = HEAD_TURN_BIAS + offsets * _SUBJECT_HEAD_TURN_STD * MIRROR

    def sample_batch(self, rng: np.random.Generator, frame_count: int) -> Batch:
        """Return `frame_count` random frames, with every subject equally probable."""
        subject_indices = rng.integers(len(self._subject_samples), size=frame_count)
        sample_counts = [len(self._subject_samples[index]) for index in subject_indices]
        return self.build_batch(rng, subject_indices, rng.integers(sample_counts))

    def build_batch(
        self, rng: np.random.Generator, subject_indices: Indices, frame_indices: Indices
    ) -> Batch:
        """Return a frame for each pair of a subject index and a frame index."""
        samples = np.concatenate(
            [
                self._subject_samples[subject_index][frame_index : frame_index + 1]
                for subject_index, frame_index in zip(subject_indices, frame_indices, strict=True)
            ]
        )
        is_rendered = self._is_rendered[subject_indices]
        is_augmented = is_rendered | self._augments_real_frames
        is_patch = (rng.random(len(samples)) < self._patch_probability) & is_augmented
        rotation, linear, shift_mm = _sample_crop_jitter(rng, is_augmented, is_patch)

        crops = np.empty((len(samples), 2, CROP_HEIGHT_PX, CROP_WIDTH_PX), np.uint8)
        for row, matrices in enumerate(_build_warp_matrices(linear, shift_mm)):
            eye_pair = _warp_eye_pair(samples["crops"][row], matrices)
            if is_rendered[row]:
                has_glasses = samples["glasses"][row]
                eye_pair = simulate_webcam(eye_pair, rng, has_glasses, self._occlusion_probability)
            elif self._augments_real_frames:
                eye_pair = augment_photometric(eye_pair, rng)
            if is_patch[row]:
                simulate_dataset_patches(eye_pair, rng)
            crops[row] = eye_pair.reshape(CROP_HEIGHT_PX, 2, CROP_WIDTH_PX).swapaxes(0, 1)

        head_turn = samples["head_turn"] + self._head_turn_bias[subject_indices]
        head_turn_noise = rng.normal(0, _FRAME_HEAD_TURN_STD, (len(samples), 1, 2)) * MIRROR
        head_turn[is_augmented] += head_turn_noise[is_augmented]
        keypoints_mm = samples["keypoints_mm"] @ linear.swapaxes(2, 3) + shift_mm[:, :, None]
        return Batch(
            crops=torch.from_numpy(crops),
            head_input=_to_float_tensor(_build_head_input(head_turn, is_patch)),
            eye_index=torch.from_numpy(2 * subject_indices[:, None] + np.arange(2)),
            direction=_to_float_tensor((rotation @ samples["direction"][..., None])[..., 0]),
            keypoints_mm=_to_float_tensor(keypoints_mm),
            closed=_to_float_tensor(samples["opening_mm"] < _MIN_OPENING_MM),
            camera_mm=_to_float_tensor(samples["camera_mm"]),
            target_mm=_to_float_tensor(samples["target_mm"]),
            screen=_to_float_tensor(_rotate_screen_labels(samples, rotation)),
        )


def _sample_crop_jitter(
    rng: np.random.Generator, is_augmented: NDArray[np.bool], is_patch: NDArray[np.bool]
) -> tuple[Array, Array, Array]:
    """Return each eye's rotation matrix, that matrix with a zoom, and a shift in millimetres."""
    frame_count = len(is_augmented)
    scale = np.select([is_patch, is_augmented], [_PATCH_JITTER_SCALE, 1.0])[:, None]
    roll_rad = rng.normal(0, _ROLL_STD_RAD, (frame_count, 1)) * scale * MIRROR[:, 0]
    cosine = np.cos(roll_rad)
    sine = np.sin(roll_rad)
    rotation = np.stack([cosine, -sine, sine, cosine], axis=-1).reshape(frame_count, 2, 2, 2)
    zoom = np.exp(rng.normal(0, _LOG_ZOOM_STD, (frame_count, 1)) * scale)
    shift_mm = rng.normal(0, _SHIFT_STD_MM, (frame_count, 2, 2))
    shift_mm[~is_augmented] = 0
    return rotation, rotation * zoom[..., None, None], shift_mm


def _build_warp_matrices(linear: Array, shift_mm: Array) -> Array:
    stored_centre_px = (np.array(STORED_SIZE_PX) - 1) / 2
    crop_centre_px = (np.array(_CROP_SIZE_PX) - 1) / 2
    offset_px = crop_centre_px + shift_mm / MM_PER_CROP_PX - linear @ stored_centre_px
    return np.concatenate([linear, offset_px[..., None]], axis=-1)


def _warp_eye_pair(stored_crops: Image, matrices: Array) -> Image:
    crops = [
        cv2.warpAffine(crop, matrix, _CROP_SIZE_PX, borderMode=cv2.BORDER_REPLICATE)
        for crop, matrix in zip(stored_crops, matrices, strict=True)
    ]
    return np.asarray(cv2.hconcat(crops), np.uint8)


def _build_head_input(head_turn: Array, is_patch: NDArray[np.bool]) -> Array:
    head_input = np.concatenate([head_turn, np.ones((len(head_turn), 2, 1))], axis=-1)
    is_known = ~is_patch[:, None, None] & np.isfinite(head_turn).all(axis=-1, keepdims=True)
    return np.where(is_known, head_input, 0)


def _rotate_screen_labels(samples: Samples, rotation: Array) -> Array:
    screen = samples["screen"].copy()
    screen[..., :2] = (rotation @ screen[..., :2, None])[..., 0]
    return screen


def _to_float_tensor(values: Array) -> Tensor:
    return torch.from_numpy(values.astype(np.float32))
