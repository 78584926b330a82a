import cv2
import numpy as np
import pytest

from gazecore.estimation import QualityIssue, detect_quality_issues
from gazecore.sources import add_glare, read_image


def warp_image(image, scale=1.0, shift_px=0):
    transform = cv2.getRotationMatrix2D((320, 240), 0, scale)
    transform[0, 2] += shift_px
    return cv2.warpAffine(image, transform, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def add_backlight(image):
    backlit = np.full_like(image, 250)
    backlit[40:460, 190:450] = image[40:460, 190:450] * 0.45
    return backlit


DEGRADATIONS = {
    QualityIssue.TOO_FAR: lambda image, _: warp_image(image, scale=0.5),
    QualityIssue.OFF_CENTRE: lambda image, _: warp_image(image, shift_px=190),
    QualityIssue.TOO_DARK: lambda image, _: image // 6,
    QualityIssue.BACKLIT: lambda image, _: add_backlight(image),
    QualityIssue.GLARE: lambda image, eyes_px: add_glare(
        image, eyes_px, 1, np.random.default_rng(0)
    ),
    QualityIssue.NO_FACE: lambda image, _: np.full_like(image, 128),
}


@pytest.mark.parametrize("issue", DEGRADATIONS)
def test_issue_is_detected_only_in_degraded_image(tracker, shared_data, issue):
    results = []
    for path in sorted((shared_data / "london").glob("*.jpg"))[::7]:
        image = read_image(path)
        observation = tracker.observe(image)
        degraded = DEGRADATIONS[issue](image, observation.views.eyes_px)
        results.append(
            issue not in detect_quality_issues(image, observation)
            and issue in detect_quality_issues(degraded, tracker.observe(degraded))
        )
    assert np.mean(results) >= 0.8
