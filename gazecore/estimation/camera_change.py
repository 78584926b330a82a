"""Measures a zoom, pan or mirror flip of the camera from the background, and reverses it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from gazecore.estimation.background import THUMBNAIL_DIAGONAL_PX, Background, CornerFeatures
from gazecore.estimation.model import NetworkOutput
from gazecore.estimation.normalisation import FOCAL_PER_DIAGONAL, INTEROCULAR_MM, EyeCameras
from gazecore.estimation.observation import Observation
from gazecore.geometry import norm, normalise_vectors

# Lengths are in image diagonals.
_INLIER_DISTANCE = 2 / THUMBNAIL_DIAGONAL_PX
_CELL_SIZE = 6 / THUMBNAIL_DIAGONAL_PX  # one corner is detected at several scales, and counts once
_MIN_INLIER_CELL_COUNT = 8
_MIN_INLIER_SPREAD = 0.04  # a smaller cluster does not determine the scale
_MAX_ROTATION_RAD = 0.1
_SCALE_RANGE = (0.3, 3.3)
_MIN_MIRRORING_RATIO = 2  # of the two orientations' inlier counts; less is a symmetric scene
# Nudging a laptop changes the image by this much, and leaves its calibration valid.
_NEGLIGIBLE_LOG_SCALE = 0.025
_NEGLIGIBLE_SHIFT = 0.04


@dataclass(frozen=True)
class CameraChange:
    """How the image differs from a reference: `position = scale * reference_position + shift`.

    Positions are from the image centre, in image diagonals. If `is_mirrored`, the reference is
    flipped left to right first.
    """

    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)
    is_mirrored: bool = False

    def compose(self, earlier: CameraChange) -> CameraChange:
        """Return the change that equals `earlier` followed by this one."""
        earlier_x = -earlier.shift[0] if self.is_mirrored else earlier.shift[0]
        shift = (
            self.scale * earlier_x + self.shift[0],
            self.scale * earlier.shift[1] + self.shift[1],
        )
        return CameraChange(
            self.scale * earlier.scale, shift, self.is_mirrored != earlier.is_mirrored
        )

    def undo(self, observation: Observation) -> Observation:
        """Return `observation` as the camera would have captured it before the change."""
        if self == NO_CAMERA_CHANGE:
            return observation
        views = observation.views
        network_output = observation.network_output
        eyes_mm = views.cameras.eyes_mm
        positions = FOCAL_PER_DIAGONAL * eyes_mm[:, :2] / eyes_mm[:, 2:]
        positions = (positions - self.shift) / self.scale
        rays = normalise_vectors(np.insert(positions, 2, FOCAL_PER_DIAGONAL, axis=1))
        distance_mm = views.cameras.distance_mm
        eyes = rays * (1 + (distance_mm / distance_mm.mean() - 1) / self.scale)[:, None]
        if self.is_mirrored:  # the left eye's crop is stored mirrored, so the eyes only swap
            eyes = eyes[::-1] * (-1, 1, 1)
            views = replace(
                views,
                crops=views.crops[::-1],
                head_turn=views.head_turn[::-1],
                marks_mm=views.marks_mm[::-1],
            )
            network_output = NetworkOutput(*(row[::-1] for row in vars(network_output).values()))
        cameras = EyeCameras.from_eye_positions(eyes * INTEROCULAR_MM / norm(eyes[1] - eyes[0]))
        return Observation(replace(views, cameras=cameras), network_output, observation.model)


NO_CAMERA_CHANGE = CameraChange()


@lru_cache(maxsize=64)
def measure_camera_change(
    reference: Background | None, current: Background | None
) -> CameraChange | None:
    """Return the change from `reference` to `current`, or None if too few features match."""
    if reference is None or current is None:
        return None
    direct_count, direct = _match_features(reference.features, current.features)
    mirrored_count, mirrored = _match_features(reference.mirrored_features, current.features)
    if direct_count >= max(_MIN_INLIER_CELL_COUNT, _MIN_MIRRORING_RATIO * mirrored_count):
        return direct
    if mirrored_count >= max(_MIN_INLIER_CELL_COUNT, _MIN_MIRRORING_RATIO * direct_count):
        return replace(mirrored, is_mirrored=True)
    return None


def align_observations(
    observations: Iterable[Observation], reference: Background | None
) -> list[Observation]:
    """Return `observations` with every measurable camera change from `reference` reversed."""
    aligned = []
    for observation in observations:
        change = measure_camera_change(reference, observation.background)
        aligned.append(change.undo(observation) if change else observation)
    return aligned


def _match_features(reference: CornerFeatures, current: CornerFeatures) -> tuple[int, CameraChange]:
    """Return the best similarity transform, after the number of cells that hold its inliers."""
    no_match = 0, NO_CAMERA_CHANGE
    if min(len(reference.positions), len(current.positions)) < _MIN_INLIER_CELL_COUNT:
        return no_match
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
    matches = matcher.match(reference.descriptors, current.descriptors)
    if len(matches) < _MIN_INLIER_CELL_COUNT:
        return no_match
    sources = reference.positions[[match.queryIdx for match in matches]]
    destinations = current.positions[[match.trainIdx for match in matches]]
    matrix, inlier_mask = cv2.estimateAffinePartial2D(
        sources, destinations, ransacReprojThreshold=_INLIER_DISTANCE, maxIters=500
    )
    if matrix is None:
        return no_match
    inliers = destinations[inlier_mask.ravel() > 0]
    cosine, sine = matrix[:, 0].tolist()
    scale = math.hypot(cosine, sine)
    is_plausible = (
        _SCALE_RANGE[0] < scale < _SCALE_RANGE[1]
        and abs(math.atan2(sine, cosine)) < _MAX_ROTATION_RAD
        and math.hypot(*inliers.std(axis=0)) > _MIN_INLIER_SPREAD
    )
    if not is_plausible:
        return no_match
    cell_count = len(np.unique(inliers // _CELL_SIZE, axis=0))
    shift_x, shift_y = matrix[:, 2].tolist()
    if (
        abs(math.log(scale)) < _NEGLIGIBLE_LOG_SCALE
        and math.hypot(shift_x, shift_y) < _NEGLIGIBLE_SHIFT
    ):
        return cell_count, NO_CAMERA_CHANGE
    return cell_count, CameraChange(scale, (shift_x, shift_y))
