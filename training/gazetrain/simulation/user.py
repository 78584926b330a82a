"""A simulated webcam view of an avatar in front of a screen."""

import math

import cv2
import numpy as np

from gazecore import Frame, Screen
from gazecore.arrays import Array, Image
from gazecore.estimation import build_camera_matrix
from gazecore.sources import add_glare, add_noise, reduce_exposure
from gazetrain.rendering.avatar import pose_avatar, sample_avatar
from gazetrain.rendering.renderer import Renderer, crop_camera_matrix
from gazetrain.rendering.scene import (
    Scene,
    build_head_rotation,
    compute_screen_point_mm,
    sample_lighting,
)
from gazetrain.simulation.behaviour import (
    Disturbance,
    DisturbanceSchedule,
    EyeMovementModel,
    SmoothNoise,
)

_FPS = 12
_FRAME_SIZE_PX = (640, 480)
_HEAD_ROI_SIZE_PX = (256, 320)
_SWAY_STD_MM = np.array([6.0, 3.0, 8.0])
_SWAY_STD_RAD = 0.02
_MOVEMENT_STD_MM = np.array([55.0, 25.0, 60.0])
_MOVEMENT_STD_RAD = np.array([0.16, 0.26, 0.1])
_TARGET_FACE_BRIGHTNESS = 120.0
_BACKGROUND_GREY = 0.4
_SENSOR_NOISE_STD = 2.0
_HELD_OUT_SEED_KEY = 2**31  # no training shard has this index


class RenderedUser:
    """A random avatar, screen and camera. Only the screen's resolution is known to the tracker."""

    screen = Screen(1920, 1080)

    def __init__(self, renderer: Renderer, seed: int) -> None:
        rng = np.random.default_rng([seed, _HELD_OUT_SEED_KEY])
        self.avatar = sample_avatar(renderer.mesh, rng)
        self.disturbance = Disturbance.NONE  # in the last frame
        self._rng = rng
        self._renderer = renderer
        width_mm = rng.uniform(290, 530)
        self._screen_size_mm = width_mm * np.divide(self.screen.size_px, self.screen.width_px)
        self._rest_position_mm = rng.normal((0, 10, 300 + 0.65 * width_mm), (20, 20, 30))
        self._rest_rotation_rad = rng.normal((0.1, 0, 0), (0.07, 0.04, 0.03))
        self._camera_matrix = build_camera_matrix(*_FRAME_SIZE_PX)
        self._camera_matrix[[0, 1], [0, 1]] *= rng.uniform(0.9, 1.15)
        rotation = build_head_rotation(self._rest_position_mm, self._rest_rotation_rad)
        self._lighting = sample_lighting(rng, rotation, self._rest_position_mm)
        self._eyes = EyeMovementModel(self._screen_size_mm / 2, self._rest_position_mm[2], rng)
        self._sway = SmoothNoise(6, 6.0, rng)
        self._movement = SmoothNoise(6, 5.0, rng)
        self._schedule = DisturbanceSchedule(math.inf, rng)
        self._disturbance_rng = rng.spawn(1)[0]
        self._gain: float | None = None
        self._frame_index = 0

    @property
    def t_s(self) -> float:
        """The time of the next frame."""
        return self._frame_index / _FPS

    def set_gaze_target(self, target_px: tuple[float, float]) -> None:
        """Start a saccade to `target_px` on the screen."""
        target_mm = np.divide(target_px, self.screen.size_px) * self._screen_size_mm
        self._eyes.set_target(target_mm, self.t_s)

    def advance_time(self, duration_s: float) -> None:
        """Skip the frames of `duration_s`."""
        self._frame_index += round(duration_s * _FPS)

    def start_disturbances(self) -> None:
        """Add random glare, dim light and head movement to the following frames."""
        self._schedule = DisturbanceSchedule(self.t_s, self._disturbance_rng)

    def render_next_frame(self) -> Frame:
        """Return the frame at `t_s`, and advance the time by one frame."""
        self.disturbance, strength = self._schedule.advance_to(self.t_s)
        movement_strength = strength if self.disturbance is Disturbance.HEAD_MOVEMENT else 0.0
        scene = self._build_scene(movement_strength)
        posed = pose_avatar(self.avatar, scene)
        self._renderer.load_avatar(posed)
        image = self._render_image(self._project_points(scene.head_position_mm))
        if self.disturbance is Disturbance.GLARE:
            eyes_px = self._project_points(scene.to_camera_space(posed.eyeballs.iris_mm))
            episode_rng = np.random.default_rng(self._schedule.episode_seed)
            image = add_glare(image, eyes_px, strength, episode_rng)
        elif self.disturbance is Disturbance.DIM_LIGHT:
            image = reduce_exposure(image, strength, self._rng)
        frame = Frame(self._frame_index, self.t_s, add_noise(image, _SENSOR_NOISE_STD, self._rng))
        self._frame_index += 1
        return frame

    def _build_scene(self, movement_strength: float) -> Scene:
        sway = self._sway.compute_value(self.t_s)
        movement = movement_strength * self._movement.compute_value(self.t_s)
        position_mm = (
            self._rest_position_mm + sway[:3] * _SWAY_STD_MM + movement[:3] * _MOVEMENT_STD_MM
        )
        rotation_rad = (
            self._rest_rotation_rad + sway[3:] * _SWAY_STD_RAD + movement[3:] * _MOVEMENT_STD_RAD
        )
        gaze_fraction = self._eyes.compute_gaze_point_mm(self.t_s) / self._screen_size_mm
        return Scene(
            head_rotation=build_head_rotation(position_mm, rotation_rad),
            head_position_mm=position_mm,
            target_mm=compute_screen_point_mm(gaze_fraction, self._screen_size_mm),
            lighting=self._lighting,
            closure=np.full(2, self._eyes.compute_closure(self.t_s)),
        )

    def _project_points(self, points_mm: Array) -> Array:
        homogeneous = points_mm @ self._camera_matrix.T
        return homogeneous[..., :2] / homogeneous[..., 2:]

    def _render_image(self, head_px: Array) -> Image:
        """Render only a region around `head_px`, which saves most of the time."""
        width_px, height_px = _HEAD_ROI_SIZE_PX
        corner_px = head_px - (width_px / 2, 0.45 * height_px)
        max_corner_px = np.subtract(_FRAME_SIZE_PX, _HEAD_ROI_SIZE_PX)
        left, top = np.clip(corner_px, 0, max_corner_px).astype(int)
        roi_matrix = crop_camera_matrix(self._camera_matrix, left, top)
        roi = self._renderer.render_image(roi_matrix, _HEAD_ROI_SIZE_PX, _BACKGROUND_GREY)
        if self._gain is None:  # automatic exposure, metered once on the centre of the face
            rows = slice(height_px * 2 // 5, height_px * 3 // 5)
            columns = slice(width_px * 2 // 5, -width_px * 2 // 5)
            self._gain = math.sqrt(_TARGET_FACE_BRIGHTNESS / roi[rows, columns].mean())
        image = np.full((*_FRAME_SIZE_PX[::-1], 3), round(255 * _BACKGROUND_GREY), np.uint8)
        image[top : top + height_px, left : left + width_px] = roi
        return np.asarray(cv2.convertScaleAbs(image, alpha=self._gain), np.uint8)
