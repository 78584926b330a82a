import cv2

from gazecore import calibrate
from helpers.samples import CALIBRATION_POINTS, SCREEN, VALIDATION_POINTS, to_pixels


def test_mirrored_asymmetric_face_is_not_confident(tracker, user):
    def render_image(position):
        image = user.render_frame(position)
        image[:, 320:] = cv2.GaussianBlur(image[:, 320:], (0, 0), 2.5) * 0.6
        return image

    observations = [tracker.observe(render_image(position)) for position in CALIBRATION_POINTS]
    profile = calibrate(observations, to_pixels(CALIBRATION_POINTS), SCREEN)
    image = render_image(VALIDATION_POINTS[2])
    assert profile.locate(tracker.observe(image)).is_confident()
    assert not profile.locate(tracker.observe(cv2.flip(image, 1))).is_confident()
