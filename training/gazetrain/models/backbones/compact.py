"""The shipped model's backbone."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, MM_PER_CROP_PX
from gazetrain.data.schema import KEYPOINT_NAMES
from gazetrain.models.backbones.base import (
    Backbone,
    ResidualBlock,
    build_conv_block,
    standardise_crops,
)
from gazetrain.recipe import NetworkConfig

_KEYPOINT_SCALE_MM = 3.0  # scales keypoint features to about unit size
_KEYPOINT_COUNT = len(KEYPOINT_NAMES) + 4  # the last four are trained by the gaze loss alone
_HEATMAP_STRIDE_PX = 4
_HEATMAP_INPUT_CHANNELS = 32


class CompactBackbone(Backbone):
    """A small convolutional network whose features are appearance, and then keypoints.

    A degree of gaze moves the iris by a third of a pixel. Keypoints are the centroids of heat
    maps, which resolve such shifts more precisely than strided convolutions do.
    """

    grid_mm: Tensor
    averages_views = True

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        fine_channels = config.width
        middle_channels = 2 * config.width
        coarse_channels = 8 * config.width // 3
        self.feature_size = middle_channels + 2 * _KEYPOINT_COUNT
        self.fine = nn.Sequential(
            build_conv_block(1, fine_channels, _HEATMAP_STRIDE_PX, kernel_size=8),
            ResidualBlock(fine_channels),
        )
        self.middle = nn.Sequential(
            build_conv_block(fine_channels, middle_channels, 2),
            ResidualBlock(middle_channels),
        )
        self.coarse = nn.Sequential(
            build_conv_block(middle_channels, coarse_channels, 2),
            build_conv_block(coarse_channels, coarse_channels),
        )
        cell_count = math.ceil(CROP_HEIGHT_PX / 16) * math.ceil(CROP_WIDTH_PX / 16)
        self.appearance = nn.Sequential(
            nn.Flatten(),
            nn.Linear(coarse_channels * cell_count, middle_channels, bias=False),
            nn.BatchNorm1d(middle_channels),
            nn.SiLU(),
        )
        self.context = nn.Sequential(
            nn.Conv2d(middle_channels, 4 * _HEATMAP_INPUT_CHANNELS, 1), nn.PixelShuffle(2)
        )
        self.detail = nn.Conv2d(fine_channels, _HEATMAP_INPUT_CHANNELS, 1)
        self.heat_maps = nn.Conv2d(_HEATMAP_INPUT_CHANNELS, _KEYPOINT_COUNT, 3, padding=1)
        x_px = _compute_cell_centres_px(CROP_WIDTH_PX)
        y_px = _compute_cell_centres_px(CROP_HEIGHT_PX)
        self.register_buffer("grid_mm", torch.cartesian_prod(y_px, x_px).flip(1) * MM_PER_CROP_PX)

    def forward(self, crops: Tensor) -> Tensor:
        fine = self.fine(standardise_crops(crops))
        middle = self.middle(fine)
        appearance = self.appearance(self.coarse(middle))
        logits = self.heat_maps(functional.relu(self.detail(fine) + self.context(middle)))
        with torch.autocast(crops.device.type, enabled=False):  # bfloat16 is too imprecise here
            keypoints_mm = logits.float().flatten(2).softmax(dim=2) @ self.grid_mm
        return torch.cat([appearance.float(), keypoints_mm.flatten(1) / _KEYPOINT_SCALE_MM], dim=1)


def extract_labelled_keypoints_mm(features: Tensor) -> Tensor:
    """Return the keypoints of `KEYPOINT_NAMES` in `features`, with shape (..., keypoint, 2)."""
    keypoints = torch.unflatten(features[..., -2 * _KEYPOINT_COUNT :], -1, (-1, 2))
    return keypoints[..., : len(KEYPOINT_NAMES), :] * _KEYPOINT_SCALE_MM


def _compute_cell_centres_px(length_px: int) -> Tensor:
    return torch.arange(0, length_px, _HEATMAP_STRIDE_PX) - (length_px - _HEATMAP_STRIDE_PX) / 2
