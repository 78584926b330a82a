"""The backbone interface, and layers that several backbones use."""

from torch import Tensor, nn
from torch.nn import functional


class Backbone(nn.Module):
    """Maps crops (n, height, width), with values from 0 to 255, to features (n, `feature_size`)."""

    feature_size: int
    averages_views = False  # whether inference averages the features of shifted crops

    def forward_with_losses(self, crops: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the features, and the backbone's own loss terms for each crop."""
        return self(crops), {}


def standardise_crops(crops: Tensor) -> Tensor:
    """Return `crops` with a channel axis, zero mean and about unit variance."""
    centred = crops[:, None] - crops[:, None].mean((2, 3), keepdim=True)
    # The added constant prevents amplifying the noise of a uniform crop.
    return centred / ((centred * centred).mean((2, 3), keepdim=True).sqrt() + 2)


def build_conv_block(
    in_channels: int, out_channels: int, stride: int = 1, kernel_size: int = 3
) -> nn.Sequential:
    """Return a convolution, batch normalisation and ReLU."""
    padding = (kernel_size - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, kernel_size, stride, padding, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True),
    )


class ResidualBlock(nn.Module):
    """Two convolutions with an identity shortcut."""

    def __init__(self, channel_count: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            build_conv_block(channel_count, channel_count),
            build_conv_block(channel_count, channel_count)[:-1],
        )

    def forward(self, feature_maps: Tensor) -> Tensor:
        return functional.relu(feature_maps + self.branch(feature_maps))
