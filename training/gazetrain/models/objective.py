"""The prediction network's loss, composed of the recipe's terms."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from gazecore.estimation import HEAD_INPUT_SIZE
from gazetrain.data.batches import Batch
from gazetrain.models import losses
from gazetrain.models.backbones.compact import extract_labelled_keypoints_mm
from gazetrain.models.networks import convert_to_sigma
from gazetrain.recipe import LossConfig

_KEYPOINT_WEIGHT_PER_MM = 0.6
_CLOSED_WEIGHT = 0.5
_TYPICAL_ERROR = 0.06
_TYPICAL_MISS_DISTANCE_MM = 35.0
_MIN_ERROR_SCALE = 0.01
_MAX_LOG_WEIGHT = 7.0


class Objective(nn.Module):
    """The total loss, with the two small networks that exist only during training."""

    def __init__(self, config: LossConfig, feature_size: int) -> None:
        super().__init__()
        self._config = config
        # Predicts the closed-eye logit, and an error scale that downweights unreadable eyes.
        self.difficulty = _build_mlp(feature_size + HEAD_INPUT_SIZE + 1, 2)
        # Predicts each term's weight for each sample.
        self.auxiliary = (
            _build_mlp(feature_size, len(config.terms)) if config.learned_weights else None
        )

    def forward(
        self,
        batch: Batch,
        features: Tensor,
        is_calibrated: Tensor,
        predicted_ray: Tensor,
        backbone_losses: dict[str, Tensor],
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the scalar loss, and metrics to log."""
        term_names = self._config.terms
        term_functions = self._bind_term_functions(
            batch, features, is_calibrated, predicted_ray, backbone_losses
        )
        terms = torch.stack([term_functions[name]() for name in term_names], dim=-1)
        error_deg = losses.compute_angle_deg(predicted_ray[..., 2:], batch.direction)
        metrics = {"median error (°)": error_deg.median()}
        metrics.update(zip(term_names, terms.mean(dim=(0, 1)), strict=True))
        if self.auxiliary:
            bounded = torch.tanh(self.auxiliary(features.detach()) / _MAX_LOG_WEIGHT)
            weights = torch.exp(-_MAX_LOG_WEIGHT * bounded)
            total = losses.sum_weighted_losses(terms, weights)
            for name, weight in zip(term_names, weights.mean(dim=(0, 1)), strict=True):
                metrics[f"weight of {name}"] = weight
        else:
            total = terms.sum(dim=-1)
        penalty_mm = losses.compute_origin_penalty_mm(predicted_ray[..., :2])
        return (total + penalty_mm / _TYPICAL_MISS_DISTANCE_MM).mean(), metrics

    def _bind_term_functions(
        self,
        batch: Batch,
        features: Tensor,
        is_calibrated: Tensor,
        predicted_ray: Tensor,
        backbone_losses: dict[str, Tensor],
    ) -> dict[str, Callable[[], Tensor]]:
        """Return a function for each loss term, so that only the configured terms are computed."""
        config = self._config
        difficulty = self.difficulty(torch.cat([features, batch.head_input, is_calibrated], dim=-1))
        error_scale = convert_to_sigma(difficulty[..., 0]) + _MIN_ERROR_SCALE
        predicted_rad = losses.convert_direction_to_angles(predicted_ray[..., 2:])
        true_rad = losses.convert_direction_to_angles(batch.direction)
        return {
            "robust": lambda: _compute_robust_loss(batch, predicted_ray, error_scale),
            "keypoints": lambda: _compute_keypoint_loss(
                batch, features, predicted_ray, error_scale
            ),
            "closed": lambda: _compute_closed_loss(batch, difficulty[..., 1]),
            "miss": lambda: _compute_miss_distance_loss(batch, predicted_ray),
            "l2": lambda: (predicted_rad - true_rad).square().mean(dim=-1),
            "heatmap": lambda: losses.compute_heatmap_loss(
                predicted_rad, true_rad, config.heatmap_spread
            ),
            "fourier": lambda: losses.compute_fourier_loss(
                predicted_rad, true_rad, config.bands, config.max_frequency
            ),
            "reconstruction": lambda: backbone_losses["reconstruction"].reshape(-1, 2),
        }


def _compute_robust_loss(batch: Batch, predicted_ray: Tensor, error_scale: Tensor) -> Tensor:
    """Return a Laplace NLL weighted by √scale, so that difficult frames still contribute."""
    error = losses.compute_plane_error(predicted_ray[..., 2:], batch.direction)
    nll = error / error_scale + error_scale.log()
    return nll * (error_scale.detach() / _TYPICAL_ERROR).sqrt()


def _compute_keypoint_loss(
    batch: Batch, features: Tensor, predicted_ray: Tensor, error_scale: Tensor
) -> Tensor:
    """Return the L1 error of the keypoints and the ray origin. NaN labels have no loss."""
    keypoints_mm = extract_labelled_keypoints_mm(features)
    predicted_mm = torch.cat([keypoints_mm, predicted_ray[..., None, :2]], dim=-2)
    true_mm = torch.cat([batch.keypoints_mm, batch.keypoints_mm[..., :1, :]], dim=-2)
    true_mm = torch.where(true_mm.isnan(), predicted_mm.detach(), true_mm)
    weight = (_TYPICAL_ERROR / error_scale.detach()).clamp(max=1.0)
    return _KEYPOINT_WEIGHT_PER_MM * weight * (predicted_mm - true_mm).abs().sum(-1).mean(-1)


def _compute_closed_loss(batch: Batch, closed_logit: Tensor) -> Tensor:
    cross_entropy = binary_cross_entropy_with_logits(closed_logit, batch.closed, reduction="none")
    return _CLOSED_WEIGHT * cross_entropy


def _compute_miss_distance_loss(batch: Batch, predicted_ray: Tensor) -> Tensor:
    distance_mm = losses.compute_miss_distance_mm(
        predicted_ray, batch.ray, batch.camera_mm, batch.target_mm
    )
    return distance_mm / _TYPICAL_MISS_DISTANCE_MM


def _build_mlp(input_size: int, output_size: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(input_size, 24), nn.SiLU(), nn.Linear(24, output_size))
