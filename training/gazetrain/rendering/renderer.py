"""Renders a posed avatar through any pinhole camera."""

import cv2
import moderngl
import numpy as np

from gazecore.arrays import Array, Image, Indices
from gazecore.geometry import build_rotation
from gazetrain.rendering.appearance import Glasses
from gazetrain.rendering.avatar import PosedAvatar
from gazetrain.rendering.gl_context import Drawable, GlContext, Uniforms
from gazetrain.rendering.mesh import LID_POINT_COUNT, OUTWARD_SIGNS, HeadMesh
from gazetrain.rendering.scene import Scene

_SUPERSAMPLING = 1.5
_HALF_DEPTH_MM = 150.0
# The shadow map's half width in millimetres, and its size in pixels.
_EYE_SHADOW_MAP = (85.0, 96)
_HEAD_SHADOW_MAP = (260.0, 384)
_EYE_SURFACE_ROW_COUNT = 5
_LENS_QUAD_MM = np.array([[[-34.0, -28.0], [38.0, -28.0]], [[-34.0, 28.0], [38.0, 28.0]]])
_LENS_WRAP_RAD = 0.08
_LENS_TILT_RAD = 0.12


class Renderer:
    """The OpenGL context and drawables for avatars of one mesh."""

    def __init__(self, mesh: HeadMesh) -> None:
        self.mesh = mesh
        self._shadow_extent_mm, shadow_map_px = (
            _HEAD_SHADOW_MAP if mesh.is_whole_head else _EYE_SHADOW_MAP
        )
        self._context = GlContext(shadow_map_px)
        self._shadow_caster = Drawable(self._context, "depth")
        self._skin = Drawable(self._context, "skin")
        self._eyes = [Drawable(self._context, "eye") for _ in range(2)]
        self._lashes = Drawable(self._context, "lash", moderngl.LINES)
        self._glasses = Drawable(self._context, "glasses")

        # Sorted from right to left, so that a view of one eye can skip the other half of the face.
        centroids_x_mm = mesh.neutral_mm[mesh.triangles, 0].mean(axis=1)
        sorted_triangles = mesh.triangles[np.argsort(centroids_x_mm)]
        self._half_face_index_count = 3 * int((centroids_x_mm < 8).sum())
        self._skin.set_triangles(sorted_triangles)
        self._shadow_caster.set_triangles(sorted_triangles)
        self._skin.set_attributes(
            coordinates=np.column_stack([mesh.neutral_mm[:, :2], mesh.lid_coordinates])
        )
        for eye in self._eyes:
            eye.set_triangles(_triangulate_grid(_EYE_SURFACE_ROW_COUNT, LID_POINT_COUNT))
        quad = _triangulate_grid(2, 2)
        self._glasses.set_triangles(np.concatenate([quad, quad + 4]))

    def load_avatar(self, posed: PosedAvatar) -> None:
        """Upload `posed` and render its shadow map, for the following calls of `render_image`."""
        self._posed = posed
        self._upload_geometry(posed)
        anatomy = posed.avatar.anatomy
        scene = posed.scene
        shadow_from_head = _build_shadow_matrix(
            scene.lighting.key_direction,
            posed.eyeballs.pivots_mm.mean(axis=0),
            self._shadow_extent_mm,
        )
        radii_mm = (anatomy.eyeball_radius_mm, anatomy.cornea_radius_mm, anatomy.iris_radius_mm)
        uniforms: Uniforms = {
            **posed.avatar.appearance.uniforms,
            **scene.lighting.uniforms,
            "radii": (*radii_mm, scene.pupil_radius_mm),
            "camera": scene.to_head_space(np.zeros(3)),
            "key_direction": scene.lighting.key_direction,
            "shadow_from_head": shadow_from_head,
        }
        for drawable in (self._skin, self._lashes, *self._eyes):
            drawable.set_uniforms(uniforms)
        self._context.begin_shadow_pass()
        self._shadow_caster.draw(shadow_from_head)
        if glasses := posed.avatar.appearance.glasses:
            eyes_mm = anatomy.get_eye_corners_mm(anatomy.vertices_mm).mean(axis=1)
            quads = _build_lens_quads(glasses, eyes_mm, scene.glasses_slip_mm)
            self._glasses.set_attributes(**quads)
            self._glasses.set_uniforms({**uniforms, **glasses.uniforms, "is_shadow_pass": 1})
            self._glasses.draw(shadow_from_head)
            self._glasses.set_uniforms({"is_shadow_pass": 0})

    def render_image(
        self,
        camera_matrix: Array,
        size_px: tuple[int, int],
        background_grey: float,
        eye_index: int | None = None,
    ) -> Image:
        """Return a BGR image. `eye_index` (0 for the right) draws only that half of the face."""
        clip_from_head = _build_clip_matrix(self._posed.scene, camera_matrix, size_px)
        render_size_px = (round(size_px[0] * _SUPERSAMPLING), round(size_px[1] * _SUPERSAMPLING))
        self._context.begin_colour_pass(render_size_px, background_grey)
        if eye_index is None:
            with self._context.cull_back_faces():
                self._skin.draw(clip_from_head)
        else:
            index_count = self._half_face_index_count
            first_index = 0 if eye_index == 0 else self.mesh.triangles.size - index_count
            self._skin.draw(clip_from_head, first_index, index_count)
        for eye in self._eyes:
            eye.draw(clip_from_head)
        self._context.enable_blending()
        self._lashes.draw(clip_from_head)
        if self._posed.avatar.appearance.glasses:
            self._glasses.draw(clip_from_head)
        image = cv2.resize(self._context.read_rgba(), size_px, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGBA2BGR), np.uint8)

    def _upload_geometry(self, posed: PosedAvatar) -> None:
        appearance = posed.avatar.appearance
        eyeballs = posed.eyeballs
        lids_mm = posed.vertices_mm[self.mesh.lids]
        self._shadow_caster.set_attributes(position=posed.vertices_mm)
        self._skin.set_attributes(
            position=posed.vertices_mm,
            normal=self.mesh.compute_normals(posed.vertices_mm),
            albedo=appearance.albedo,
        )
        self._lashes.set_attributes(
            position=appearance.lashes.build_segments_mm(lids_mm, eyeballs.pivots_mm)
        )
        for index, eye in enumerate(self._eyes):
            eye.set_attributes(**_build_eye_surface(lids_mm[index]))
            eye.set_uniforms(
                {"eye_from_head": eyeballs.axes[index], "eye_centre": eyeballs.centres_mm[index]}
            )


