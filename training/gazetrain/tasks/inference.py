"""Runs a trained prediction network on held-out subjects, and calibrates it to each of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gazecore.errors import DatasetError
from gazecore.estimation import EMBEDDING_SIZE
from gazetrain.data.batches import Batch, BatchBuilder
from gazetrain.data.schema import Subject
from gazetrain.models import losses
from gazetrain.models.networks import PredictionNetwork, extract_features
from gazetrain.recipe import ErrorModel, Recipe

_OCCLUSION_PROBABILITY = 0.08
_EMBEDDING_STEP_COUNT = 60
_EMBEDDING_LEARNING_RATE = 0.25
_MAX_CALIBRATION_FRAME_COUNT = 256
_CAUCHY_SCALE = 0.06  # of the plane error, in the embedding's robust loss
_INFERENCE_BATCH_SIZE = 128
_FRAMES_PER_FIT = 6000  # subjects are calibrated together, in groups of about this size


@dataclass(frozen=True)
class Predictor:
    """A trained prediction network, and what it was trained on."""

    network: PredictionNetwork
    embeddings: Tensor  # a row for each eye of each training subject
    subjects: Sequence[Subject]  # of training and validation
    cache_key: str


class Predictions(NamedTuple):
    """A network's outputs with their labels. Each tensor has the leading axes (frame, eye)."""

    labels: Batch  # its crops may be empty
    features: Tensor
    embedding: Tensor
    calibrated_ray: Tensor  # the 2D origin and the 2D direction
    uncalibrated_ray: Tensor

    @property
    def direction(self) -> Tensor:
        """The calibrated 2D direction."""
        return self.calibrated_ray[..., 2:]

    def compute_error_deg(self) -> Tensor:
        """Return the angular error after calibration."""
        return losses.compute_angle_deg(self.direction, self.labels.direction)

    def compute_error(self, error_model: ErrorModel = "plane") -> Tensor:
        """Return the error after calibration, in the units of σ̂ under `error_model`."""
        labels = self.labels
        if error_model == "plane":
            return losses.compute_plane_error(self.direction, labels.direction)
        if labels.screen.isnan().any():
            raise DatasetError(
                "the screen error model needs data with a screen: renders or recordings"
            )
        return losses.compute_screen_error(
            self.direction, labels.direction, labels.screen[..., :2], labels.screen[..., 2]
        )

    def select_frames(self, index: Tensor | slice) -> Predictions:
        """Return the frames at `index`."""
        labels = Batch(*(tensor[index] for tensor in self.labels))
        return Predictions(labels, *(tensor[index] for tensor in self[1:]))


def concatenate_predictions(parts: Sequence[Predictions]) -> Predictions:
    """Return the frames of all `parts`."""
    batches, *outputs = zip(*parts, strict=True)
    labels = Batch(*map(torch.cat, zip(*batches, strict=True)))
    return Predictions(labels, *map(torch.cat, outputs))


