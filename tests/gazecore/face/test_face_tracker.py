"""Tracking with rotated, mirrored and greyscale cameras, and the accuracy of optical flow."""

from itertools import islice

import cv2
import numpy as np
import pytest

from gazecore import Tracker, calibrate, open_source
from gazecore.face import FaceTracker
from gazecore.geometry import compute_plane_error
from helpers.samples import (
    CALIBRATION_POINTS,
    SCREEN,
    VALIDATION_POINTS,
    compute_error_px,
    to_pixels,
)

CAMERA_TRANSFORMS = {
    "rotated 90": lambda image: cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE),
    "rotated 180": lambda image: cv2.rotate(image, cv2.ROTATE_180),
    "rotated 270": lambda image: cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE),
    "mirrored": lambda image: cv2.flip(image, 1),
    "narrow": lambda image: image[:, 160:480],
    "greyscale": lambda image: image[..., [1, 1, 1]],
    "large": lambda image: cv2.resize(image, (1920, 1440)),
}


@pytest.mark.parametrize("camera", CAMERA_TRANSFORMS)
def test_profile_from_stills_applies_to_video(tracker, track_video, user, camera):
    def render_image(position):
        return CAMERA_TRANSFORMS[camera](user.render_frame(position))

    stills = [tracker.observe(render_image(position)) for position in CALIBRATION_POINTS]
    profile = calibrate(stills, to_pixels(CALIBRATION_POINTS), SCREEN)
    images = [render_image(position) for position in VALIDATION_POINTS for _ in range(6)]
    points = map(profile.locate, track_video(images, fps=4)[5::6])
    assert np.mean([*map(compute_error_px, points, VALIDATION_POINTS, strict=True)]) < 100
    assert profile.is_mirrored == (camera == "mirrored")


def test_tracking_continues_after_resolution_change(track_video, user, profile):
    position = VALIDATION_POINTS[0]
    image = user.render_frame(position)
    observations = track_video([image, image, cv2.resize(image, (1280, 960)), image])
    points = map(profile.locate, observations)
    assert max(compute_error_px(point, position) for point in points) < 90


def test_optical_flow_agrees_with_per_frame_mesh(track_video, shared_data):
    frames = open_source(shared_data / "clips" / "cap13.mp4").frames()
    images = [frame.image_bgr for frame in islice(frames, 200)]
    with Tracker() as mesh_tracker:
        mesh_tracker.face_tracker = FaceTracker(use_optical_flow=False)
        references = [mesh_tracker.observe(image, index / 25) for index, image in enumerate(images)]
    errors_rad = [
        compute_plane_error(observation.direction, reference.direction)
        for observation, reference in zip(track_video(images, fps=25), references, strict=True)
    ]
    assert np.degrees(np.median(errors_rad)) < 1