def crop_camera_matrix(camera_matrix: Array, left_px: int, top_px: int) -> Array:
    """Return the camera matrix of the image region that starts at (`left_px`, `top_px`)."""
    return camera_matrix - np.outer([left_px, top_px, 0], [0, 0, 1])


def _triangulate_grid(row_count: int, column_count: int) -> Indices:
    indices = np.arange(row_count * column_count).reshape(row_count, column_count)
    top_left = indices[:-1, :-1].reshape(-1, 1)
    return np.concatenate(
        [top_left + (0, 1, column_count), top_left + (1, column_count + 1, column_count)]
    )


def _build_eye_surface(lids_mm: Array) -> dict[str, Array]:
    """Return the attributes of a convex surface across the opening, with edges behind the lids."""
    upper_mm, lower_mm = lids_mm
    opening_mm = np.maximum(upper_mm[:, 1] - lower_mm[:, 1], 0)
    middle_mm = (upper_mm + lower_mm) / 2 + np.outer(opening_mm, (0, 0, 0.12))
    surface_mm = np.stack(
        [upper_mm + (0, 0.8, -0.9), upper_mm, middle_mm, lower_mm, lower_mm - (0, 0.8, 0.9)]
    )
    coordinates = np.zeros((_EYE_SURFACE_ROW_COUNT, LID_POINT_COUNT, 4))
    coordinates[..., 0] = upper_mm[:, 1] - surface_mm[..., 1]
    coordinates[..., 1] = surface_mm[..., 1] - lower_mm[:, 1]
    coordinates[..., 2] = (upper_mm[:, 0] - upper_mm[-1, 0]) / (upper_mm[0, 0] - upper_mm[-1, 0])
    return {"position": surface_mm, "coordinates": coordinates}


def _build_lens_quads(glasses: Glasses, eyes_mm: Array, slip_mm: float) -> dict[str, Array]:
    """Return the attributes of a quad for each lens, with face-form wrap and pantoscopic tilt."""
    signs = OUTWARD_SIGNS[:, None, None]
    outward_mm, upward_mm, _ = np.broadcast_arrays(*np.moveaxis(_LENS_QUAD_MM, -1, 0), signs)
    forward_mm = _LENS_TILT_RAD * upward_mm - _LENS_WRAP_RAD * outward_mm
    offsets_mm = np.stack([outward_mm, upward_mm, forward_mm], axis=-1)
    offsets_mm += glasses.offset_mm + np.array([0, -1, 0.5]) * slip_mm
    offsets_mm[..., 0] *= signs
    normals = np.full_like(offsets_mm, (_LENS_WRAP_RAD, -_LENS_TILT_RAD, 1.0))
    normals[..., 0] *= signs
    return {
        "position": eyes_mm[:, None, None] + offsets_mm,
        "normal": normals,
        "coordinates": np.stack([outward_mm, upward_mm, outward_mm * signs, upward_mm], axis=-1),
    }


def _build_shadow_matrix(light_direction: Array, centre_mm: Array, extent_mm: float) -> Array:
    """Return the orthographic projection from head space along `light_direction`."""
    extents_mm = np.array([extent_mm, extent_mm, max(extent_mm, _HALF_DEPTH_MM)])
    axes = build_rotation(-light_direction, np.array([1.0, 0.01, 0.0])) / extents_mm[:, None]
    return np.block([[axes, -axes @ centre_mm[:, None]], [np.zeros(3), 1.0]])


def _build_clip_matrix(scene: Scene, camera_matrix: Array, size_px: tuple[int, int]) -> Array:
    """Return the perspective projection from head space, with the depth range around the head."""
    camera_from_head = np.column_stack([scene.head_rotation, scene.to_camera_space(np.zeros(3))])
    x_row, y_row, depth_row = camera_matrix @ camera_from_head
    head_depth_mm = camera_matrix[2] @ scene.head_position_mm
    clip_x = (2 * x_row + depth_row) / size_px[0] - depth_row
    clip_y = (2 * y_row + depth_row) / size_px[1] - depth_row
    clip_z = (depth_row - (0, 0, 0, head_depth_mm)) * head_depth_mm / (2 * _HALF_DEPTH_MM)
    return np.stack([clip_x, clip_y, clip_z, depth_row])
