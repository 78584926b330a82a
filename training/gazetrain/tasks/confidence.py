"""Trains a confidence network on a prediction network's errors (thesis section 3.6)."""

import copy
import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from gazecore.evaluation import compute_thesis_scores
from gazecore.geometry import DEFAULT_THRESHOLD
from gazetrain.engine.device import DeviceContext
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.engine.trainer import TrainingState, TrainingTask, fit_task
from gazetrain.models import losses
from gazetrain.models.networks import ConfidenceNetwork, create_backbone
from gazetrain.recipe import ConfidenceConfig, Recipe, format_cache_key
from gazetrain.tasks.inference import Predictions, Predictor

_INFERENCE_BATCH_SIZE = 256
_DIRECTION_INPUT_GAIN = 4  # scales the 2D direction to about unit size


class ConfidenceTask(TrainingTask):
    """A confidence network with its configuration and data."""

    def __init__(
        self, training: Predictions, validation: Predictions, recipe: Recipe, context: DeviceContext
    ) -> None:
        super().__init__()
        self.config = recipe.confidence
        self._context = context
        self._training_set = training
        self._validation_set = validation
        feature_size = training.features.shape[-1]
        extra_input_size = sum(tensor.shape[-1] for tensor in self._get_extra_inputs(training))
        self.network = ConfidenceNetwork(recipe.network, feature_size, extra_input_size)
        error = training.compute_error(self.config.error_model)
        self.frame_count = len(error)
        self._max_training_error = error.max()

    def sample_batch(self, rng: np.random.Generator, frame_count: int) -> Predictions:
        indices = rng.integers(self.frame_count, size=frame_count)
        return self._training_set.select_frames(torch.tensor(indices))

    def forward(self, predictions: Predictions) -> tuple[Tensor, dict[str, Tensor]]:
        with self._context.autocast():
            sigma, closed_logit = self._run_network(predictions)
        max_error = self._max_training_error
        if self.config.error_model == "screen":
            max_error = predictions.labels.screen[..., 3] / 2  # half the screen diagonal
        loss = self._compute_loss(predictions, sigma, closed_logit)
        hinge_loss = losses.compute_sigma_hinge_loss(sigma, max_error).mean()
        return loss + hinge_loss, {"median σ̂": sigma.median()}

    def clip_gradients(self, parameters: list[nn.Parameter]) -> None:
        nn.utils.clip_grad_value_(parameters, 1.0)

    def compute_validation_loss(self) -> float:
        """Return the loss, or the negated mean thesis score if an NLL network monitors that."""
        predictions = self._validation_set
        sigma, closed_logit = self._run_inference(predictions)
        if self.config.monitor == "loss" or self.config.loss != "nll":
            return self._compute_loss(predictions, sigma, closed_logit).item()
        error = predictions.compute_error(self.config.error_model)
        return -float(compute_thesis_scores(error.cpu().numpy(), sigma.cpu().numpy()).mean())

    def estimate_sigma(self, predictions: Predictions) -> Tensor:
        """Return σ̂ with shape (frame, eye)."""
        return self._run_inference(predictions)[0]

    @torch.no_grad()
    def _run_inference(self, predictions: Predictions) -> tuple[Tensor, Tensor]:
        outputs = []
        for start in range(0, len(predictions.features), _INFERENCE_BATCH_SIZE):
            batch = predictions.select_frames(slice(start, start + _INFERENCE_BATCH_SIZE))
            outputs.append(self._run_network(batch))
        sigma, closed_logit = map(torch.cat, zip(*outputs, strict=True))
        return sigma, closed_logit

    def _run_network(self, predictions: Predictions) -> tuple[Tensor, Tensor]:
        labels = predictions.labels
        extra_inputs = self._get_extra_inputs(predictions)
        return self.network(
            labels.crops.float(), predictions.features, labels.head_input, *extra_inputs
        )

    def _get_extra_inputs(self, predictions: Predictions) -> list[Tensor]:
        match self.config.extra_input:
            case "none":
                return []
            case "person":
                return [predictions.embedding]
            case "ray":
                return [_DIRECTION_INPUT_GAIN * predictions.direction]

    def _compute_loss(
        self, predictions: Predictions, sigma: Tensor, closed_logit: Tensor
    ) -> Tensor:
        error = predictions.compute_error(self.config.error_model)
        match self.config.loss:
            case "nll":
                loss = losses.compute_gaussian_nll(error, sigma).mean()
            case "l1":
                loss = losses.compute_sigma_l1_loss(error, sigma).mean()
            case "classifier":  # σ̂ over the threshold is the odds that the frame is unreliable
                is_unreliable = error / math.sqrt(2) > DEFAULT_THRESHOLD
                logit = (sigma / DEFAULT_THRESHOLD).log()
                loss = binary_cross_entropy_with_logits(logit, is_unreliable.float())
        closed_loss = binary_cross_entropy_with_logits(closed_logit, predictions.labels.closed)
        return loss + self.config.closed_weight * closed_loss


def has_own_backbone(config: ConfidenceConfig) -> bool:
    """Return whether the network reads crops, and not the prediction network's features."""
    return config.architecture != "connected"


def train_confidence_network(
    predictor: Predictor,
    training: Predictions,
    validation: Predictions,
    recipe: Recipe,
    run_directory: RunDirectory,
    name: str = "confidence",
) -> tuple[ConfidenceTask, TrainingState]:
    """Train the design `recipe.confidence` on the predictions of `predictor`."""
    config = recipe.confidence
    context = run_directory.device_context
    pretrained_head = None
    if config.architecture == "pretrained transfer":
        connected_recipe = replace(recipe, confidence=replace(config, architecture="connected"))
        connected_task, _ = train_confidence_network(
            predictor, training, validation, connected_recipe, run_directory, f"{name} head"
        )
        pretrained_head = connected_task.network.head
    torch.manual_seed(recipe.seed)
    task = ConfidenceTask(training, validation, recipe, context)
    if pretrained_head is not None:
        task.network.head = pretrained_head
        task.is_pretrained = True
    if config.architecture == "separated":
        task.network.trunk = create_backbone(recipe.network)
    elif has_own_backbone(config):
        task.network.trunk = copy.deepcopy(predictor.network.trunk)
    task.requires_grad_()
    task.to(context.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    task.cache_key = (
        f"{predictor.cache_key} {format_cache_key(recipe.prediction)} "
        f"{_compute_label_checksum(training)} {_compute_label_checksum(validation)}"
    )
    return task, fit_task(task, config, recipe.seed, name, run_directory)


def _compute_label_checksum(predictions: Predictions) -> str:
    return f"{predictions.labels.direction.cpu().double().sum().item():.3f}"
