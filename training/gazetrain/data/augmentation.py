"""Photometric augmentation of eye crops: lighting, occlusion and a simulated webcam.

An eye pair is one image with both crops side by side, because the eyes share a camera and this
halves the number of OpenCV calls. `radiance` is such an image in linear light, with a mean near 1.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Image
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX
from gazetrain.distributions import sample_log_uniform

_PAIR_SIZE_PX = (2 * CROP_WIDTH_PX, CROP_HEIGHT_PX)
_CROP_SIZE_PX = (CROP_WIDTH_PX, CROP_HEIGHT_PX)
_EYE_REGIONS = (np.s_[:, :CROP_WIDTH_PX], np.s_[:, CROP_WIDTH_PX:])
_UNIT_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_NOISE_TEXTURE = np.random.default_rng(0).standard_normal((512, 512), dtype=np.float32)


def simulate_webcam(
    eye_pair: Image, rng: np.random.Generator, has_glasses: bool, occlusion_probability: float
) -> Image:
    """Return a rendered `eye_pair` with random lighting, occlusions and camera artefacts.

    `occlusion_probability` is the probability that one eye or both are completely covered.
    """
    scale = 1 / (cv2.mean(eye_pair)[0] + 1) ** 2
    radiance: Array = np.asarray(cv2.multiply(eye_pair, eye_pair, scale=scale, dtype=cv2.CV_32F))
    shading = _sample_smooth_noise(rng, (8, 3), _PAIR_SIZE_PX)
    radiance *= cv2.exp(shading * rng.uniform(0, 0.4))
    grid_size = (int(rng.integers(12, 100)), int(rng.integers(6, 36)))
    texture = _sample_smooth_noise(rng, grid_size, _PAIR_SIZE_PX)
    radiance *= cv2.exp(texture * rng.uniform(0, 0.5) ** 2)
    if rng.random() < (0.5 if has_glasses else 0.1):
        _add_arcs(radiance, rng)
    if rng.random() < (0.6 if has_glasses else 0.06):
        _add_reflections(radiance, rng)
    if rng.random() < 0.08:
        _add_hair(radiance, rng)
    if rng.random() < occlusion_probability:
        _occlude_eyes(radiance, rng)
    elif rng.random() < occlusion_probability / 3:
        radiance = radiance[::-1]  # the landmarker fits an inverted face as if it were upright
    haze = sample_log_uniform(rng, 0.005, 2.0 if has_glasses else 0.4)
    return _simulate_camera((radiance + haze) / (1 + haze), rng)


def augment_photometric(eye_pair: Image, rng: np.random.Generator) -> Image:
    """Return a real `eye_pair` with a slight blur, and a random gamma and gain."""
    gamma = sample_log_uniform(rng, 0.7, 1.4)
    tone_curve = 255 * np.linspace(0, 1, 256) ** gamma * rng.uniform(0.7, 1.0)
    blurred = cv2.GaussianBlur(eye_pair, (5, 5), rng.uniform(0.1, 1.0))
    return np.asarray(cv2.LUT(blurred, tone_curve.astype(np.uint8)), np.uint8)


def simulate_dataset_patches(eye_pair: Image, rng: np.random.Generator) -> None:
    """Make `eye_pair` resemble published patches, in place: tightly cropped, often equalised."""
    margin_x_px = int(rng.integers(0, 11))
    margin_y_px = int(rng.integers(0, 6))
    is_equalised = rng.random() < 0.5
    rows = slice(margin_y_px, CROP_HEIGHT_PX - margin_y_px)
    columns = slice(margin_x_px, CROP_WIDTH_PX - margin_x_px)
    for region in _EYE_REGIONS:
        patch = eye_pair[region][rows, columns]
        adjusted = cv2.equalizeHist(patch) if is_equalised else patch.copy()
        eye_pair[region] = cv2.copyMakeBorder(
            adjusted, margin_y_px, margin_y_px, margin_x_px, margin_x_px, cv2.BORDER_REPLICATE
        )


def _sample_noise(rng: np.random.Generator, size_px: tuple[int, int]) -> Array:
    left = int(rng.random() * 300)
    top = int(rng.random() * 300)
    return _NOISE_TEXTURE[top : top + size_px[1], left : left + size_px[0]]


def _sample_smooth_noise(
    rng: np.random.Generator, grid_size: tuple[int, int], size_px: tuple[int, int]
) -> Array:
    noise = _sample_noise(rng, grid_size)
    return np.asarray(cv2.resize(noise, size_px, interpolation=cv2.INTER_CUBIC))


def _add_reflections(radiance: Array, rng: np.random.Generator) -> None:
    """Add reflections of screens and windows in glasses."""
    for _ in range(rng.integers(1, 3)):
        shape_px = _UNIT_SQUARE * rng.uniform((2, 1.5), (28, 16))
        intensity = sample_log_uniform(rng, 0.08, 4.0)
        contrast = rng.uniform(0, 0.5)
        for region in _EYE_REGIONS:
            corners_px = shape_px + rng.uniform(0, _CROP_SIZE_PX) + rng.normal(0, 1.5, (4, 2))
            mask = np.zeros_like(radiance[region])
            cv2.fillConvexPoly(mask, corners_px.astype(np.int32), (intensity,))
            texture = _sample_smooth_noise(rng, (10, 7), _CROP_SIZE_PX)
            radiance[region] += mask * abs(1 + contrast * texture)


def _add_arcs(radiance: Array, rng: np.random.Generator) -> None:
    """Add a quadratic Bézier curve to each eye, for rims, their shadows and wrinkles."""
    mask = np.zeros(radiance.shape, np.uint8)
    t = np.linspace(0, 1, 12)[:, None]
    for region in _EYE_REGIONS:
        start, control, end = rng.uniform((-10, -10), np.add(_CROP_SIZE_PX, 10), (3, 2))
        start[0] -= 30
        end[0] += 30
        arc = start * (1 - t) ** 2 + 2 * control * t * (1 - t) + end * t**2
        width_px = int(rng.integers(1, 3))
        cv2.polylines(mask[region], [arc.astype(np.int32)], False, (255,), width_px, cv2.LINE_AA)
    opacity = mask * np.float32(rng.uniform(0.2, 1) / 255)
    radiance += opacity * (sample_log_uniform(rng, 0.03, 4.0) - radiance)


def _add_hair(radiance: Array, rng: np.random.Generator) -> None:
    mask = np.zeros_like(radiance)
    count = int(rng.integers(2, 25))
    roots_px = np.column_stack([rng.uniform(0, _PAIR_SIZE_PX[0], count), np.zeros(count)])
    tips_px = roots_px + rng.normal((0, rng.uniform(5, 22)), 6, (count, 2))
    strands_px = np.stack([roots_px, tips_px], axis=1).astype(np.int32)
    opacity = rng.uniform(0.3, 0.95)
    cv2.polylines(mask, list(strands_px), False, (opacity,), int(rng.integers(1, 4)))
    radiance *= 1 - mask


def _occlude_eyes(radiance: Array, rng: np.random.Generator) -> None:
    """Cover one eye or both, as a hand, sunglasses or a tracking failure would."""
    grid_size = (int(rng.integers(2, 20)), int(rng.integers(2, 14)))
    intensity = sample_log_uniform(rng, 0.02, 2.0)
    contrast = rng.uniform(0, 0.9) ** 2
    for region in (_EYE_REGIONS, _EYE_REGIONS[:1], _EYE_REGIONS[1:])[rng.integers(3)]:
        mask = np.zeros_like(radiance[region])
        centre_px = rng.normal(np.divide(_CROP_SIZE_PX, 2), 3)
        axes_px = rng.uniform((40, 22), (130, 90))
        cv2.ellipse(mask, (tuple(centre_px), tuple(axes_px), rng.normal(0, 15)), (1.0,), -1)
        texture = intensity * np.exp(contrast * _sample_smooth_noise(rng, grid_size, _CROP_SIZE_PX))
        radiance[region] += mask * (texture - radiance[region])


def _simulate_camera(radiance: Array, rng: np.random.Generator) -> Image:
    """Apply defocus, motion blur, sensor noise, sharpening and JPEG compression."""
    # `resolution` is the number of sensor pixels for each crop pixel.
    is_low_resolution = rng.random() < 0.08
    resolution = rng.uniform(0.2, 0.5) if is_low_resolution else min(rng.uniform(0.45, 1.3), 1.0)
    size_px = (round(_PAIR_SIZE_PX[0] * resolution), round(_PAIR_SIZE_PX[1] * resolution))
    defocus_px = sample_log_uniform(rng, 0.3, 1.2) / resolution
    radiance = np.asarray(cv2.GaussianBlur(radiance, (9, 9), defocus_px))
    if rng.random() < 0.08:
        kernel = np.zeros((9, 9), np.float32)
        motion_px = np.clip(rng.normal(0, 2, 2), -4, 4).astype(int)
        cv2.line(kernel, tuple(4 - motion_px), tuple(4 + motion_px), (1.0,))
        radiance = np.asarray(cv2.filter2D(radiance, -1, kernel / kernel.sum()))

    exposure = sample_log_uniform(rng, 8, 45) if rng.random() < 0.06 else rng.uniform(45, 185)
    gamma = rng.uniform(0.35, 0.75)
    signal: NDArray[Any] = cv2.pow(cv2.resize(radiance, size_px), gamma) * exposure
    signal += _sample_noise(rng, size_px) * sample_log_uniform(rng, 0.4, 5)
    sharpening = rng.uniform(-0.8, 0.9)  # a negative value denoises
    signal += sharpening * (signal - cv2.blur(signal, (3, 3)))
    image = np.clip(signal, 0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        quality = int(rng.uniform(45, 96))
        _, encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)
    return np.asarray(cv2.resize(image, _PAIR_SIZE_PX), np.uint8)
