from itertools import pairwise, starmap

import torch
from torch import nn
from torchvision.models import resnet18

from gazetrain.models.backbones.base import build_conv_block, standardise_crops
from gazetrain.models.backbones.resnet import ResNet18Backbone
from gazetrain.models.networks import PredictionNetwork
from gazetrain.recipe import NetworkConfig


class LegacyBlock(nn.Module):
    """The residual block of release 0.1.0."""

    def __init__(self, in_channels, out_channels):
        super().__init__()
        stride = out_channels // in_channels
        self.branch = nn.Sequential(
            build_conv_block(in_channels, out_channels, stride),
            build_conv_block(out_channels, out_channels)[:-1],
        )
        self.shortcut = nn.Identity()
        if stride != 1:
            self.shortcut = build_conv_block(in_channels, out_channels, stride, kernel_size=1)[:-1]

    def forward(self, feature_maps):
        return (self.shortcut(feature_maps) + self.branch(feature_maps)).relu()


class LegacyBackbone(nn.Module):
    """The ResNet-18 of release 0.1.0, with a width of 8."""

    def __init__(self):
        super().__init__()
        blocks = starmap(LegacyBlock, pairwise((8, 8, 8, 16, 16, 32, 32, 64, 64)))
        stem = build_conv_block(1, 8, 2, kernel_size=7)
        self.layers = nn.Sequential(stem, nn.MaxPool2d(3, 2, 1), *blocks)

    def forward(self, crops):
        return self.layers(standardise_crops(crops)).mean(dim=(2, 3))


def test_legacy_weights_load_and_give_same_features():
    torch.manual_seed(0)
    config = NetworkConfig(backbone="resnet18", width=8)
    crops = 255 * torch.rand(4, 40, 64)
    legacy = PredictionNetwork(config)
    legacy.trunk = LegacyBackbone()
    legacy.trunk(crops)  # gives each batch normalisation layer distinct statistics
    network = PredictionNetwork(config)
    network.load_state_dict(legacy.state_dict())
    torch.testing.assert_close(network.trunk.eval()(crops), legacy.trunk.eval()(crops))


def test_standard_width_differs_from_torchvision_only_in_input_and_classifier():
    with torch.device("meta"):
        weights = ResNet18Backbone(NetworkConfig(width=64)).resnet.state_dict()
        reference = resnet18().state_dict()
    shapes = {name: tensor.shape for name, tensor in weights.items()}
    differing_names = {name for name in reference if shapes.get(name) != reference[name].shape}
    assert differing_names == {"conv1.weight", "fc.weight", "fc.bias"}
