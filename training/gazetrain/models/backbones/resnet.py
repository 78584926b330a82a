"""The thesis's backbone (section 3.5.2)."""

import re
from typing import Any

from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, ResNet

from gazetrain.models.backbones.base import Backbone, standardise_crops
from gazetrain.recipe import NetworkConfig

_STANDARD_WIDTH = 64
_STAGE_COUNT = 4
_BLOCKS_PER_STAGE = 2
# Release 0.1.0 stored a sequence, `layers`, of the stem, a pooling layer and the eight blocks.
_FIRST_LEGACY_BLOCK_INDEX = 2
_LEGACY_KEY_PATTERN = r"layers\.(\d)\.(.+)\.(\w+)"
_MODULE_NAMES_BY_LEGACY_NAME = {
    "0": "conv1",
    "1": "bn1",
    "branch.0.0": "conv1",
    "branch.0.1": "bn1",
    "branch.1.0": "conv2",
    "branch.1.1": "bn2",
    "shortcut.0": "downsample.0",
    "shortcut.1": "downsample.1",
}


class _GreyResNet18(ResNet):  # type: ignore[misc]
    """torchvision's ResNet-18 with one input channel, no classifier, and a variable `width`."""

    def __init__(self, width: int) -> None:
        self._width = width
        super().__init__(BasicBlock, [_BLOCKS_PER_STAGE] * _STAGE_COUNT)
        self.conv1 = nn.Conv2d(1, width, kernel_size=7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.fc = nn.Identity()

    def _make_layer(
        self, block: type[BasicBlock], planes: int, blocks: int, stride: int = 1, **options: Any
    ) -> nn.Sequential:
        channel_count = planes * self._width // _STANDARD_WIDTH
        self.inplanes = channel_count // stride
        return super()._make_layer(block, channel_count, blocks, stride, **options)


class ResNet18Backbone(Backbone):
    """The convolutional part of ResNet-18, with global average pooling."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.resnet = _GreyResNet18(config.width)
        self.feature_size = self.resnet.inplanes
        self.register_load_state_dict_pre_hook(_rename_legacy_keys)  # type: ignore[no-untyped-call]

    def forward(self, crops: Tensor) -> Tensor:
        return self.resnet(standardise_crops(crops)).float()


def _rename_legacy_keys(
    _backbone: nn.Module, weights: dict[str, Tensor], prefix: str, *_arguments: Any
) -> None:
    """Rename the keys of release 0.1.0's models and checkpoints in `weights` to torchvision's."""
    for key in list(weights):
        match = re.fullmatch(re.escape(prefix) + _LEGACY_KEY_PATTERN, key)
        if not match or match[2] not in _MODULE_NAMES_BY_LEGACY_NAME:
            continue
        module_name = _MODULE_NAMES_BY_LEGACY_NAME[match[2]]
        block_index = int(match[1]) - _FIRST_LEGACY_BLOCK_INDEX
        if block_index >= 0:
            stage_index, index_in_stage = divmod(block_index, _BLOCKS_PER_STAGE)
            module_name = f"layer{stage_index + 1}.{index_in_stage}.{module_name}"
        weights[f"{prefix}resnet.{module_name}.{match[3]}"] = weights.pop(key)
