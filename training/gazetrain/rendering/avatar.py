"""A synthetic subject, and its pose in a scene."""

from dataclasses import dataclass

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import normalise_vectors
from gazetrain.rendering.anatomy import Anatomy, EyeballPose
from gazetrain.rendering.appearance import Appearance
from gazetrain.rendering.mesh import HeadMesh
from gazetrain.rendering.scene import Scene


@dataclass(frozen=True)
class Avatar:
    """The geometry and materials of one synthetic subject."""

    anatomy: Anatomy
    appearance: Appearance

    @property
    def magnification(self) -> float:
        """The magnification of the glasses, or 1 without glasses."""
        return self.appearance.glasses.magnification if self.appearance.glasses else 1.0


@dataclass(frozen=True)
class PosedAvatar:
    """An avatar that looks at a scene's target. Positions are in head space."""

    avatar: Avatar
    scene: Scene
    vertices_mm: Array
    eyeballs: EyeballPose


def sample_avatar(mesh: HeadMesh, rng: np.random.Generator) -> Avatar:
    """Return a random avatar."""
    return Avatar(Anatomy(mesh, rng), Appearance(mesh, rng))


def pose_avatar(avatar: Avatar, scene: Scene) -> PosedAvatar:
    """Rotate the eyes towards `scene.target_mm`, and deform the skin to match."""
    anatomy = avatar.anatomy
    to_target = normalise_vectors(scene.to_head_space(scene.target_mm) - anatomy.pivots_mm)
    to_camera = normalise_vectors(scene.to_head_space(np.zeros(3)) - anatomy.pivots_mm)
    # Glasses refract the rays to the target and to the camera, which scales the angle between them.
    visual_axes = normalise_vectors(to_camera + avatar.magnification * (to_target - to_camera))
    vertices_mm = anatomy.deform_skin(visual_axes, scene.closure, scene.expression)
    return PosedAvatar(avatar, scene, vertices_mm, anatomy.rotate_eyeballs(visual_axes))
