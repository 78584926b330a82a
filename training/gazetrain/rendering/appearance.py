"""The materials, lashes and glasses of a random face. Colours are linear RGB.

The shaders document the components of each uniform.
"""

from dataclasses import dataclass

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import norm, normalise_vectors
from gazetrain.distributions import sample_log_uniform
from gazetrain.rendering.gl_context import Uniforms
from gazetrain.rendering.mesh import HeadMesh, interpolate_lid

_UPPER_LASH_COUNT = 80
_LOWER_LASH_COUNT = 30
_GLASSES_PROBABILITY = 0.4
_MAKEUP_PROBABILITY = 0.2
_SHIRT_COLOUR = np.array([0.03, 0.07, 0.14])


@dataclass(frozen=True)
class Glasses:
    """The optics, position and material of a pair of glasses."""

    magnification: float  # below 1 for myopia
    offset_mm: Array  # of the lens centre from the eye centre: outward, up, forward
    uniforms: Uniforms


class Lashes:
    """The random roots, lengths and directions of the eyelashes."""

    def __init__(self, rng: np.random.Generator, has_makeup: bool) -> None:
        count = _UPPER_LASH_COUNT + _LOWER_LASH_COUNT
        is_upper = np.arange(count) < _UPPER_LASH_COUNT
        self._root_fractions = rng.uniform(0.0, 0.85, count)
        max_length_mm = rng.uniform(6, 10) if has_makeup else rng.uniform(3, 8)
        taper = 0.45 + 0.55 * np.sin(np.pi * (0.15 + 0.9 * self._root_fractions))
        lid_scale = np.where(is_upper, 1, rng.uniform(0.2, 0.6))
        self._lengths_mm = max_length_mm * taper * lid_scale * rng.uniform(0.6, 1, count)
        self._tilt = rng.normal(0, 0.14, (2, count, 3))
        self._tilt[..., 1] += np.where(is_upper, rng.uniform(-0.9, 0.0), -0.2)
        self._curl = np.outer(np.where(is_upper, rng.uniform(0.1, 1.3), -0.4), [0, 1, 0])

    def build_segments_mm(self, lids_mm: Array, pivots_mm: Array) -> Array:
        """Return the end points of two line segments for each lash: (eye, lash, 4, 3)."""
        upper_mm = interpolate_lid(lids_mm[:, 0], self._root_fractions[:_UPPER_LASH_COUNT])
        lower_mm = interpolate_lid(lids_mm[:, 1], self._root_fractions[_UPPER_LASH_COUNT:])
        roots_mm: Array = np.concatenate(
            [upper_mm + (0, 0.5, 1.1), lower_mm + (0, -0.9, 0.9)], axis=1
        )
        directions: Array = normalise_vectors(roots_mm - pivots_mm[:, None]) + self._tilt
        segment_length_mm = self._lengths_mm[:, None] / 2
        midpoints_mm = roots_mm + segment_length_mm * normalise_vectors(directions)
        tips_mm = midpoints_mm + segment_length_mm * normalise_vectors(directions + self._curl)
        return np.stack([roots_mm, midpoints_mm, midpoints_mm, tips_mm], axis=2)


class Appearance:
    """Random skin, hair and eye materials, with lashes and optional glasses."""

    def __init__(self, mesh: HeadMesh, rng: np.random.Generator) -> None:
        self.skin_darkness = rng.beta(1.2, 1.8)
        absorption = np.exp(-self.skin_darkness * np.array([2, 2.3, 2.5]))
        skin_colour = np.array([0.66, 0.46, 0.37]) * absorption
        hair_brightness = sample_log_uniform(rng, 0.008, 0.22) * (1 - 0.85 * self.skin_darkness)
        hair_colour = np.array([1.0, 0.75, 0.55]) * hair_brightness
        has_makeup = rng.random() < _MAKEUP_PROBABILITY
        self.albedo = _sample_albedo(mesh, rng, skin_colour, hair_colour, has_makeup)
        self.glasses = _sample_glasses(rng) if rng.random() < _GLASSES_PROBABILITY else None
        self.uniforms = _sample_materials(
            rng, self.skin_darkness, skin_colour, hair_colour, has_makeup
        )
        self.lashes = Lashes(rng, has_makeup)


