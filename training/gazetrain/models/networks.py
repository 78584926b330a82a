"""The prediction network (thesis section 3.5.2) and the confidence network (3.6.2, 3.6.3)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, EMBEDDING_SIZE, HEAD_INPUT_SIZE
from gazetrain.models.backbones.base import Backbone
from gazetrain.models.backbones.compact import CompactBackbone
from gazetrain.models.backbones.resnet import ResNet18Backbone
from gazetrain.models.backbones.vit import HybridBackbone, VitBackbone
from gazetrain.recipe import NetworkConfig

MIN_SIGMA = 1e-5
_MAX_SIGMA = 1.0
_TYPICAL_SIGMA = 0.06
_OUTPUT_SCALE = (3.0, 3.0, 0.25, 0.25)  # typical sizes of the origin in mm and the 2D direction
_BACKBONES = {
    "compact": CompactBackbone,
    "resnet18": ResNet18Backbone,
    "vit": VitBackbone,
    "hybrid": HybridBackbone,
}
# Averaging views that are half the first layer's stride apart cancels much of its aliasing.
_VIEW_PADDING_PX = 1
_VIEW_OFFSETS_PX = ((0, 0), (2, 2))


def create_backbone(config: NetworkConfig) -> Backbone:
    """Return `config.backbone` with random weights."""
    return _BACKBONES[config.backbone](config)


def extract_features(backbone: Backbone, crops: Tensor) -> Tensor:
    """Return features (..., feature) for `crops` (..., height, width)."""
    flat_crops = crops.flatten(0, -3)
    if backbone.training or not backbone.averages_views:
        return torch.reshape(backbone(flat_crops), (*crops.shape[:-2], -1))
    padded = functional.pad(flat_crops[:, None], [_VIEW_PADDING_PX] * 4, mode="replicate")[:, 0]
    views = [padded[:, y : y + CROP_HEIGHT_PX, x : x + CROP_WIDTH_PX] for x, y in _VIEW_OFFSETS_PX]
    features = backbone(torch.cat(views))
    return torch.reshape(features, (len(views), *crops.shape[:-2], -1)).mean(dim=0)


def convert_to_sigma(output: Tensor) -> Tensor:
    """Return σ̂ for a head's raw `output`, clamped with a straight-through gradient.

    With an ordinary clamp, a wide head that overshoots a limit once would never recover.
    """
    log_sigma = output + math.log(_TYPICAL_SIGMA)
    clamped = log_sigma.clamp(math.log(MIN_SIGMA), math.log(_MAX_SIGMA))
    return (clamped.detach() + (log_sigma - log_sigma.detach())).exp()


class FullyConnectedHead(nn.Module):
    """The thesis's module: FC-BN-ReLU-dropout twice, and then FC.

    The optional linear skip connection improves extrapolation beyond the training inputs.
    """

    def __init__(self, input_size: int, output_size: int, config: NetworkConfig) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(
            nn.Sequential(
                nn.Linear(layer_input_size, config.hidden),
                nn.BatchNorm1d(config.hidden),
                nn.ReLU(),
                nn.Dropout(config.dropout),
            )
            for layer_input_size in (input_size, config.hidden)
        )
        self.last = nn.Linear(config.hidden, output_size)
        self.linear_path = (
            nn.Linear(input_size, output_size, bias=False) if config.linear_path else None
        )

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs = self.last(self.hidden[1](self.hidden[0](rows)))
        if self.linear_path:
            outputs = outputs + self.linear_path(rows)
        return torch.reshape(outputs, (*inputs.shape[:-1], -1))


class PredictionNetwork(nn.Module):
    """A backbone, and a head that maps its features, head pose and embedding to a gaze ray."""

    output_scale: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.trunk = create_backbone(config)
        input_size = self.trunk.feature_size + HEAD_INPUT_SIZE + EMBEDDING_SIZE
        self.head = FullyConnectedHead(input_size, len(_OUTPUT_SCALE), config)
        self.register_buffer("output_scale", torch.tensor(_OUTPUT_SCALE))
        # A disabled input has a gain of 0, so that every exported model has the same inputs.
        self.head_pose_gain = 1.0 if config.head_pose else 0.0
        self.embedding_gain = 1.0 if config.person_embedding else 0.0

    def predict_ray(self, features: Tensor, head_input: Tensor, embedding: Tensor) -> Tensor:
        """Return the 2D origin in millimetres and the 2D direction, with shape (..., 4)."""
        inputs = [features, head_input * self.head_pose_gain, embedding * self.embedding_gain]
        return self.head(torch.cat(inputs, dim=-1)) * self.output_scale


class ConfidenceNetwork(nn.Module):
    """Maps the features of both eyes to each eye's σ̂ and closed-eye logit.

    While `trunk` is None, the network is "connected": it uses the prediction network's features.
    """

    def __init__(self, config: NetworkConfig, feature_size: int, extra_input_size: int = 0) -> None:
        super().__init__()
        self.trunk: Backbone | None = None
        input_size = 2 * feature_size + HEAD_INPUT_SIZE + extra_input_size
        self.head = FullyConnectedHead(input_size, 2, config)
        self._head_pose_gain = 1.0 if config.head_pose else 0.0

    def forward(
        self, crops: Tensor, features: Tensor, head_input: Tensor, *extra_inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        if self.trunk is not None:
            features = extract_features(self.trunk, crops)
        other_eye_features = torch.cat([features[..., 1:, :], features[..., :1, :]], dim=-2)
        inputs = [features, other_eye_features, head_input * self._head_pose_gain, *extra_inputs]
        outputs = self.head(torch.cat(inputs, dim=-1)).float()
        return convert_to_sigma(outputs[..., 0]), outputs[..., 1]
