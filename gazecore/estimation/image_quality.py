"""Detects problems with the user's position, the camera or the lighting."""

from enum import Enum, auto

import numpy as np

from gazecore.arrays import Image
from gazecore.estimation.observation import Observation
from gazecore.geometry import DEFAULT_THRESHOLD, norm

_MIN_DISTANCE_MM = 300
_MAX_DISTANCE_MM = 800
_MIN_INTEROCULAR_PX = 45
_IDEAL_EYE_POSITION = (0.5, 0.45)  # fractions of the frame size
_MAX_EYE_OFFSET = (0.25, 0.3)  # fractions of the frame size
_MAX_HEAD_TURN = 0.45  # sine of the angle between the face normal and the camera

# Levels are 8-bit intensities, and ratios are relative to the median level of the eye crops.
_DARK_LEVEL = 45
_BACKLIGHT_LEVEL = 190
_BACKLIGHT_RATIO = 2.2
_GLARE_LEVEL = 210
_GLARE_RATIO = 1.35
_MAX_GLARE_FRACTION = 0.03


class QualityIssue(Enum):
    """A condition that degrades tracking and that the user can correct."""

    NO_FACE = auto()
    TOO_DARK = auto()
    BACKLIT = auto()
    TOO_FAR = auto()
    TOO_CLOSE = auto()
    OFF_CENTRE = auto()
    TURNED = auto()
    GLARE = auto()
    UNCLEAR = auto()  # σ̂ is high, and no other issue explains it


def detect_quality_issues(frame_bgr: Image, observation: Observation | None) -> list[QualityIssue]:
    """Return the issues of one frame, most important first."""
    green_samples: Image = frame_bgr[::8, ::8, 1]
    frame_level = float(np.quantile(green_samples, 0.75))
    if observation is None:
        if frame_level < _DARK_LEVEL:
            return [QualityIssue.NO_FACE, QualityIssue.TOO_DARK]
        return [QualityIssue.NO_FACE]

    eyes = observation.views
    face_level = float(np.median(eyes.crops))
    distance_mm = eyes.cameras.distance_mm.mean()
    is_backlit = frame_level > max(_BACKLIGHT_LEVEL, _BACKLIGHT_RATIO * face_level)
    is_small = norm(eyes.eyes_px[1] - eyes.eyes_px[0]) < _MIN_INTEROCULAR_PX
    eye_offset = abs(eyes.eyes_px.mean(axis=0) / eyes.frame_size_px - _IDEAL_EYE_POSITION)
    glare_mask = eyes.crops > max(_GLARE_LEVEL, _GLARE_RATIO * face_level)
    conditions = {
        QualityIssue.TOO_DARK: face_level < _DARK_LEVEL and not is_backlit,
        QualityIssue.BACKLIT: is_backlit,
        QualityIssue.TOO_FAR: distance_mm > _MAX_DISTANCE_MM or is_small,
        QualityIssue.TOO_CLOSE: distance_mm < _MIN_DISTANCE_MM and not is_small,
        QualityIssue.OFF_CENTRE: (eye_offset > _MAX_EYE_OFFSET).any(),
        QualityIssue.TURNED: norm(eyes.head_turn).mean() > _MAX_HEAD_TURN,
        QualityIssue.GLARE: glare_mask.mean(axis=(1, 2)).max() > _MAX_GLARE_FRACTION,
    }
    issues = [issue for issue, is_present in conditions.items() if is_present]
    has_high_sigma = observation.network_output.min_sigma > DEFAULT_THRESHOLD
    if not issues and has_high_sigma and not observation.eyes_closed:
        return [QualityIssue.UNCLEAR]
    return issues
