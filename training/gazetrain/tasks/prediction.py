"""Trains the prediction network, with a person embedding for each eye of each subject."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from gazecore.errors import ConfigError
from gazecore.estimation import EMBEDDING_SIZE, load_weights
from gazetrain.data.batches import Batch, BatchBuilder
from gazetrain.data.schema import compute_fingerprint, count_frames
from gazetrain.data.splits import Split
from gazetrain.engine.device import DeviceContext
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.engine.trainer import TrainingState, TrainingTask, fit_task
from gazetrain.models.losses import compute_miss_distance_mm
from gazetrain.models.networks import PredictionNetwork
from gazetrain.models.objective import Objective
from gazetrain.recipe import NetworkConfig, Recipe, format_cache_key
from gazetrain.tasks.inference import Predictor, predict_subjects

_CPU = torch.device("cpu")
_OCCLUSION_PROBABILITY = 0.025
_UNCALIBRATED_PROBABILITY = 0.15  # that an eye gets the zero embedding of an unknown subject
# Noise and a prior together fix the embedding's scale, and prevent it from memorising frames.
_EMBEDDING_NOISE_STD = 0.1
_EMBEDDING_PRIOR_WEIGHT = 0.01


def train_prediction_network(
    split: Split,
    recipe: Recipe,
    run_directory: RunDirectory,
    name: str = "prediction",
    initial_weights: Mapping[str, Tensor] | None = None,
) -> tuple[Predictor, TrainingState]:
    """Train on `split.prediction`, from `initial_weights`, shipped weights or random weights."""
    if recipe.network.pretrained and not initial_weights:
        initial_weights = load_shipped_predictor(recipe.network, _CPU).network.state_dict()
    torch.manual_seed(recipe.seed)
    task = _PredictionTask(split, recipe, run_directory.device_context)
    if initial_weights:
        task.network.load_state_dict(initial_weights)
        task.has_frozen_statistics = True
        task.cache_key += str(sum(tensor.sum().item() for tensor in initial_weights.values()))
    state = fit_task(task, recipe.prediction, recipe.seed, name, run_directory)
    return task.create_predictor(), state


def load_shipped_predictor(config: NetworkConfig, device: torch.device) -> Predictor:
    """Return the shipped network. Raises `ConfigError` if `config` is another architecture."""
    network = PredictionNetwork(config)
    weights = {name: torch.tensor(array) for name, array in load_weights(None).items()}
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise ConfigError(
            "network.pretrained needs the shipped model's backbone, width, hidden and linear_path"
        ) from error
    embeddings = torch.empty(0, EMBEDDING_SIZE, device=device)
    return Predictor(network.to(device).eval(), embeddings, subjects=(), cache_key="shipped")


class _TrainingInputs(NamedTuple):
    batch: Batch
    embedding_noise: Tensor
    is_calibrated: Tensor


class _PredictionTask(TrainingTask):
    """The prediction network with its objective, embedding table and data."""

    uses_workers = True

    def __init__(self, split: Split, recipe: Recipe, context: DeviceContext) -> None:
        super().__init__()
        self._split = split
        self._recipe = recipe
        self._context = context
        self.has_frozen_statistics = recipe.network.frozen_trunk
        self.network = PredictionNetwork(recipe.network)
        self.objective = Objective(recipe.loss, self.network.trunk.feature_size)
        self.to(context.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # MPS has no sparse optimiser.
        table_device = "cpu" if context.device.type == "mps" else context.device
        self.table = nn.Embedding(2 * len(split.prediction), EMBEDDING_SIZE, device=table_device)
        nn.init.normal_(self.table.weight, std=0.05)
        self.network.trunk.requires_grad_(not recipe.network.frozen_trunk)
        self._builder = BatchBuilder(
            split.prediction, _OCCLUSION_PROBABILITY, recipe.data.lone_patch_share
        )
        self.frame_count = count_frames(split.prediction)
        self.cache_key = (
            f"{compute_fingerprint(split.prediction)} "
            f"{compute_fingerprint(split.prediction_validation)} "
            f"({format_cache_key(recipe.network)}, {format_cache_key(recipe.loss)}, "
            f"{format_cache_key(recipe.data)})"
        )

    def train(self, mode: bool = True) -> Self:
        # Fine-tuning has few subjects, whose batch statistics must not replace the population's.
        return super().train(mode and not self.has_frozen_statistics)

    def create_predictor(self) -> Predictor:
        embeddings = self.table.weight.detach().to(self._context.device)
        subjects = [*self._split.prediction, *self._split.prediction_validation]
        return Predictor(self.network, embeddings, subjects, self.cache_key)

    def sample_batch(self, rng: np.random.Generator, frame_count: int) -> _TrainingInputs:
        batch = self._builder.sample_batch(rng, frame_count)
        noise = rng.normal(0, _EMBEDDING_NOISE_STD, (frame_count, 2, EMBEDDING_SIZE))
        is_calibrated = rng.random((frame_count, 2, 1)) > _UNCALIBRATED_PROBABILITY
        return _TrainingInputs(batch, torch.tensor(noise).float(), torch.tensor(is_calibrated))

    def forward(self, inputs: _TrainingInputs) -> tuple[Tensor, dict[str, Tensor]]:
        device = self._context.device
        batch = inputs.batch.to(device)
        calibration_mask = inputs.is_calibrated.to(device).float()
        embedding = self.table(batch.eye_index.to(self.table.weight.device)).to(device)
        with self._context.autocast():
            crops = batch.crops.flatten(0, 1).float()
            flat_features, backbone_losses = self.network.trunk.forward_with_losses(crops)
        features = torch.unflatten(flat_features, 0, (-1, 2))
        noisy_embedding = (embedding + inputs.embedding_noise.to(device)) * calibration_mask
        ray = self.network.predict_ray(features, batch.head_input, noisy_embedding)
        loss, metrics = self.objective(batch, features, calibration_mask, ray, backbone_losses)
        return loss + _EMBEDDING_PRIOR_WEIGHT * embedding.square().sum(dim=-1).mean(), metrics

    def compute_validation_loss(self) -> float:
        """Return the mean miss distance if that is a loss term, and else the mean angle."""
        predictions = predict_subjects(
            self.create_predictor(), self._split.prediction_validation, self._recipe
        )
        if "miss" not in self._recipe.loss.terms:
            return predictions.compute_error_deg().mean().item()
        labels = predictions.labels
        distance_mm = compute_miss_distance_mm(
            predictions.calibrated_ray, labels.ray, labels.camera_mm, labels.target_mm
        )
        return distance_mm.mean().item()
