import cv2
import numpy as np
import pytest

from gazecore import Tracker
from gazecore.interaction.desktop import HeadMotion
from gazedemo.demo import SimulatedUser

SHIFT_PX = 12
MM_PER_IMAGE_PX = 63 / 84  # the simulated user's interocular distance


@pytest.mark.parametrize("orientation", ["upright", "mirrored", "rotated"])
def test_step_follows_user_axes_in_any_camera_orientation(orientation):
    """The user moves to their right, which is the left of an upright image, and down."""
    face_image = SimulatedUser().render_frame((0.5, 0.5))
    motion = HeadMotion()
    total_mm = np.zeros(2)
    with Tracker() as tracker:
        for index in range(SHIFT_PX + 10):
            shift_px = min(index, SHIFT_PX)
            image = np.roll(face_image, (shift_px // 2, -shift_px), axis=(0, 1))
            if orientation == "mirrored":
                image = cv2.flip(image, 1)
            if orientation == "rotated":
                image = cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)
            observation = tracker.observe(image, t=index / 30)
            total_mm += motion.measure_step_mm(observation, index / 30, orientation == "mirrored")
    expected_mm = MM_PER_IMAGE_PX * np.array([SHIFT_PX, SHIFT_PX / 2])
    assert total_mm == pytest.approx(expected_mm, abs=1.5)
