"""Corner features of the scene behind the user, which reveal a zoom, a pan or a mirror flip."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from gazecore.arrays import Array, Image, Indices

THUMBNAIL_DIAGONAL_PX = 400
_MIN_THUMBNAIL_SIDE_PX = 8  # ORB's image pyramid fails on less
_MAX_FEATURE_COUNT = 500
_DESCRIPTOR_BYTES = 32
# The outline of the head and torso, in interocular distances right of and below the nose bridge.
_PERSON_OUTLINE = np.array(
    [
        (-1.7, -2.4),
        (1.7, -2.4),
        (1.7, 1.4),
        (4.2, 2.4),
        (4.2, 30),
        (-4.2, 30),
        (-4.2, 2.4),
        (-1.7, 1.4),
    ]
)

_PROBE_COUNT = 64
_PROBE_RADIUS_PX = 2  # in the thumbnail
_MIN_PROBE_CONTRAST = 10  # grey levels
_MIN_PROBE_COUNT = 8
_MAX_CHANGED_PROBE_FRACTION = 0.3
_MAX_FACE_SCALE_CHANGE = 0.1
_MIN_KEYFRAME_INTERVAL_S = 0.2
_MAX_KEYFRAME_INTERVAL_S = 30.0


@dataclass(frozen=True, eq=False)
class CornerFeatures:
    """ORB features of one thumbnail."""

    positions: Array  # (n, 2): from the image centre, in image diagonals
    descriptors: Image  # (n, 32)


class Background:
    """The features of a frame outside the user's outline. They are computed on first use."""

    def __init__(self, frame_bgr: Image, eyes_px: Array) -> None:
        frame_size_px = np.array(frame_bgr.shape[1::-1])
        scale = THUMBNAIL_DIAGONAL_PX / math.hypot(*frame_size_px)
        size_px = np.maximum(np.rint(frame_size_px * scale), _MIN_THUMBNAIL_SIDE_PX).astype(int)
        # Linear resizing to twice the size is cheap at any resolution, and halving removes noise.
        oversampled = cv2.resize(frame_bgr, (2 * size_px).tolist())
        grey = cv2.cvtColor(oversampled, cv2.COLOR_BGR2GRAY)
        self.thumbnail = np.asarray(cv2.resize(grey, size_px.tolist()), np.uint8)
        self._eyes_px = eyes_px * scale

    @cached_property
    def features(self) -> CornerFeatures:
        """The features of the frame as captured."""
        return _detect_features(self.thumbnail, self.create_mask())

    @cached_property
    def mirrored_features(self) -> CornerFeatures:
        """The features of the frame flipped left to right."""
        return _detect_features(self.thumbnail[:, ::-1], self.create_mask()[:, ::-1])

    def create_mask(self) -> Image:
        """Return a thumbnail-sized mask that is 0 on the user and 255 elsewhere."""
        right_px = self._eyes_px[1] - self._eyes_px[0]
        axes_px = np.array([right_px, (-right_px[1], right_px[0])])
        outline_px = self._eyes_px.mean(axis=0) + _PERSON_OUTLINE @ axes_px
        mask = np.full_like(self.thumbnail, 255)
        cv2.fillPoly(mask, [outline_px.astype(np.int32)], (0,))
        return mask

    def to_arrays(self) -> dict[str, Any]:
        """Return the features for storage. They include no pixels."""
        return {
            "background_positions": self.features.positions,
            "background_descriptors": self.features.descriptors,
            "mirrored_background_positions": self.mirrored_features.positions,
            "mirrored_background_descriptors": self.mirrored_features.descriptors,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """Invert `to_arrays`. Raises `ValueError` if an array is missing or has a wrong shape."""
        background = cls.__new__(cls)
        background.features = _read_features(arrays, "background")
        background.mirrored_features = _read_features(arrays, "mirrored_background")
        return background


class BackgroundTracker:
    """Shares one `Background` between video frames for as long as the camera's view is constant."""

    def __init__(self) -> None:
        self._keyframe: _Keyframe | None = None

    def track_background(self, frame_bgr: Image, eyes_px: Array, t_s: float) -> Background:
        """Return the background of the frame at `t_s`, whose eyes are at `eyes_px` (2, 2)."""
        if self._keyframe is None or self._keyframe.is_outdated(frame_bgr, eyes_px, t_s):
            self._keyframe = _Keyframe(frame_bgr, eyes_px, t_s)
        return self._keyframe.background


class _Keyframe:
    """A background, with probes: pixel pairs across its edges, which lose contrast if it moves."""

    def __init__(self, frame_bgr: Image, eyes_px: Array, t_s: float) -> None:
        self.background = Background(frame_bgr, eyes_px)
        self._t_s = t_s
        self._shape = frame_bgr.shape
        self._interocular_px = math.dist(*eyes_px)
        probes_px = _find_probes(self.background, frame_bgr.shape[1::-1])
        contrasts = _measure_contrasts(frame_bgr, probes_px)
        is_usable = abs(contrasts) >= _MIN_PROBE_CONTRAST
        self._probes_px = probes_px[is_usable]
        self._contrasts = contrasts[is_usable]

    def is_outdated(self, frame_bgr: Image, eyes_px: Array, t_s: float) -> bool:
        age_s = t_s - self._t_s
        if frame_bgr.shape != self._shape or not 0 <= age_s < _MAX_KEYFRAME_INTERVAL_S:
            return True
        if abs(math.dist(*eyes_px) / self._interocular_px - 1) > _MAX_FACE_SCALE_CHANGE:
            return True
        if age_s < _MIN_KEYFRAME_INTERVAL_S or len(self._contrasts) < _MIN_PROBE_COUNT:
            return False
        is_changed = _measure_contrasts(frame_bgr, self._probes_px) / self._contrasts < 0.4
        return bool(np.count_nonzero(is_changed) > _MAX_CHANGED_PROBE_FRACTION * len(is_changed))


def _detect_features(thumbnail: Image, mask: Image) -> CornerFeatures:
    detector = cv2.ORB.create(
        _MAX_FEATURE_COUNT, scaleFactor=1.15, nlevels=6, edgeThreshold=12, fastThreshold=5
    )
    stretched = cv2.normalize(thumbnail, np.empty_like(thumbnail), 0, 255, cv2.NORM_MINMAX)
    keypoints, descriptors = detector.detectAndCompute(stretched, mask)
    if not keypoints:
        return CornerFeatures(
            np.empty((0, 2), np.float32), np.empty((0, _DESCRIPTOR_BYTES), np.uint8)
        )
    centre_px = (np.array(thumbnail.shape[::-1]) - 1) / 2
    positions = (cv2.KeyPoint.convert(keypoints) - centre_px) / THUMBNAIL_DIAGONAL_PX
    return CornerFeatures(positions.astype(np.float32), np.asarray(descriptors, np.uint8))


def _read_features(arrays: Mapping[str, Any], prefix: str) -> CornerFeatures:
    positions = np.asarray_chkfinite(arrays.get(f"{prefix}_positions", ()), np.float32)
    descriptors = np.asarray(arrays.get(f"{prefix}_descriptors", ()), np.uint8)
    count = positions.size // 2
    expected_shapes = (count, 2), (count, _DESCRIPTOR_BYTES)
    if (positions.shape, descriptors.shape) != expected_shapes or count > 2 * _MAX_FEATURE_COUNT:
        raise ValueError(
            f"{prefix} has positions of shape {positions.shape} "
            f"and descriptors of shape {descriptors.shape}"
        )
    return CornerFeatures(positions, descriptors)


def _find_probes(background: Background, frame_size_px: tuple[int, ...]) -> Indices:
    """Return (probe, end, xy) frame pixels: one horizontal and one vertical probe a corner."""
    thumbnail = background.thumbnail
    corners_px = cv2.goodFeaturesToTrack(
        thumbnail, _PROBE_COUNT, 0.002, 12, mask=background.create_mask()
    )
    centres_px = np.reshape(() if corners_px is None else corners_px, (-1, 1, 1, 2))
    offsets_px = _PROBE_RADIUS_PX * np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]])
    ends_px = (centres_px + offsets_px + 0.5) * frame_size_px / thumbnail.shape[::-1]
    return np.clip(ends_px.reshape(-1, 2, 2), 0, np.subtract(frame_size_px, 1)).astype(int)


def _measure_contrasts(frame_bgr: Image, probes_px: Indices) -> Array:
    green = frame_bgr[probes_px[..., 1], probes_px[..., 0], 1].astype(np.float32)
    return green[:, 0] - green[:, 1]