@torch.no_grad()
def predict_subjects(
    predictor: Predictor,
    subjects: Sequence[Subject],
    recipe: Recipe,
    pass_count: int = 1,
    keep_crops: bool = False,
) -> Predictions:
    """Return predictions for `pass_count` augmentations of each frame of `subjects`.

    Augmentation depends only on `recipe`, so every predictor gets the same frames. The
    `data.calibration_frames` frames that fit a subject's embedding are excluded from the result.
    """
    rng = np.random.default_rng(recipe.seed)
    device = predictor.embeddings.device
    builder = BatchBuilder(
        subjects, _OCCLUSION_PROBABILITY, recipe.data.lone_patch_share, augments_real_frames=False
    )
    held_out_count = recipe.data.calibration_frames if recipe.network.person_embedding else 0
    results = []
    pending: list[Predictions] = []
    pending_masks: list[Tensor] = []
    for subject_index, subject in enumerate(subjects):
        frame_count = len(subject.samples)
        if frame_count <= held_out_count:
            raise DatasetError(
                f"{subject.name} has {frame_count} frames, and needs more than "
                f"data.calibration_frames, which is {held_out_count}"
            )
        frame_indices = np.tile(np.arange(frame_count), pass_count)
        calibration_count = held_out_count or _MAX_CALIBRATION_FRAME_COUNT
        calibration_indices = rng.permutation(frame_count)[:calibration_count]
        mask = np.isin(frame_indices, calibration_indices)
        pending_masks.append(torch.tensor(mask, device=device))
        batch_count = math.ceil(len(frame_indices) / _INFERENCE_BATCH_SIZE)
        for indices in np.array_split(frame_indices, batch_count):
            batch = builder.build_batch(rng, np.full_like(indices, subject_index), indices)
            pending.append(_predict_uncalibrated(predictor.network, batch.to(device), keep_crops))
        if sum(map(len, pending_masks)) >= _FRAMES_PER_FIT or subject_index == len(subjects) - 1:
            predictions = concatenate_predictions(pending)
            is_calibration_frame = torch.cat(pending_masks)
            if recipe.network.person_embedding:
                predictions = _calibrate_predictions(predictor, predictions, is_calibration_frame)
            if held_out_count:
                predictions = predictions.select_frames(~is_calibration_frame)
            results.append(predictions)
            pending.clear()
            pending_masks.clear()
    return concatenate_predictions(results)


def _predict_uncalibrated(
    network: PredictionNetwork, batch: Batch, keep_crops: bool
) -> Predictions:
    features = extract_features(network.trunk, batch.crops.float())
    embedding = features.new_zeros(len(features), 2, EMBEDDING_SIZE)
    ray = network.predict_ray(features, batch.head_input, embedding)
    if not keep_crops:
        batch = batch._replace(crops=batch.crops[:, :, :0].clone())
    return Predictions(batch, features, embedding, ray, ray)


def _calibrate_predictions(
    predictor: Predictor, predictions: Predictions, is_calibration_frame: Tensor
) -> Predictions:
    embedding = _fit_embeddings(predictor, predictions, is_calibration_frame)
    chunks = (
        torch.split(tensor, _FRAMES_PER_FIT)
        for tensor in (predictions.features, predictions.labels.head_input, embedding)
    )
    rays = list(map(predictor.network.predict_ray, *chunks, strict=True))
    return predictions._replace(embedding=embedding, calibrated_ray=torch.cat(rays))


def _fit_embeddings(
    predictor: Predictor, predictions: Predictions, is_calibration_frame: Tensor
) -> Tensor:
    """Return each frame's embedding, fitted for each eye with a Cauchy loss and a normal prior."""
    prior_std = predictor.embeddings.std(dim=0)
    calibration = predictions.select_frames(is_calibration_frame)
    eye_indices, rows = torch.unique(predictions.labels.eye_index, return_inverse=True)
    z_scores = torch.zeros(
        len(eye_indices), EMBEDDING_SIZE, device=prior_std.device, requires_grad=True
    )
    optimiser = torch.optim.Adam([z_scores], betas=(0.7, 0.95))
    for step in range(_EMBEDDING_STEP_COUNT):
        with torch.enable_grad():
            embedding = z_scores[rows[is_calibration_frame]] * prior_std
            ray = predictor.network.predict_ray(
                calibration.features, calibration.labels.head_input, embedding
            )
            error = losses.compute_plane_error(ray[..., 2:], calibration.labels.direction)
            loss = (error / _CAUCHY_SCALE).square().log1p().sum() + z_scores.square().sum() / 2
            z_scores.grad = torch.autograd.grad(loss, z_scores)[0]
        rate_factor = 1 - step / _EMBEDDING_STEP_COUNT
        optimiser.param_groups[0]["lr"] = _EMBEDDING_LEARNING_RATE * rate_factor
        optimiser.step()
    return z_scores.detach()[rows] * prior_std
