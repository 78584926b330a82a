"""Schedules detection, the mesh and optical flow to track the user's face through a video."""

import math
from collections.abc import Iterable, Sequence

from gazecore.arrays import Array, Image
from gazecore.face.landmarker import FaceLandmarker
from gazecore.face.landmarks import FaceLandmarks
from gazecore.face.optical_flow import LandmarkFlowTracker
from gazecore.face.rotated_roi import RotatedRoi
from gazecore.face.user_selection import UserSelector

_MESH_INTERVAL_S = 0.5
_DETECTION_INTERVAL_S = 1.0  # bystander detection prefers a frame that needs no mesh
_MAX_DETECTION_INTERVAL_S = 1.5
_LIVENESS_INTERVAL_S = 0.1  # for bystanders, while the tracked face is a portrait
_MESH_WEIGHT = 0.4  # against the optical flow, which has less jitter
_REFIT_DISTANCE = 0.1  # in interocular distances, between the predicted and the fitted eyes
_MIN_ROTATION_COSINE = 0.5  # between the predicted and the fitted head's x axis


class FaceTracker:
    """Finds the user's landmarks. Only `reset_user` may be called from another thread.

    With `use_optical_flow` false, the mesh runs on every frame, as a reference for accuracy.
    """

    _face: FaceLandmarks | None
    _flow_tracker: LandmarkFlowTracker | None

    def __init__(self, use_optical_flow: bool = True) -> None:
        self._use_optical_flow = use_optical_flow
        self._landmarker: FaceLandmarker | None = None
        self._is_reset_requested = False
        self._user_selector = UserSelector()
        self._frame_shape: tuple[int, ...] = ()
        self._t_s = -math.inf
        self._reset_tracking()

    def load_networks(self) -> FaceLandmarker:
        """Load the networks on first use; a recording of eye crops never needs them."""
        if self._landmarker is None:
            self._landmarker = FaceLandmarker()
        return self._landmarker

    def close(self) -> None:
        """Release the networks."""
        self._landmarker = None

    def reset_user(self) -> None:
        """Make the next frame's largest face the user, unless it is a known portrait."""
        self._is_reset_requested = True

    def request_detection(self) -> None:
        """Detect the same user again in the next frame, as the mesh can keep a wrong fit."""
        self._face = None

    def detect_face(self, frame_bgr: Image, upside_down: bool) -> FaceLandmarks | None:
        """Return the largest face of a still image, without changing the tracking state."""
        faces = self._fit_faces(frame_bgr, self.load_networks().detect_rois(frame_bgr, upside_down))
        return max(faces, key=lambda face: face.interocular_px, default=None)

    def track_face(self, frame_bgr: Image, t_s: float, upside_down: bool) -> FaceLandmarks | None:
        """Return the user's face in the video frame at `t_s`, or None if it is not in view."""
        self._start_frame(frame_bgr, t_s)
        face = self._face
        is_flow_reliable = False
        if face and self._flow_tracker:
            face, is_flow_reliable = self._flow_tracker.track_landmarks(frame_bgr)
        detection_interval_s = _DETECTION_INTERVAL_S
        if not is_flow_reliable or t_s - self._mesh_t_s >= _MESH_INTERVAL_S:
            face = self._measure_user(frame_bgr, face, is_flow_reliable, upside_down)
            detection_interval_s = _MAX_DETECTION_INTERVAL_S
        if face and t_s - self._detection_t_s >= detection_interval_s:
            self._detect_bystanders(frame_bgr, face, upside_down)
        self._face = face
        if self._user_selector.is_user_portrait(t_s):
            self._replace_portrait(frame_bgr)
        return self._face

    def _reset_tracking(self) -> None:
        self._face = None
        self._flow_tracker = None
        self._mesh_t_s = -math.inf
        self._detection_t_s = -math.inf
        self._tile_detection_t_s = -math.inf
        self._liveness_t_s = -math.inf

    def _start_frame(self, frame_bgr: Image, t_s: float) -> None:
        if t_s < self._t_s or frame_bgr.shape != self._frame_shape:
            self._user_selector = UserSelector()
            self._reset_tracking()
        if self._is_reset_requested:
            self._is_reset_requested = False
            self._user_selector.reset_user()
            self._reset_tracking()
        self._t_s = t_s
        self._frame_shape = frame_bgr.shape

    def _measure_user(
        self,
        frame_bgr: Image,
        predicted: FaceLandmarks | None,
        is_flow_reliable: bool,
        upside_down: bool,
    ) -> FaceLandmarks | None:
        """Run the mesh at `predicted`, or else detect the user, and restart the optical flow."""
        face = predicted and self._refit_user(frame_bgr, predicted)
        if face is None:
            face = self._detect_user(frame_bgr, upside_down)
        elif predicted and is_flow_reliable:
            correction_px = _MESH_WEIGHT * (face.points_px - predicted.points_px)
            face = FaceLandmarks(predicted.points_px + correction_px)
        self._mesh_t_s = self._t_s
        self._flow_tracker = None
        if face:
            self._user_selector.update_user_liveness(frame_bgr, self._t_s)
            if self._use_optical_flow:
                self._flow_tracker = LandmarkFlowTracker(frame_bgr, face)
        return face

    def _refit_face(self, frame_bgr: Image, predicted: FaceLandmarks) -> FaceLandmarks | None:
        landmarker = self.load_networks()
        face = landmarker.fit_mesh(frame_bgr, RotatedRoi.from_face(predicted))
        refit_distance_px = _REFIT_DISTANCE * predicted.interocular_px
        if face and abs(face.eyes_px - predicted.eyes_px)[:, :2].max() > refit_distance_px:
            face = landmarker.fit_mesh(frame_bgr, RotatedRoi.from_face(face))
        if face and face.head_x_axis @ predicted.head_x_axis > _MIN_ROTATION_COSINE:
            return face
        return None

    def _refit_user(self, frame_bgr: Image, predicted: FaceLandmarks) -> FaceLandmarks | None:
        face = self._refit_face(frame_bgr, predicted)
        return face and self._user_selector.select_user([face], self._t_s)

    def _detect_user(self, frame_bgr: Image, upside_down: bool) -> FaceLandmarks | None:
        faces = self._fit_faces(frame_bgr, self.load_networks().detect_rois(frame_bgr, upside_down))
        self._detection_t_s = self._t_s
        face = self._user_selector.select_user(faces, self._t_s)
        if faces and face is None:
            small_faces = self._detect_small_faces(frame_bgr, upside_down, faces)
            face = self._user_selector.select_user(small_faces, self._t_s)
        return face and (self._refit_user(frame_bgr, face) or face)

    def _detect_bystanders(self, frame_bgr: Image, user: FaceLandmarks, upside_down: bool) -> None:
        rois = self.load_networks().detect_rois(frame_bgr, upside_down)
        faces = self._fit_faces(frame_bgr, rois, [user])
        if self._user_selector.is_user_portrait(self._t_s):
            faces += self._detect_small_faces(frame_bgr, upside_down, [user, *faces])
        self._user_selector.record_bystanders(faces, self._t_s)
        self._user_selector.update_bystander_liveness(frame_bgr, self._t_s)
        self._detection_t_s = self._t_s

    def _detect_small_faces(
        self, frame_bgr: Image, upside_down: bool, known_faces: Sequence[FaceLandmarks]
    ) -> list[FaceLandmarks]:
        """Search tiles for a user who is too small for whole-frame detection, once a second."""
        if self._t_s - self._tile_detection_t_s < _DETECTION_INTERVAL_S:
            return []
        self._tile_detection_t_s = self._t_s
        rois = self.load_networks().detect_small_rois(frame_bgr, upside_down)
        return self._fit_faces(frame_bgr, rois, known_faces)

    def _fit_faces(
        self,
        frame_bgr: Image,
        rois: Iterable[RotatedRoi],
        known_faces: Sequence[FaceLandmarks] = (),
    ) -> list[FaceLandmarks]:
        """Return the distinct faces in `rois` that are not among `known_faces`."""
        faces = list(known_faces)
        for roi in rois:
            if _is_distinct(roi.centre_px, faces):
                face = self.load_networks().fit_mesh(frame_bgr, roi)
                if face and _is_distinct(face.centre_px, faces):
                    faces.append(face)
        return faces[len(known_faces) :]

    def _replace_portrait(self, frame_bgr: Image) -> None:
        """Make a live bystander the user, if there is one."""
        if self._t_s - self._liveness_t_s < _LIVENESS_INTERVAL_S:
            return
        self._liveness_t_s = self._t_s
        selector = self._user_selector
        selector.update_bystander_liveness(frame_bgr, self._t_s)
        live_faces = selector.find_live_bystanders(self._t_s)
        if live_faces and self._face:
            # A camera shake moves both faces, and the last measurement may be 0.5 s old.
            selector.update_user_liveness(frame_bgr, self._t_s)
            if not selector.is_user_portrait(self._t_s):
                return
        for bystander in live_faces:
            if face := self._refit_face(frame_bgr, bystander):
                selector.promote_bystander(face, self._t_s)
                self._face = face
                self._flow_tracker = None
                return


def _is_distinct(centre_px: Array, faces: Iterable[FaceLandmarks]) -> bool:
    return all(math.dist(centre_px, face.centre_px) > face.interocular_px for face in faces)
