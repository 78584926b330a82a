"""GazeHELL's backbones: a vision transformer, and its hybrid with a convolutional network."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX
from gazetrain.models.backbones.base import Backbone, build_conv_block, standardise_crops
from gazetrain.recipe import NetworkConfig

_ATTENTION_HEAD_COUNT = 2
_INPUT_NOISE_STD = 0.2  # relative to the standardised crop


class _TransformerBlock(nn.Module):
    """A pre-norm block. torch's own layer switches to a fused operator that ONNX lacks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_heads = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_heads = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        batch_size, token_count, _ = tokens.shape
        qkv = self.to_heads(tokens).reshape(batch_size, token_count, 3, _ATTENTION_HEAD_COUNT, -1)
        qkv = qkv.permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(qkv[0], qkv[1], qkv[2])
        tokens = tokens + self.from_heads(attended.transpose(1, 2).flatten(2))
        return tokens + self.mix(tokens)


def _build_transformer(width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(*(_TransformerBlock(width) for _ in range(depth)), nn.LayerNorm(width))


class VitBackbone(Backbone):
    """A vision transformer whose features are the mean token."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.feature_size = config.width
        self._patch_px = config.patch
        self._row_count = CROP_HEIGHT_PX // config.patch
        self._column_count = CROP_WIDTH_PX // config.patch
        token_count = self._row_count * self._column_count
        self.embed = nn.Linear(config.patch**2, config.width)
        # The position embedding.
        self.places = nn.Parameter(0.5 * torch.randn(1, token_count, config.width))
        self.encoder = _build_transformer(config.width, config.depth)

    def forward(self, crops: Tensor) -> Tensor:
        patches = self._extract_patches(standardise_crops(crops))
        return self._encode_patches(patches).float().mean(dim=1)

    def _extract_patches(self, images: Tensor) -> Tensor:
        """Centre-crop `images` to whole patches, and flatten each patch."""
        patch_px = self._patch_px
        top = CROP_HEIGHT_PX % patch_px // 2
        left = CROP_WIDTH_PX % patch_px // 2
        bottom = top + self._row_count * patch_px
        right = left + self._column_count * patch_px
        cropped = images[:, 0, top:bottom, left:right]
        patches = cropped.reshape(-1, self._row_count, patch_px, self._column_count, patch_px)
        return patches.transpose(2, 3).reshape(
            -1, self._row_count * self._column_count, patch_px**2
        )

    def _encode_patches(self, patches: Tensor) -> Tensor:
        return self.encoder(self.embed(patches) + self.places)


class HybridBackbone(VitBackbone):
    """A transformer modulated (FiLM) by a denoising decoder, beside a convolutional network."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        width = config.width
        self.feature_size = 3 * width
        self.decoder = _build_transformer(width, max(config.depth // 2, 1))
        self.further = _build_transformer(width, 1)  # the encoder block before the modulation
        self.to_pixels = nn.Linear(width, config.patch**2)
        self.film = nn.Linear(width, 2 * width)
        cell_count = math.ceil(CROP_HEIGHT_PX / 16) * math.ceil(CROP_WIDTH_PX / 16)
        self.convolutions = nn.Sequential(
            build_conv_block(1, width // 2, 4, kernel_size=8),
            build_conv_block(width // 2, width, 2),
            build_conv_block(width, width, 2),
            nn.Flatten(),
            nn.Linear(width * cell_count, 2 * width),
            nn.ReLU(),
        )

    def forward(self, crops: Tensor) -> Tensor:
        return self.forward_with_losses(crops)[0]

    def forward_with_losses(self, crops: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        images = standardise_crops(crops)
        patches = self._extract_patches(images)
        inputs = patches
        if self.training:
            inputs = patches + _INPUT_NOISE_STD * torch.randn_like(patches)
        encoded = self._encode_patches(inputs)
        decoded = self.decoder(encoded)
        scale, shift = self.film(decoded).chunk(2, dim=-1)
        tokens = self.further(encoded) * (1 + scale) + shift
        features = torch.cat([tokens.mean(dim=1), self.convolutions(images)], dim=1).float()
        reconstruction_loss = (self.to_pixels(decoded).float() - patches).square().mean(dim=(1, 2))
        return features, {"reconstruction": reconstruction_loss}