def _sample_materials(
    rng: np.random.Generator,
    skin_darkness: float,
    skin_colour: Array,
    hair_colour: Array,
    has_makeup: bool,
) -> Uniforms:
    uniform = rng.uniform
    if rng.random() < 0.55 + 0.6 * skin_darkness:
        iris_colour = np.array([1.0, 0.55, 0.3]) * sample_log_uniform(rng, 0.006, 0.1)
    else:
        iris_colour = np.array([uniform(0.6, 1.0), 0.95, uniform(0.6, 1.25)]) * uniform(0.05, 0.26)
    sclera_brightness = uniform(0.3, 0.8) * (1 - 0.55 * skin_darkness)
    lash_colour = hair_colour * (0.1 if has_makeup else uniform(0.15, 0.45))
    liner = uniform([0.9, 0.1], [1.0, 0.9]) if has_makeup else uniform([0.7, 0.0], [1.0, 0.4])
    return {
        "noise_offset": rng.random(2),
        "hair_colour": hair_colour,
        "lash_colour": [*lash_colour, uniform(0.3, 0.8) if has_makeup else uniform(0.08, 0.5)],
        "liner": [*liner, uniform(2.2, 3.8) if has_makeup else uniform(1.5, 3.0), uniform(0, 1)],
        "brow": uniform([50, 2.5, 0.003, 0.4], [61, 6.5, 0.014, 1.0]),
        "crease": [uniform(2.5, 9), uniform(0.4, 1.2), max(uniform(-0.25, 0.7), 0)],
        "wrinkles": uniform([4, 0, 0], [11, 0.3, 0.65]) * [1, 1, rng.random()],
        "skin_material": uniform([0.03, 0.01, 8], [0.35, 0.14, 60]),
        "iris_colour": iris_colour,
        "iris_material": uniform([0.2, 0.0, 0.1, -0.5], [0.7, 0.75, 0.9, 0.5]),
        "sclera_colour": sclera_brightness * uniform([1, 0.84, 0.72], [1, 1, 1]),
        "sclera_material": uniform([0.0, 0.04, 0.1], [0.4, 0.17, 0.7]),
        "mucosa_colour": skin_colour * [1.0, 0.72, 0.7] * uniform(0.45, 1.15),
    }


def _sample_albedo(
    mesh: HeadMesh,
    rng: np.random.Generator,
    skin_colour: Array,
    hair_colour: Array,
    has_makeup: bool,
) -> Array:
    """Return each vertex's colour. The skin shader adds detail that is finer than the mesh."""
    uniform = rng.uniform
    x, y, z = mesh.neutral_mm.T
    lid_distance_mm, upper_weight = mesh.lid_coordinates.T
    shade = 1 - uniform(0, 0.45) * np.exp(-((lid_distance_mm / uniform(4, 15)) ** 2))
    shade *= 1 - uniform(0, 0.4) * np.exp(-(((abs(x) - 16) / 6) ** 2) - ((y - 36) / 9) ** 2)
    if has_makeup:
        eyeshadow = uniform(-0.7, 0.2) * upper_weight
        shade *= 1 + eyeshadow * np.exp(-((lid_distance_mm / uniform(5, 11)) ** 4))
    for blemish_mm in uniform([-60, 12, 85], [60, 62, 100], (10, 3)):
        distance_mm = norm(mesh.neutral_mm - blemish_mm)
        shade *= 1 + uniform(-0.22, 0.18) * np.exp(-((distance_mm / uniform(3, 14)) ** 2))
    albedo = skin_colour * shade[:, None]

    lip_weight = np.clip(4 * (1 - np.hypot(x / 26, (y + 34) / 10)), 0, 1)
    lip_weight[z <= 95] = 0
    albedo *= 1 - lip_weight[:, None] * [0.15, 0.45, 0.4]
    hairline_mm = np.interp(z, [-40, -15, 45, 80], [-30, 50, 55, uniform(92, 104)])
    scalp_weight = np.clip((y - hairline_mm) / 6, 0, 1)[:, None]
    albedo += scalp_weight * (hair_colour - albedo)
    shirt_weight = np.clip((-130 - 0.22 * z - y) / 14, 0, 1)[:, None]
    return np.asarray(albedo + shirt_weight * (_SHIRT_COLOUR - albedo), np.float32)


def _sample_glasses(rng: np.random.Generator) -> Glasses:
    uniform = rng.uniform
    rim_mm = sample_log_uniform(rng, 0.2, 2.5)
    rim_colour = sample_log_uniform(rng, 0.004, 0.9 if rim_mm < 1.2 else 0.1) * uniform(0.7, 1.0, 3)
    coating_colour = rng.dirichlet([2, 3, 3]) * 3 * sample_log_uniform(rng, 0.05, 1.0)
    return Glasses(
        magnification=rng.triangular(0.82, 0.95, 1.08),
        offset_mm=rng.normal([2.0, -2.5, 21.0], [1.8, 3.0, 2.5]),
        uniforms={
            "rim_shape": [uniform(22, 30), uniform(12, 24), uniform(2, 4.5), rim_mm],
            "rim_colour": [*rim_colour, 1.0 if rng.random() < 0.75 else uniform(0.1, 0.6)],
            "lens_material": [*coating_colour, 1 / uniform(90, 400)],
        },
    )
