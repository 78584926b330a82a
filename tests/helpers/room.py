"""The simulated user in front of a textured wall, seen through a camera that can zoom."""

from functools import cache

import cv2
import numpy as np

_SIZE_PX = (640, 480)


@cache
def create_wall(seed):
    rng = np.random.default_rng(seed)
    wall = np.full((*_SIZE_PX[::-1], 3), 150, np.uint8)
    for _ in range(150):
        corner_px = rng.integers((-20, -20), _SIZE_PX)
        opposite_px = corner_px + rng.integers(8, 60, 2)
        cv2.rectangle(wall, corner_px, opposite_px, [int(rng.integers(60, 230))] * 3, -1)
    return cv2.GaussianBlur(wall, (0, 0), 1)


def scale_image(image, scale, shift_px=(0, 0)):
    matrix = cv2.getRotationMatrix2D((320, 240), 0, scale)
    matrix[:, 2] += shift_px
    return cv2.warpAffine(image, matrix, _SIZE_PX, borderMode=cv2.BORDER_REPLICATE)


def place_in_room(image, wall_seed=0, face_scale=1.0):
    """Replace the uniform background of `image`. `face_scale` over 1 is a lean forwards."""
    image = scale_image(image, face_scale)
    is_background = cv2.absdiff(image, np.full_like(image, image[0, 0])).max(axis=2) <= 2
    is_background[150:330, 240:400] = False
    return np.where(is_background[..., None], create_wall(wall_seed), image)
