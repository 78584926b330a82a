"""The subset of the face mesh that gaze estimation and tracking use."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import cross, normalise_vectors

# Groups of Face Mesh vertex indices, each averaged to one point. The right eye comes first.
_EYE_CORNERS = [[33, 133], [263, 362]]
_IRISES = [[468], [473]]
_UPPER_LIDS = [[160, 159, 158], [387, 386, 385]]
_LOWER_LIDS = [[144, 145, 153], [373, 374, 380]]
# Head pose comes from vertices that speech, a smile or a hand at the chin do not move.
_SIDES = [[33, 127, 162, 21, 234, 116], [263, 356, 389, 251, 454, 345]]
_TOP_AND_BOTTOM = [[10, 151, 109, 338, 67, 297], [2, 98, 327, 164, 205, 425]]
_OUTLINE = [[10], [152], [234], [454]]  # forehead, chin and temples
# Textured vertices at several depths that move with the skull: eye corners, brows and nose.
_ANCHORS = [[33], [133], [362], [263], [55], [285], [105], [334], [168], [4], [98], [327], [2]]

_EYE_MARKS = [*_IRISES, *_UPPER_LIDS, *_LOWER_LIDS]
_GROUPS = [*_EYE_CORNERS, *_SIDES, *_TOP_AND_BOTTOM, *_OUTLINE, *_EYE_MARKS, *_ANCHORS]
VERTEX_INDICES = sorted({index for group in _GROUPS for index in group})
_AVERAGING_MATRIX = np.array([np.isin(VERTEX_INDICES, group) / len(group) for group in _GROUPS])

# Rows of `FaceLandmarks.points_px`.
OUTLINE_ROWS = slice(6, 10)
EYE_MARK_ROWS = slice(10, 16)
ANCHOR_ROWS = slice(16, None)
FLOW_ROWS = slice(10, None)  # the eye marks, then the anchors
EYE_MARK_COUNT = len(_EYE_MARKS)


@dataclass(frozen=True)
class FaceLandmarks:
    """The 3D points of one face, in frame pixels; z is relative depth on the same scale."""

    points_px: Array

    @classmethod
    def from_mesh(cls, vertices_px: Array) -> FaceLandmarks:
        """Create the landmarks from one row for each of `VERTEX_INDICES`."""
        return cls(_AVERAGING_MATRIX @ vertices_px)

    @property
    def eyes_px(self) -> Array:
        """The midpoints of the corners of the right and the left eye, shape (2, 3)."""
        return self.points_px[:2]

    @property
    def marks_px(self) -> Array:
        """The iris centre, upper lid and lower lid of each eye, shape (2, 3, 2)."""
        return self.points_px[EYE_MARK_ROWS, :2].reshape(3, 2, 2).swapaxes(0, 1)

    @property
    def head_x_axis(self) -> Array:
        """The head's unit x axis, viewed along the line from camera to face."""
        return normalise_vectors(self.points_px[3] - self.points_px[2])

    @property
    def head_z_axis(self) -> Array:
        """The head's unit z axis, which points away from the camera, in the same view."""
        spans_px = self.points_px[3:6:2] - self.points_px[2:5:2]
        return normalise_vectors(cross(spans_px[0], spans_px[1]))

    @cached_property
    def centre_px(self) -> Array:
        """The centroid of the anchors in the image plane."""
        return self.points_px[ANCHOR_ROWS, :2].mean(axis=0)

    @cached_property
    def interocular_px(self) -> float:
        """The 3D distance between the eyes, at least 1."""
        return max(math.dist(*self.eyes_px.tolist()), 1.0)
