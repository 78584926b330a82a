"""Angular error without calibration, on real portraits of people who look at the camera."""

import math
from pathlib import Path

import cv2
import numpy as np

from gazebench.arguments import create_parser
from gazebench.tables import format_estimate, print_table
from gazecore import Observation, Tracker, open_source
from gazecore.arrays import Array, Image
from gazecore.geometry import compute_plane_error, norm, normalise_vectors

_NO_FACE_ERROR_DEG = 90.0
_CHEEK_PATCH_SIZE_PX = (9, 9)


def score_portraits(directory: Path, tracker: Tracker) -> tuple[Array, Array]:
    """Return each portrait's error in degrees, and the mean grey level of its cheeks."""
    errors_deg = []
    grey_levels = []
    for frame in open_source(directory).frames():
        if observation := tracker.observe(frame.image_bgr):
            errors_deg.append(_compute_error_deg(observation))
            grey_levels.append(_measure_cheek_level(frame.image_bgr, observation.views.eyes_px))
        else:
            errors_deg.append(_NO_FACE_ERROR_DEG)
            grey_levels.append(np.nan)
    return np.array(errors_deg), np.array(grey_levels)


def _compute_error_deg(observation: Observation) -> float:
    direction_to_camera = -normalise_vectors(observation.origin_mm)
    return math.degrees(math.atan(compute_plane_error(observation.direction, direction_to_camera)))


def _measure_cheek_level(image_bgr: Image, eyes_px: Array) -> float:
    interocular_px = float(norm(eyes_px[1] - eyes_px[0]))
    cheeks_px = eyes_px + (0, 0.5 * interocular_px)
    grey = cv2.cvtColor(image_bgr, cv2.COLOR_BGR2GRAY)
    patches = [cv2.getRectSubPix(grey, _CHEEK_PATCH_SIZE_PX, tuple(centre)) for centre in cheeks_px]
    return float(np.array(patches).mean())


def _format_row(label: str, errors_deg: Array) -> list[str]:
    people = np.arange(len(errors_deg))
    median = format_estimate(lambda rows: float(np.median(errors_deg[rows])), people)
    return [label, str(len(people)), median]


def main() -> None:
    """Print the median error of all portraits, and of each tertile of skin lightness."""
    arguments = create_parser(__doc__, portraits="a directory of images").parse_args()
    with Tracker(arguments.model) as tracker:
        errors_deg, grey_levels = score_portraits(arguments.portraits, tracker)
    tertiles = np.array_split(errors_deg[grey_levels.argsort()], 3)
    labels = ("darkest third of skin", "middle third", "lightest third")
    print_table(
        ["portraits", "people", "median error (°)"],
        [_format_row("all", errors_deg), *map(_format_row, labels, tertiles, strict=True)],
    )
