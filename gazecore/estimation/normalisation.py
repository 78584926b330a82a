"""Warps each eye into the view of a virtual camera that is aimed at it (thesis section 3.5.1).

The live tracker and the training data share this code. Arrays have a row for
the person's right eye, then the left. The left eye is mirrored, so the nose is always on the
right of a crop.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.face import FaceLandmarks
from gazecore.geometry import build_rotation, compute_ray_direction, norm, normalise_vectors

CROP_WIDTH_PX = 64
CROP_HEIGHT_PX = 40
MM_PER_CROP_PX = 0.7
INTEROCULAR_MM = 63.0
MIRROR = np.array([[1.0, 1.0], [-1.0, 1.0]])  # per eye: signs of a crop's x and y
_PREDICTION_MIRROR = np.tile(MIRROR, 2)
_MIRROR_DIAGONALS = np.array([np.diag([*signs, 0.0]) for signs in MIRROR])
_X_AXIS = np.array([1.0, 0.0, 0.0])
_HALF_STEPS = np.array([[-0.5], [0.5]])

# A diagonal field of view of 70 degrees, usual for webcams. Calibration absorbs the difference.
FOCAL_PER_DIAGONAL = 0.72
# Spectacle coatings reflect mostly blue, so grey is mixed without it.
GREY_FROM_BGR = np.array([[0.0, 0.4, 0.6]])
_MAX_OVERSAMPLING = 6

# The arrays that are stored with a pair of crops. Each key is also a field name.
GEOMETRY_SHAPES = {
    "rotation": (2, 3, 3),
    "distance_mm": (2,),
    "head_turn": (2, 2),
    "marks_mm": (2, 3, 2),
    "frame_size_px": (2,),
}


@dataclass(frozen=True)
class EyeCameras:
    """The two virtual cameras. Fields may have leading axes, such as a frame index."""

    rotation: Array  # (2, 3, 3): rows are the virtual camera's axes in camera space
    distance_mm: Array  # (2,): camera to eye, the thesis's rho

    @classmethod
    def from_eye_positions(cls, eyes_mm: Array) -> EyeCameras:
        """Create cameras aimed at `eyes_mm` (..., 2, 3), with their x axes along the eye line."""
        eye_line_mm = eyes_mm[..., 1:, :] - eyes_mm[..., :1, :]
        return cls(build_rotation(eyes_mm, eye_line_mm), norm(eyes_mm))

    @property
    def eyes_mm(self) -> Array:
        """The positions of the eyes in camera space, shape (..., 2, 3)."""
        return self.rotation[..., 2, :] * self.distance_mm[..., None]

    def with_field_of_view(self, diagonal_deg: float) -> EyeCameras:
        """Return the cameras for a known diagonal field of view, which changes only depth."""
        focal_per_diagonal = 0.5 / np.tan(np.radians(diagonal_deg) / 2)
        return self.from_eye_positions(
            self.eyes_mm * (1, 1, focal_per_diagonal / FOCAL_PER_DIAGONAL)
        )

    def build_crop_matrices(self, width_px: int, height_px: int, zoom: float = 1.0) -> Array:
        """Return each eye's matrix from camera space to homogeneous crop pixels."""
        camera_matrices = (
            self.distance_mm[:, None, None] * (zoom / MM_PER_CROP_PX) * _MIRROR_DIAGONALS
        )
        camera_matrices[:, :, 2] = (width_px - 1) / 2, (height_px - 1) / 2, 1.0
        return camera_matrices @ self.rotation

    def project_to_crop_mm(self, points: Array) -> Array:
        """Project camera-space points (2, n, 3) to millimetres from each crop's centre."""
        rotated = points @ self.rotation.swapaxes(1, 2)
        projected = rotated[..., :2] / rotated[..., 2:]
        return projected * self.distance_mm[:, None, None] * MIRROR[:, None]

    def compute_head_turn(self, head_z_axis: Array) -> Array:
        """Return the x and y, in each crop, of the face's forward direction, -`head_z_axis`."""
        return -(self.rotation @ head_z_axis)[:, :2] * MIRROR

    def compute_rays(self, prediction: Array) -> tuple[Array, Array]:
        """Return camera-space origins and unit directions for the network's `prediction`.

        Its four values for each eye are the origin's offset from the crop's centre, in
        millimetres, and the 2D direction of equation 3.17.
        """
        unmirrored = prediction * _PREDICTION_MIRROR
        offset_mm = np.vecmat(unmirrored[..., :2], self.rotation[..., :2, :])
        origin_mm = normalise_vectors(self.eyes_mm + offset_mm) * self.distance_mm[..., None]
        down = self.rotation[..., 1, :]
        return origin_mm, compute_ray_direction(origin_mm, unmirrored[..., 2:], down)


