"""The state of one frame: head pose, gaze target, expression and lighting."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import build_rotation, normalise_vectors
from gazetrain.distributions import sample_log_uniform
from gazetrain.rendering.gl_context import Uniforms

_FACING_CAMERA = np.diag([1.0, -1.0, -1.0])
_X_AXIS = np.array([1.0, 0.0, 0.0])
_EYE_MIDPOINT_MM = np.array([0.0, 34.0, 89.0])
# The comfortable range of eye rotation in the head.
_MAX_YAW_SINE = 0.66
_MIN_PITCH_SINE = -0.66
_MAX_PITCH_SINE = 0.45
_BEZEL_MM = 10.0
_BLINK_PROBABILITY = 0.05


@dataclass(frozen=True)
class Lighting:
    """The uniforms of `light.glsl`. Directions are in head space, and point towards the light."""

    key_direction: Array
    uniforms: Uniforms


@dataclass(frozen=True)
class Scene:
    """All that varies between the frames of one avatar."""

    head_rotation: Array  # from head space to camera space
    head_position_mm: Array  # the midpoint of the eyes, in camera space
    target_mm: Array  # in camera space
    lighting: Lighting
    closure: Array = field(default_factory=lambda: np.zeros(2))  # of each eye, from 0 to 1
    expression: dict[str, float] = field(default_factory=dict)  # blend shape weights, and "ptosis"
    pupil_radius_mm: float = 2.0
    glasses_slip_mm: float = 0.0

    def to_camera_space(self, head_mm: Array) -> Array:
        """Transform points from head space."""
        return (head_mm - _EYE_MIDPOINT_MM) @ self.head_rotation.T + self.head_position_mm

    def to_head_space(self, camera_mm: Array) -> Array:
        """Transform points from camera space."""
        return (camera_mm - self.head_position_mm) @ self.head_rotation + _EYE_MIDPOINT_MM


def build_head_rotation(position_mm: Array, rotation_vector_rad: Array) -> Array:
    """Return the rotation from head to camera space. A zero vector faces the camera."""
    view_rotation = build_rotation(position_mm, _X_AXIS)
    return np.asarray(view_rotation.T @ _FACING_CAMERA @ cv2.Rodrigues(rotation_vector_rad)[0])


def compute_screen_point_mm(fraction: Array, screen_size_mm: Array) -> Array:
    """Return a screen position in camera space, for a camera centred above the screen."""
    x_mm, y_mm = (fraction - (0.5, 0)) * screen_size_mm
    return np.array([-x_mm, y_mm + _BEZEL_MM, 0.0])


def sample_scene(rng: np.random.Generator) -> Scene:
    """Return a random training scene."""
    position_mm = np.array([*rng.normal(0, [0.12, 0.1]), 1.0]) * sample_log_uniform(rng, 330, 900)
    pose_scale = 1.0 if rng.random() < 0.75 else 1.8
    rotation_vector_rad = np.radians(rng.normal([-3, 0, 0], np.array([11, 11, 5]) * pose_scale))
    rotation = build_head_rotation(position_mm, np.clip(rotation_vector_rad, -0.75, 0.75))
    gaze = _sample_gaze_direction(rng, position_mm, rotation)
    closure = np.zeros(2)
    if rng.random() < _BLINK_PROBABILITY:
        closure = np.minimum(rng.uniform(0.3, 1.5) + rng.normal(0, 0.05, 2), 1.0)
    return Scene(
        head_rotation=rotation,
        head_position_mm=position_mm,
        target_mm=position_mm + gaze * position_mm[2] * rng.uniform(0.95, 1.25),
        lighting=sample_lighting(rng, rotation, position_mm),
        closure=closure,
        expression={
            "ptosis": rng.normal(0, 0.05),
            "eyeSquint": rng.normal(0, 0.14),
            "cheekSquint": rng.exponential(0.1),
            "browDown": rng.exponential(0.15),
            "browInnerUp": rng.exponential(0.1),
            "browOuterUp": rng.exponential(0.1),
        },
        pupil_radius_mm=rng.uniform(1.1, 3.2),
        glasses_slip_mm=rng.exponential(2.0),
    )


def sample_lighting(
    rng: np.random.Generator, head_rotation: Array, head_position_mm: Array
) -> Lighting:
    """Return random key, fill, ambient and screen lights."""
    uniform = rng.uniform

    def sample_colour(intensity: float) -> Array:
        return intensity * rng.normal(1, 0.07, 3)

    key_direction = _build_direction(rng.normal(0, 0.8), np.clip(rng.normal(0.4, 0.45), -0.5, 1.35))
    screen_mm = np.array([rng.normal(0, 60), rng.normal(90, 90), 0.0])
    uniforms = {
        "key_colour": sample_colour(sample_log_uniform(rng, 0.08, 1.8)),
        "key_parameters": [
            uniform(0.3, 3.5),
            sample_log_uniform(rng, 0.05, 0.4),
            uniform(0, 1.2) ** 3,
        ],
        "fill_direction": _build_direction(rng.normal(0, 0.9), rng.normal(0.1, 0.4)),
        "fill_colour": sample_colour(uniform(0, 0.6)),
        "ambient": [*sample_colour(uniform(0.1, 0.8)), uniform(0.0, 0.5)],
        "screen_direction": normalise_vectors(screen_mm - head_position_mm) @ head_rotation,
        "screen_parameters": [
            *uniform([0.15, 0.1], [0.5, 0.3]),
            sample_log_uniform(rng, 0.004, 0.35),
        ],
        "environment": [sample_log_uniform(rng, 0.003, 0.07), *rng.random(2)],
        "lid_shadow": uniform([0.8, 0.25], [3.5, 0.9]),
    }
    return Lighting(key_direction, uniforms)


def _sample_gaze_direction(
    rng: np.random.Generator, head_position_mm: Array, head_rotation: Array
) -> Array:
    """Sample a direction in camera space, rejecting those outside the eyes' range."""
    view_rotation = build_rotation(head_position_mm, _X_AXIS)
    scale = 1.0 if rng.random() < 0.55 else 0.7
    while True:
        tangents = rng.uniform([-0.65, -0.4], [0.65, 0.7])  # most screens are below their camera
        gaze = normalise_vectors(np.array([*tangents * scale, -1.0])) @ view_rotation
        yaw_sine, pitch_sine, _ = gaze @ head_rotation
        if abs(yaw_sine) < _MAX_YAW_SINE and _MIN_PITCH_SINE < pitch_sine < _MAX_PITCH_SINE:
            return gaze


def _build_direction(azimuth_rad: float, elevation_rad: float) -> Array:
    radius = np.cos(elevation_rad)
    return np.array(
        [radius * np.sin(azimuth_rad), np.sin(elevation_rad), radius * np.cos(azimuth_rad)]
    )
