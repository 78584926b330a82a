"""Test data of the simulated user, and a fake camera driver."""

import math
import os
import time
from itertools import count, product
from pathlib import Path

import cv2
import numpy as np

from gazebench.input_files import record_frames
from gazebench.input_files import write_video as write_video
from gazecore import Frame, GazePoint, Screen

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"
SCREEN = Screen(1920, 1080)
# Fractions of the screen at which the simulated user's atlas has an exact tile.
CALIBRATION_POINTS = [
    (x, y) for y in (2 / 27, 10 / 27, 17 / 27, 25 / 27) for x in (1 / 16, 3 / 8, 5 / 8, 15 / 16)
]
VALIDATION_POINTS = [
    (1 / 4, 6 / 27),
    (3 / 4, 6 / 27),
    (1 / 2, 14 / 27),
    (1 / 4, 21 / 27),
    (3 / 4, 21 / 27),
]

_RECORDING_START_S = 5
_RECORDING_FPS = 10
_CAPTURE_INTERVAL_S = 0.005


def to_pixels(fractions):
    return np.multiply(fractions, SCREEN.size_px)


def compute_error_px(point, fraction):
    return math.dist((point.x, point.y), to_pixels(fraction))


def create_point(x, y, sigma=20.0):
    return GazePoint(x, y, sigma, distance_px=2500.0)


def write_stills(directory, user, fractions=CALIBRATION_POINTS):
    """Write an image for each gaze position in `fractions`, and a targets.csv."""
    directory.mkdir()
    lines = ["image,x,y,screen_w_px,screen_h_px"]
    for index, (x, y) in enumerate(fractions):
        name = f"{index:02d}.jpg"
        _, encoded = cv2.imencode(".jpg", user.render_frame((x, y)))
        (directory / name).write_bytes(encoded)
        lines.append(f"{name},{x:.5f},{y:.5f},{SCREEN.width_px},{SCREEN.height_px}")
    (directory / "targets.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return directory


def write_recording(
    directory,
    tracker,
    user,
    whole_frames=False,
    gaze_positions=CALIBRATION_POINTS,
    frames_per_fixation=3,
):
    """Record a fixation on each of `gaze_positions`, labelled with `CALIBRATION_POINTS`.

    Each fixation starts with one extra frame that has no target. Returns the writer.
    """
    labelled_frames = []
    fixations = zip(gaze_positions, to_pixels(CALIBRATION_POINTS), strict=True)
    for (position, target_px), step in product(fixations, range(1 + frames_per_fixation)):
        index = len(labelled_frames)
        t_s = _RECORDING_START_S + index / _RECORDING_FPS
        frame = Frame(index, t_s, user.render_frame(position))
        labelled_frames.append((frame, tuple(target_px) if step else None))
    return record_frames(directory, tracker, SCREEN, labelled_frames, whole_frames)


class FakeCapture:
    """Replaces `cv2.VideoCapture`, and delivers `images` at up to 200 frames a second.

    An image of None is a failed read.
    """

    def __init__(self, images):
        self._images = iter(images)
        self._image = None
        self.properties = {}

    def isOpened(self):
        return True

    def get(self, key):
        return self.properties.get(key, 0.0)

    def set(self, key, value):
        self.properties[key] = value
        return True

    def grab(self):
        time.sleep(_CAPTURE_INTERVAL_S)
        self._image = next(self._images, None)
        return self._image is not None

    def retrieve(self):
        return True, self._image

    def release(self):
        pass


def generate_noisy_images(image=None):
    """Yield copies of `image`, or of a grey one, of which no two in a row are equal."""
    for index in count():
        noisy = np.full((48, 64, 3), 90, np.uint8) if image is None else image.copy()
        noisy[0, 0] = index % 256
        yield noisy


def run_in_child(function, *arguments):
    """Call `function` in a forked process, and return its ID. It exits with 255 on an exception."""
    if process_id := os.fork():
        return process_id
    status = 255
    try:
        function(*arguments)
        status = 0
    finally:
        os._exit(status)
