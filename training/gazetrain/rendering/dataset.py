"""Renders labelled eye pairs through the tracker's normalised cameras."""

import json
import logging
import math
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from gazecore.errors import OutputError
from gazecore.estimation import GREY_FROM_BGR, INTEROCULAR_MM, EyeCameras
from gazecore.geometry import norm
from gazecore.storage import atomic_write
from gazetrain.data.datasets.renders import SETTINGS_FILE_NAME, get_shard_path
from gazetrain.data.schema import SAMPLE_DTYPE, STORED_SIZE_PX, Samples, label_gaze, label_screen
from gazetrain.rendering.avatar import PosedAvatar, pose_avatar, sample_avatar
from gazetrain.rendering.head_model import load_head_model
from gazetrain.rendering.mesh import HeadMesh
from gazetrain.rendering.renderer import Renderer
from gazetrain.rendering.scene import sample_scene

logger = logging.getLogger(__name__)

_SUBJECTS_PER_SHARD = 20
# For the screen error model: a 24-inch monitor in the camera's plane.
_SCREEN_CORNERS_MM = np.array([(265, 10, 0), (-265, 10, 0), (265, 310, 0)])


@dataclass(frozen=True)
class RenderSettings:
    """The settings that determine every shard. Field names are the keys of render.json."""

    seed: int
    frames_per_person: int


def render_dataset(
    head_model_path: Path,
    output_directory: Path,
    subject_count: int,
    settings: RenderSettings,
    worker_count: int,
) -> None:
    """Render the shards that `output_directory` lacks, so that a run can resume or be extended."""
    load_head_model(head_model_path)  # fails before anything is written
    _write_settings(output_directory, settings)
    shard_count = math.ceil(subject_count / _SUBJECTS_PER_SHARD)
    missing_indices = [
        index
        for index in range(shard_count)
        if not get_shard_path(output_directory, index).exists()
    ]
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads are slower on images this small
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    render_shard = partial(_render_shard, head_model_path, output_directory, settings)
    completed_count = shard_count - len(missing_indices)
    with ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn")) as pool:
        for _ in pool.map(render_shard, missing_indices):
            completed_count += 1
            logger.info(
                "rendered %d of %d people",
                completed_count * _SUBJECTS_PER_SHARD,
                shard_count * _SUBJECTS_PER_SHARD,
            )


def render_sample(renderer: Renderer, posed: PosedAvatar, rng: np.random.Generator) -> Samples:
    """Return both eye crops of `posed`, with every label."""
    avatar = posed.avatar
    scene = posed.scene
    corners_mm = avatar.anatomy.get_eye_corners_mm(posed.vertices_mm)
    eyes_mm = scene.to_camera_space(corners_mm.mean(axis=1))
    # The tracker assumes one interocular distance for everyone, which scales its depth estimate.
    scale = INTEROCULAR_MM / norm(eyes_mm[1] - eyes_mm[0])
    cameras = EyeCameras.from_eye_positions(eyes_mm * scale)

    sample = np.zeros((), SAMPLE_DTYPE)
    renderer.load_avatar(posed)
    grey_from_bgr = rng.dirichlet(8 * GREY_FROM_BGR[0] + 0.4)[None]
    background_grey = rng.uniform(0.05, 0.9)
    crop_matrices = cameras.build_crop_matrices(*STORED_SIZE_PX, avatar.magnification)
    for eye_index, matrix in enumerate(crop_matrices):
        image = renderer.render_image(matrix, STORED_SIZE_PX, background_grey, eye_index)
        sample["crops"][eye_index] = cv2.transform(image, grey_from_bgr)

    eyeballs = posed.eyeballs
    centres_mm = np.stack([eyeballs.pivots_mm, eyeballs.iris_mm], axis=1)
    lids_mm = avatar.anatomy.get_lid_midpoints_mm(posed.vertices_mm)
    keypoints_mm = scene.to_camera_space(np.hstack([centres_mm, corners_mm, lids_mm]))
    label_gaze(sample, cameras, scene.to_camera_space(eyeballs.pivots_mm), scene.target_mm)
    label_screen(sample, cameras, _SCREEN_CORNERS_MM * scale)
    sample["head_turn"] = cameras.compute_head_turn(-scene.head_rotation[:, 2])
    sample["keypoints_mm"] = cameras.project_to_crop_mm(keypoints_mm) * avatar.magnification
    sample["opening_mm"] = avatar.anatomy.compute_opening_mm(posed.vertices_mm)
    sample["glasses"] = avatar.appearance.glasses is not None
    sample["skin_darkness"] = avatar.appearance.skin_darkness
    return sample


def _write_settings(directory: Path, settings: RenderSettings) -> None:
    """Write render.json. Raises `OutputError` if it exists with other settings."""
    path = directory / SETTINGS_FILE_NAME
    content = json.dumps({"version": 1, **asdict(settings)}).encode()
    directory.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.read_bytes() != content:
        raise OutputError(f"{directory} was rendered with other settings, which are in {path.name}")
    with atomic_write(path) as file:
        file.write(content)


@cache
def _get_renderer(head_model_path: Path) -> Renderer:
    """Return this worker process's renderer."""
    cv2.setNumThreads(1)
    return Renderer(HeadMesh(load_head_model(head_model_path), whole_head=False))


def _render_shard(
    head_model_path: Path, directory: Path, settings: RenderSettings, index: int
) -> None:
    renderer = _get_renderer(head_model_path)
    rng = np.random.default_rng([settings.seed, index])
    shard = np.zeros((_SUBJECTS_PER_SHARD, settings.frames_per_person), SAMPLE_DTYPE)
    for samples in shard:
        avatar = sample_avatar(renderer.mesh, rng)
        for frame_index in range(len(samples)):
            posed = pose_avatar(avatar, sample_scene(rng))
            samples[frame_index] = render_sample(renderer, posed, rng)
    with atomic_write(get_shard_path(directory, index)) as file:
        np.save(file, shard)
