"""A simulated user, as a frame source. The tracker receives only pixels, as from a camera."""

import json
import time
from collections.abc import Generator
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from gazecore import Frame, Profile, Screen, Tracker, calibrate
from gazecore.arrays import Image
from gazecore.calibration import NormalisedPoint, create_target_grid
from gazecore.sources import add_glare, add_noise, read_image, reduce_exposure

_FPS = 30
_FIXATION_FRAME_COUNT = 12
_BLINK_PERIOD_S = 5.0
_BLINK_DURATION_S = 0.17
_SENSOR_NOISE_STD = 1.5
_DIMMING_STRENGTH = 0.95
_GLARE_STRENGTH = 0.97
_GLARE_SEED = 4
_INTEROCULAR_PX = 84
_HEAD_MOTION_PERIOD_S = 3.0
_MAX_ROLL_DEG = 11
_MAX_MOTION_BLUR_PX = 10


class SimulatedUser:
    """A live source that composes each frame from a rendered face and an atlas of eye images.

    Another thread may set `gaze_position`, in fractions of the screen, and the flags
    `eyes_closed`, `glare`, `dim_light` and `head_moving`.
    """

    name = "simulated user"
    is_live = True

    def __init__(self) -> None:
        self.gaze_position: NormalisedPoint = (0.5, 0.5)
        self.eyes_closed = False
        self.glare = False
        self.dim_light = False
        self.head_moving = False

        directory = Path(str(files("gazeassets"))) / "demo"
        self._face_image = _read_cached_image(directory / "face.jpg")
        self._closed_eyes_image = _read_cached_image(directory / "blink.jpg")
        height_px, width_px = self._closed_eyes_image.shape[:2]
        atlas = _read_cached_image(directory / "eyes.jpg")
        row_count = len(atlas) // height_px
        # Indexed by the row and column of the gaze position.
        self._eye_tiles = atlas.reshape(row_count, height_px, -1, width_px, 3).swapaxes(1, 2)
        left_px, top_px = json.loads((directory / "layout.json").read_bytes())["eyes_corner_px"]
        self._tile_region = np.s_[top_px : top_px + height_px, left_px : left_px + width_px]
        tile_centre_px = np.array([left_px + width_px / 2, top_px + height_px / 2])
        self._eye_centres_px = tile_centre_px + np.outer([-0.5, 0.5], [_INTEROCULAR_PX, 0])

    def frames(self) -> Generator[Frame]:
        """Yield degraded frames in real time, without end."""
        rng = np.random.default_rng(0)
        start_s = time.monotonic()
        for index in count():
            time.sleep((start_s - time.monotonic()) % (1 / _FPS))
            t_s = time.monotonic() - start_s
            yield Frame(index, t_s, self.render_degraded_frame(t_s, rng))

    def generate_random_fixations(self) -> Generator[Frame]:
        """Yield degraded frames of fixations at seeded random positions, without waiting."""
        rng = np.random.default_rng(0)
        for index in count():
            if index % _FIXATION_FRAME_COUNT == 0:
                self.gaze_position = (rng.random(), rng.random())
            t_s = index / _FPS
            yield Frame(index, t_s, self.render_degraded_frame(t_s, rng))

    def render_frame(self, gaze_position: NormalisedPoint, eyes_closed: bool = False) -> Image:
        """Return a noise-free image with the atlas tile that is nearest to `gaze_position`."""
        row_count, column_count = self._eye_tiles.shape[:2]
        tile_position = np.clip(gaze_position, 0, 1) * (column_count - 1, row_count - 1)
        column, row = np.rint(tile_position).astype(int)
        tile = self._closed_eyes_image if eyes_closed else self._eye_tiles[row, column]
        image = self._face_image.copy()
        image[self._tile_region] = tile
        return image

    def render_degraded_frame(self, t_s: float, rng: np.random.Generator) -> Image:
        """Return the image at `t_s`, with periodic blinks, sensor noise and the flags' effects."""
        is_blinking = t_s % _BLINK_PERIOD_S > _BLINK_PERIOD_S - _BLINK_DURATION_S
        image = self.render_frame(self.gaze_position, self.eyes_closed or is_blinking)
        if self.glare:
            glare_rng = np.random.default_rng(_GLARE_SEED)
            image = add_glare(image, self._eye_centres_px, _GLARE_STRENGTH, glare_rng)
        if self.head_moving:
            image = _simulate_head_motion(image, t_s)
        if self.dim_light:
            image = reduce_exposure(image, _DIMMING_STRENGTH, rng)
        return add_noise(image, _SENSOR_NOISE_STD, rng)


def create_demo_profile(tracker: Tracker, screen: Screen) -> Profile:
    """Return a profile of the simulated user, calibrated on a 4×4 grid of targets."""
    user = SimulatedUser()
    positions = create_target_grid(4)
    observations = [tracker.observe(user.render_frame(position)) for position in positions]
    return calibrate(observations, np.multiply(positions, screen.size_px), screen)


@cache
def _read_cached_image(path: Path) -> Image:
    """Decoding the atlas takes a third of a second. Callers must not change the result."""
    return read_image(path)


def _simulate_head_motion(image: Image, t_s: float) -> Image:
    """Rotate, scale and blur the whole image, because the atlas has only one head pose."""
    height_px, width_px = image.shape[:2]
    phase = 2 * np.pi * t_s / _HEAD_MOTION_PERIOD_S
    pivot_px = (width_px / 2, 1.2 * height_px)
    scale = 1.05 + 0.1 * np.sin(0.6 * phase)
    transform = cv2.getRotationMatrix2D(pivot_px, _MAX_ROLL_DEG * np.sin(phase), scale)
    warped = cv2.warpAffine(
        image, transform, (width_px, height_px), borderMode=cv2.BORDER_REPLICATE
    )
    blur_width_px = 1 + round(_MAX_MOTION_BLUR_PX * abs(np.cos(phase)))
    return np.asarray(cv2.blur(warped, (blur_width_px, 1)), np.uint8)