@dataclass(frozen=True)
class NormalisedEyes:
    """The eye crops of one frame and their geometry: the complete input of any model."""

    cameras: EyeCameras
    crops: Image  # (2, CROP_HEIGHT_PX, CROP_WIDTH_PX), grey
    head_turn: Array  # (2, 2): see `EyeCameras.head_turn`
    marks_mm: Array  # (2, 3, 2): iris centre, upper lid and lower lid, from the crop's centre
    frame_size_px: tuple[int, int]  # width, height

    @property
    def eyes_px(self) -> Array:
        """The positions of the eyes in the frame, shape (2, 2)."""
        projected = self.cameras.eyes_mm @ _compute_intrinsics(*self.frame_size_px)[0].T
        return projected[:, :2] / projected[:, 2:]

    def get_geometry(self) -> dict[str, Array]:
        """Return the arrays that `GEOMETRY_SHAPES` lists."""
        values = vars(self) | vars(self.cameras)
        return {name: np.asarray(values[name]) for name in GEOMETRY_SHAPES}

    @classmethod
    def from_geometry(cls, crops: Image, geometry: Mapping[str, Array]) -> NormalisedEyes:
        """Create an instance from stored arrays; raise ValueError if they are invalid."""
        rotation, distance_mm, head_turn, marks_mm, size_px = (
            np.asarray_chkfinite(geometry[name]).reshape(shape)
            for name, shape in GEOMETRY_SHAPES.items()
        )
        if not abs(rotation @ rotation.mT - np.eye(3)).max() <= 1e-3:
            raise ValueError("rotation is not orthonormal")
        if min(*distance_mm, *size_px) < 1:
            raise ValueError(f"distance_mm {distance_mm} or frame_size_px {size_px} is below 1")
        width_px, height_px = map(int, size_px)
        crops = crops.reshape(2, CROP_HEIGHT_PX, CROP_WIDTH_PX)
        return cls(
            EyeCameras(rotation, distance_mm), crops, head_turn, marks_mm, (width_px, height_px)
        )


def build_camera_matrix(width_px: int, height_px: int) -> Array:
    """Return the assumed intrinsic matrix of a webcam with this resolution."""
    focal_px = FOCAL_PER_DIAGONAL * float(np.hypot(width_px, height_px))
    return np.array(
        [[focal_px, 0.0, (width_px - 1) / 2], [0.0, focal_px, (height_px - 1) / 2], [0, 0, 1.0]]
    )


def normalise_eyes(frame_bgr: Image, face: FaceLandmarks) -> NormalisedEyes:
    """Estimate the 3D eye positions from `face`, and crop both eyes from the frame."""
    height_px, width_px = frame_bgr.shape[:2]
    camera_matrix, ray_from_pixel = _compute_intrinsics(width_px, height_px)
    focal_px = camera_matrix.item(0)

    def back_project(points_px: Array) -> Array:
        return points_px[..., :2] @ ray_from_pixel[:, :2].T + ray_from_pixel[:, 2]

    eye_rays = back_project(face.eyes_px)
    # The face mesh is a view along the line to the face, which is not the camera's axis.
    line_of_sight = build_rotation(eye_rays[0] + eye_rays[1], _X_AXIS)
    relative_depth = (face.eyes_px[1, 2] - face.eyes_px[0, 2]) / focal_px
    eyes = normalise_vectors(eye_rays) * (1 + _HALF_STEPS * relative_depth)
    cameras = EyeCameras.from_eye_positions(eyes * (INTEROCULAR_MM / math.dist(*eyes.tolist())))

    # A high-resolution frame is oversampled and then averaged, to prevent aliasing.
    frame_px_per_crop_px = focal_px * MM_PER_CROP_PX * 2 / sum(cameras.distance_mm.tolist())
    oversampling = min(max(int(frame_px_per_crop_px + 0.6), 1), _MAX_OVERSAMPLING)
    size_px = (CROP_WIDTH_PX * oversampling, CROP_HEIGHT_PX * oversampling)
    homographies = cameras.build_crop_matrices(*size_px, oversampling) @ ray_from_pixel
    return NormalisedEyes(
        cameras=cameras,
        crops=np.array([_crop_eye(frame_bgr, homography, size_px) for homography in homographies]),
        head_turn=cameras.compute_head_turn(face.head_z_axis @ line_of_sight),
        marks_mm=cameras.project_to_crop_mm(back_project(face.marks_px)),
        frame_size_px=(width_px, height_px),
    )


@lru_cache(maxsize=8)
def _compute_intrinsics(width_px: int, height_px: int) -> tuple[Array, Array]:
    """Return the camera matrix and its inverse."""
    camera_matrix = build_camera_matrix(width_px, height_px)
    return camera_matrix, np.linalg.inv(camera_matrix)


def _crop_eye(frame_bgr: Image, homography: Array, size_px: tuple[int, int]) -> Image:
    colour = cv2.warpPerspective(frame_bgr, homography, size_px, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.transform(colour, GREY_FROM_BGR)
    crop = cv2.resize(grey, (CROP_WIDTH_PX, CROP_HEIGHT_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(crop, np.uint8)
