"""Renders the demo's simulated user: one face, and an atlas of its eyes over the screen."""

import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.estimation import build_camera_matrix
from gazecore.geometry import normalise_vectors
from gazecore.storage import atomic_write
from gazetrain.rendering.avatar import pose_avatar, sample_avatar
from gazetrain.rendering.head_model import load_head_model
from gazetrain.rendering.mesh import HeadMesh
from gazetrain.rendering.renderer import Renderer, crop_camera_matrix
from gazetrain.rendering.scene import Lighting, Scene, build_head_rotation, compute_screen_point_mm

_AVATAR_SEED = 1
_FRAME_SIZE_PX = (640, 480)
_TILE_SIZE_PX = (176, 64)
_SCREEN_SIZE_MM = np.array([400.0, 225.0])
_HEAD_POSITION_MM = np.array([0.0, 8.0, 430.0])
_BACKGROUND_GREY = 0.55
_JPEG_QUALITY = 93
_LIGHTING = Lighting(
    key_direction=normalise_vectors(np.array([-0.3, 0.3, 1.0])),
    uniforms={
        "key_colour": [0.6, 0.58, 0.55],
        "key_parameters": [1.0, 0.12, 0.5],
        "fill_direction": normalise_vectors(np.array([0.6, 0.0, 1.0])),
        "fill_colour": [0.25, 0.26, 0.28],
        "ambient": [0.8, 0.8, 0.8, 0.2],
        "screen_direction": normalise_vectors(np.array([0.0, -0.15, 1.0])),
        "screen_parameters": [0.4, 0.22, 0.02],
        "environment": [0.006, 0.3, 0.6],
        "lid_shadow": [1.5, 0.5],
    },
)


def render_demo_frames(
    head_model_path: Path, output_directory: Path, column_count: int = 49, row_count: int = 28
) -> None:
    """Write face.jpg, blink.jpg, layout.json and the atlas eyes.jpg, with a tile for each gaze."""
    renderer = Renderer(HeadMesh(load_head_model(head_model_path), whole_head=True))
    avatar = sample_avatar(renderer.mesh, np.random.default_rng(_AVATAR_SEED))
    base_scene = Scene(
        head_rotation=build_head_rotation(_HEAD_POSITION_MM, np.radians([5.0, 0.0, 0.0])),
        head_position_mm=_HEAD_POSITION_MM,
        target_mm=compute_screen_point_mm(np.array([0.5, 0.5]), _SCREEN_SIZE_MM),
        lighting=_LIGHTING,
    )
    frame_matrix = build_camera_matrix(*_FRAME_SIZE_PX)
    head_px = (frame_matrix @ _HEAD_POSITION_MM)[:2] / _HEAD_POSITION_MM[2]
    left, top = (head_px - np.divide(_TILE_SIZE_PX, 2)).astype(int).tolist()
    tile_matrix = crop_camera_matrix(frame_matrix, left, top)

    def render_scene(scene: Scene, camera_matrix: Array, size_px: tuple[int, int]) -> Image:
        renderer.load_avatar(pose_avatar(avatar, scene))
        return renderer.render_image(camera_matrix, size_px, _BACKGROUND_GREY)

    def render_tile(x: float, y: float) -> Image:
        target_mm = compute_screen_point_mm(np.array([x, y]), _SCREEN_SIZE_MM)
        return render_scene(replace(base_scene, target_mm=target_mm), tile_matrix, _TILE_SIZE_PX)

    face = render_scene(base_scene, frame_matrix, _FRAME_SIZE_PX)
    blink = render_scene(replace(base_scene, closure=np.ones(2)), tile_matrix, _TILE_SIZE_PX)
    atlas_rows = [
        np.hstack([render_tile(x, y) for x in np.linspace(0, 1, column_count)])
        for y in np.linspace(0, 1, row_count)
    ]
    contents = {
        "face.jpg": _encode_jpeg(face),
        "blink.jpg": _encode_jpeg(blink),
        "eyes.jpg": _encode_jpeg(np.vstack(atlas_rows)),
        "layout.json": json.dumps({"eyes_corner_px": [left, top]}).encode(),
    }
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with atomic_write(output_directory / name) as file:
            file.write(content)


def _encode_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
