"""The subset of the head model that is rendered, with its eyelid topology."""

import numpy as np
from scipy.sparse import csr_array

from gazecore.arrays import Array, Indices
from gazecore.geometry import cross, norm
from gazetrain.rendering.head_model import HeadModel

# Vertex indices of the model. Lid margins run from the outer to the inner corner.
_SKIN_VERTICES = slice(0, 11248)
_SOCKET_VERTICES = slice(13294, 14062)
_RIGHT_LID_VERTICES = [
    [25236, 25326, 25243, 25238, 25223, 25219, 25290, 25296, 25308, 25213, 25232],
    [25236, 25321, 25242, 25203, 25202, 25205, 25285, 25291, 25303, 25315, 25258],
]
_LEFT_LID_CANDIDATES = np.arange(25047, 25199)

LID_POINT_COUNT = len(_RIGHT_LID_VERTICES[0])
NEUTRAL_EYE_CENTRE_MM = np.array([31.5, 34.5])  # x and y of the left eye's opening
OUTWARD_SIGNS = np.array([-1.0, 1.0])  # of x, for the right eye and the left eye

_EYE_REGION_MIN_MM = np.array([-80.0, -3.0, 45.0])
_EYE_REGION_MAX_MM = np.array([80.0, 66.0, 140.0])
_MIN_SOCKET_Z_MM = 84.0


class HeadMesh:
    """Skin triangles and lid margins: of the whole head, or only of the region of the eye crops."""

    def __init__(self, model: HeadModel, *, whole_head: bool) -> None:
        self.is_whole_head = whole_head
        triangles = _select_triangles(model, whole_head)
        lids = np.array([_RIGHT_LID_VERTICES, _find_left_lid_vertices(model.neutral_mm)])
        vertices = np.union1d(triangles, lids)

        self.triangles: Indices = np.searchsorted(vertices, triangles).astype(np.int32)
        self.lids: Indices = np.searchsorted(vertices, lids)  # (eye, upper or lower, point)
        self.neutral_mm: Array = model.neutral_mm[vertices].astype(np.float32)
        self.identity_modes_mm: Array = np.array(
            model.identity_modes_mm[:, vertices], np.float32, order="C"
        )
        self.expressions_mm: Array = np.array(
            model.expressions_mm[:, :, vertices], np.float32, order="C"
        )
        self.lid_coordinates: Array = self._compute_lid_coordinates()
        corner_count = self.triangles.size
        triangle_indices = np.arange(corner_count) // 3
        self._incidence_matrix = csr_array(
            (np.ones(corner_count, np.float32), (self.triangles.ravel(), triangle_indices)),
            shape=(len(vertices), len(self.triangles)),
        )

    def compute_normals(self, vertices_mm: Array) -> Array:
        """Return area-weighted vertex normals, which are not of unit length."""
        first, second, third = vertices_mm.take(self.triangles.T, axis=0)
        return np.asarray(self._incidence_matrix @ cross(second - first, third - first))

    def _compute_lid_coordinates(self) -> Array:
        """Return each vertex's distance to the nearest lid margin, and its upper-lid weight."""
        mirrored_mm = np.column_stack([abs(self.neutral_mm[:, 0]), self.neutral_mm[:, 1:]])
        margins_mm = interpolate_lid(self.neutral_mm[self.lids[1]], np.linspace(0, 1, 50))
        to_upper_mm, to_lower_mm = norm(mirrored_mm[:, None, None] - margins_mm).min(axis=2).T
        upper_weight = np.clip(0.5 + (to_lower_mm - to_upper_mm) / 2, 0, 1)
        distance_mm = np.minimum(to_upper_mm, to_lower_mm)
        return np.column_stack([distance_mm, upper_weight]).astype(np.float32)


def interpolate_lid(margins_mm: Array, fractions: Array) -> Array:
    """Return points on `margins_mm` (..., point, 3), from the outer (0) to the inner (1) corner."""
    offsets = fractions[:, None] * (LID_POINT_COUNT - 1) - np.arange(LID_POINT_COUNT)
    return np.asarray(np.maximum(1 - abs(offsets), 0) @ margins_mm)


def _select_triangles(model: HeadModel, whole_head: bool) -> Indices:
    neutral_mm = model.neutral_mm
    is_visible = np.zeros(len(neutral_mm), bool)
    is_visible[_SKIN_VERTICES] = True
    if not whole_head:
        is_visible &= (neutral_mm > _EYE_REGION_MIN_MM).all(axis=1)
        is_visible &= (neutral_mm < _EYE_REGION_MAX_MM).all(axis=1)
    is_visible[_SOCKET_VERTICES] = neutral_mm[_SOCKET_VERTICES, 2] > _MIN_SOCKET_Z_MM
    return model.triangles[is_visible[model.triangles].any(axis=1)]


def _find_left_lid_vertices(neutral_mm: Array) -> Indices:
    mirrored_mm = neutral_mm[_RIGHT_LID_VERTICES][:, :, None] * (-1, 1, 1)
    return _LEFT_LID_CANDIDATES[norm(mirrored_mm - neutral_mm[_LEFT_LID_CANDIDATES]).argmin(2)]
