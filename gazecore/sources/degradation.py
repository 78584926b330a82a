"""Simulated faults of webcam images, for the demo, simulations and benchmarks.

Training augments its crops with separate code, so a model has not been fitted to these faults.
`eyes_px` holds the two eye centres, with shape (2, 2). `strength` ranges from 0 to 1.
"""

import math

import cv2
import numpy as np

from gazecore.arrays import Array, Image

_GAMMA = 2.2
_NOISE_TILE_PX = 256


def add_noise(image: Image, noise_levels: float, rng: np.random.Generator) -> Image:
    """Return `image` with Gaussian sensor noise whose standard deviation is `noise_levels`."""
    # One tile is repeated, because sampling a whole frame is too slow.
    tile = rng.standard_normal((_NOISE_TILE_PX, _NOISE_TILE_PX), np.float32) * noise_levels
    tile_bgr = cv2.merge([np.rint(tile).astype(np.int8)] * 3)
    height_px, width_px = image.shape[:2]
    repetitions = math.ceil(height_px / _NOISE_TILE_PX), math.ceil(width_px / _NOISE_TILE_PX), 1
    noise = np.tile(tile_bgr, repetitions)[:height_px, :width_px]
    return np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U), np.uint8)


def reduce_exposure(image: Image, strength: float, rng: np.random.Generator) -> Image:
    """Return `image` with down to 1% of the light, and the noise of a raised sensor gain."""
    darkened = cv2.convertScaleAbs(image, alpha=0.01 ** (strength / _GAMMA))
    return add_noise(np.asarray(darkened, np.uint8), 6 * strength, rng)


def blur_image(image: Image, eyes_px: Array, strength: float) -> Image:
    """Return `image` defocused by a Gaussian of up to 5 mm at the face."""
    sigma_px = max(0.08 * strength * math.dist(*eyes_px), 0.1)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma_px), np.uint8)


def downsample_image(image: Image, strength: float) -> Image:
    """Return `image` at its original size, with down to 1/8 of its resolution."""
    scale = 8.0**-strength
    downsampled = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(downsampled, image.shape[1::-1]), np.uint8)


def add_glare(image: Image, eyes_px: Array, strength: float, rng: np.random.Generator) -> Image:
    """Return `image` with a specular reflection over each eye, as on spectacles."""
    interocular_px = math.dist(*eyes_px)
    offset_px = rng.normal(0, 0.06 * interocular_px, 2)
    radii_px = rng.uniform(0.08, 0.2, 2) * interocular_px
    result = image.copy()
    for centre_px in eyes_px + offset_px:
        left, top = np.maximum(centre_px - 2 * radii_px, 0).astype(int)
        right, bottom = np.maximum(centre_px + 2 * radii_px, 0).astype(int)
        region = result[top:bottom, left:right]
        positions_px = np.moveaxis(np.indices(region.shape[:2])[::-1], 0, -1) + (left, top)
        distances = np.linalg.norm((positions_px - centre_px) / radii_px, axis=-1, keepdims=True)
        opacity = strength * np.exp(-(distances**4))
        region[:] = region + opacity * (255 - region)
    return result


def occlude_eye(image: Image, eyes_px: Array, eye: int) -> Image:
    """Return `image` with cheek skin copied over `eyes_px[eye]`, to simulate a hand."""
    interocular_px = math.dist(*eyes_px)
    width_px = round(0.75 * interocular_px)
    height_px = round(0.5 * interocular_px)
    cheek_px = eyes_px[eye] + (0, 0.45 * interocular_px)
    skin = cv2.getRectSubPix(image, (width_px // 2, height_px // 2), tuple(cheek_px))
    left, top = np.maximum(eyes_px[eye] - (width_px / 2, height_px / 2), 0).astype(int)
    result = image.copy()
    region = result[top : top + height_px, left : left + width_px]
    region[:] = cv2.resize(skin, (width_px, height_px))[: region.shape[0], : region.shape[1]]
    return result


def add_sunglasses(image: Image, eyes_px: Array) -> Image:
    """Return `image` with an almost opaque ellipse over each eye."""
    interocular_px = math.dist(*eyes_px)
    axes_px = 0.9 * interocular_px, 0.7 * interocular_px
    mask = np.zeros(image.shape[:2], np.uint8)
    for centre_px in eyes_px:
        cv2.ellipse(mask, (tuple(centre_px), axes_px, 0), (1,), -1)
    return np.where(mask[..., None], 12 + image // 64, image).astype(np.uint8)
