"""The geometry of a random face, and the motion of its eyes and lids."""

from dataclasses import dataclass

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import build_rotation, norm, normalise_vectors
from gazetrain.rendering.head_model import EXPRESSION_NAMES
from gazetrain.rendering.mesh import (
    LID_POINT_COUNT,
    NEUTRAL_EYE_CENTRE_MM,
    OUTWARD_SIGNS,
    HeadMesh,
)

_X_AXIS = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True)
class EyeballPose:
    """The pose of both eyeballs in head space."""

    pivots_mm: Array  # (2, 3): the gaze origins
    centres_mm: Array  # (2, 3): the centres of the scleral spheres
    axes: Array  # (2, 3, 3): the last row is the optical axis
    iris_mm: Array  # (2, 3)


class Anatomy:
    """A random identity: its skin vertices, eyeballs and lid behaviour."""

    def __init__(self, mesh: HeadMesh, rng: np.random.Generator) -> None:
        self._mesh = mesh
        weights = rng.normal(0, rng.uniform(0.6, 1.2), len(mesh.identity_modes_mm))
        identity_offsets_mm = np.tensordot(weights.astype(np.float32), mesh.identity_modes_mm, 1)
        identity_mm = mesh.neutral_mm + identity_offsets_mm
        socket_offsets_mm, lid_offsets_mm = _sample_eye_shape_offsets(mesh, rng)
        base_mm = identity_mm + socket_offsets_mm
        self.vertices_mm: Array = (base_mm + lid_offsets_mm).astype(np.float32)

        self.eyeball_radius_mm = rng.normal(12.0, 0.4)
        self.cornea_radius_mm = rng.normal(7.8, 0.22)
        self.iris_radius_mm = rng.normal(5.85, 0.3)
        # The lids rest on the eyeball, so it is behind the centre of their opening.
        opening_centres_mm = base_mm[mesh.lids[:, :, 2:-2]].mean(axis=(1, 2))
        offsets_mm = rng.normal([0.0, 1.7, 0.4], [0.35, 0.4, 0.4]) + rng.normal(0, 0.12, (2, 3))
        offsets_mm[:, 0] *= OUTWARD_SIGNS
        self.pivots_mm = opening_centres_mm + offsets_mm - (0, 0, self.eyeball_radius_mm)
        # An eye yaws about a point behind its centre, and pitches about a point near it.
        self._pivot_to_centre_mm = rng.normal([0.8, -0.2, 0.0], [0.6, 0.6, 0.0])
        # Angle kappa: the optical axis points outward of the visual axis, and slightly up.
        self._kappa_rad = np.radians(rng.normal([3.5, 0.5], 1.2) + rng.normal(0, 0.5, (2, 2)))
        self._kappa_rad[:, 0] *= OUTWARD_SIGNS

        self._ptosis = rng.normal(0.02, 0.09) + rng.normal(0, 0.02, 2)
        self._squint = max(rng.normal(0.1, 0.25), -0.3)
        self._lid_pitch_gain = rng.uniform(0.65, 1.25)
        self._lower_lid_pitch_gain = rng.uniform(0.0, 1.1)

    def get_eye_corners_mm(self, vertices_mm: Array) -> Array:
        """Return the eye corners, with shape (eye, outer or inner, 3)."""
        return vertices_mm[self._mesh.lids[:, 0, [0, -1]]]

    def get_lid_midpoints_mm(self, vertices_mm: Array) -> Array:
        """Return the midpoints of the lid margins, with shape (eye, upper or lower, 3)."""
        return vertices_mm[self._mesh.lids[:, :, LID_POINT_COUNT // 2]]

    def compute_opening_mm(self, vertices_mm: Array) -> Array:
        """Return each eye's vertical distance between the lid midpoints."""
        upper_mm, lower_mm = self.get_lid_midpoints_mm(vertices_mm)[:, :, 1].T
        return np.asarray(upper_mm - lower_mm)

    def rotate_eyeballs(self, visual_axes: Array) -> EyeballPose:
        """Return the pose for each eye's unit visual axis."""
        visual_frames = build_rotation(visual_axes, _X_AXIS)
        kappa_offsets = np.einsum("ea,eax->ex", self._kappa_rad, visual_frames[:, :2])
        optical_axes = normalise_vectors(visual_axes + kappa_offsets)
        centres_mm = self.pivots_mm + optical_axes * self._pivot_to_centre_mm
        iris_depth_mm = np.sqrt(self.eyeball_radius_mm**2 - self.iris_radius_mm**2)
        return EyeballPose(
            self.pivots_mm,
            centres_mm,
            build_rotation(optical_axes, _X_AXIS),
            centres_mm + optical_axes * iris_depth_mm,
        )

    def deform_skin(
        self, visual_axes: Array, closure: Array, expression: dict[str, float]
    ) -> Array:
        """Return the vertices, with lids that follow the gaze. A `closure` of 1 closes an eye."""
        yaw_rad = np.arctan2(visual_axes[:, 0], visual_axes[:, 2])
        outward_weight = yaw_rad * OUTWARD_SIGNS / np.radians(35)
        lid_pitch_rad = np.arcsin(visual_axes[:, 1]) * self._lid_pitch_gain
        ptosis = self._ptosis + expression.get("ptosis", 0.0)
        gaze_weights = {
            "eyeLookOut": np.maximum(outward_weight, 0),
            "eyeLookIn": np.maximum(-outward_weight, 0),
            "eyeLookUp": np.maximum(lid_pitch_rad, 0) / np.radians(28),
            "eyeLookDown": np.maximum(-lid_pitch_rad, 0) / np.radians(45),
            "eyeBlink": np.maximum(ptosis, 0),
            "eyeWide": np.maximum(-ptosis, 0) * 2.5,
            "eyeSquint": self._squint + self._lower_lid_pitch_gain * lid_pitch_rad,
        }
        weights = np.zeros((len(EXPRESSION_NAMES), 2), np.float32)
        for row, name in enumerate(EXPRESSION_NAMES):
            weights[row] = gaze_weights.get(name, 0.0) + expression.get(name, 0.0)
        vertices_mm: Array = self.vertices_mm + np.tensordot(weights, self._mesh.expressions_mm, 2)

        # Lid openings differ, so the blink shape is scaled to each remaining opening.
        blink_mm = self._mesh.expressions_mm[EXPRESSION_NAMES.index("eyeBlink")]
        blink_travel_mm = -self.compute_opening_mm(blink_mm.sum(axis=0))
        opening_mm = self.compute_opening_mm(vertices_mm)
        blink_weights = np.where(opening_mm > 0, closure, 1.0) * opening_mm / blink_travel_mm
        return vertices_mm + np.tensordot(blink_weights.astype(np.float32), blink_mm, 1)


def _sample_eye_shape_offsets(mesh: HeadMesh, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return offsets of the sockets and of the lids, which widen the model's range of eyes."""
    neutral_mm = mesh.neutral_mm
    eye_xy_mm = np.column_stack([abs(neutral_mm[:, 0]), neutral_mm[:, 1]]) - NEUTRAL_EYE_CENTRE_MM
    outward_mm, upward_mm = eye_xy_mm.T
    lid_distance_mm, upper_weight = mesh.lid_coordinates.T
    front_mask = neutral_mm[:, 2] > 60
    is_hooded = rng.random() < 0.4

    sockets_mm = np.zeros_like(neutral_mm)
    protrusion_mm = rng.uniform(0, 5) if is_hooded else rng.normal(0, 1.2)
    sockets_mm[:, 2] = protrusion_mm * np.exp(-((norm(eye_xy_mm) / 27) ** 4)) * front_mask

    lids_mm = np.zeros_like(neutral_mm)
    lid_weight = _compute_gaussian(lid_distance_mm, 0, 9) * front_mask
    stretch = rng.uniform([-0.45, -0.35], [0.0, 0.1]) if is_hooded else rng.normal([0, 0], 0.13)
    slant = rng.normal(0.03 if is_hooded else -0.03, 0.05)
    arch_mm = rng.normal(0.5, 0.3)
    skew = rng.normal(0, 0.15)
    widening = rng.normal(0.05, 0.05)
    lids_mm[:, 1] = lid_weight * upward_mm * np.where(upward_mm > 0, *stretch)
    lids_mm[:, 1] += lid_weight * outward_mm * slant
    lids_mm[:, 1] += lid_weight * _compute_gaussian(outward_mm, 0, 9) * arch_mm
    lids_mm[:, 1] += lid_weight * np.maximum(upward_mm, 0) * np.clip(outward_mm / 13, -1, 1) * skew
    lids_mm[:, 0] = lid_weight * np.sign(neutral_mm[:, 0]) * outward_mm * widening
    if is_hooded:
        inner_weight = lid_weight * _compute_gaussian(outward_mm, -11, 5)
        epicanthic_fold = inner_weight * np.clip(upward_mm / 2 + 1, 0, 1) * rng.uniform(0, 1)
        lids_mm[:, 1] -= 1.6 * epicanthic_fold
        lids_mm[:, 2] += 1.5 * epicanthic_fold
    if is_hooded or rng.random() < 0.3:
        hood = upper_weight * _compute_gaussian(lid_distance_mm, 6.5, 3.5)
        hood = hood * _compute_gaussian(outward_mm, rng.uniform(-3, 8), 18) * front_mask
        lids_mm[:, 1:] += hood[:, None] * rng.uniform([-2.5, 0.0], [0.0, 2.0])
    bulge = (1 - upper_weight) * _compute_gaussian(lid_distance_mm, rng.uniform(3, 7), 2.5)
    bulge = bulge * _compute_gaussian(outward_mm, 0, 13) * front_mask
    lids_mm[:, 2] += bulge * rng.uniform(0, 1.2)
    return sockets_mm, lids_mm


def _compute_gaussian(values: Array, centre: float, width: float) -> Array:
    return np.asarray(np.exp(-(((values - centre) / width) ** 2)))
