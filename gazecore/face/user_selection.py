"""Associates faces with the user or with bystanders, by position, size and liveness."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from gazecore.arrays import Image
from gazecore.face.landmarks import FaceLandmarks
from gazecore.face.liveness import LivenessMonitor

logger = logging.getLogger(__name__)

# In the units of `_compute_distance`.
_MAX_USER_DISTANCE = 2.0
_MAX_USER_SPEED_PER_S = 2.0
_MAX_BYSTANDER_DISTANCE = 3.0
_MAX_SAME_POSITION_DISTANCE = 1.0

_BYSTANDER_TIMEOUT_S = 3.0  # while the user is in view
_BYSTANDER_TIMEOUT_WITHOUT_USER_S = 60.0
_USER_LOST_TIMEOUT_S = 1.0
_ACTIVITY_WINDOW_S = 2.0


@dataclass(eq=False)
class _FaceTrack:
    face: FaceLandmarks
    detection_t_s: float
    liveness: LivenessMonitor = field(default_factory=LivenessMonitor)


class UserSelector:
    """Keeps the identity of the user across frames.

    A face that has been in view beside the user is a bystander. It becomes the user only if it
    is live and the tracked face is a portrait.
    """

    def __init__(self) -> None:
        self._user: _FaceTrack | None = None
        self._bystanders: list[_FaceTrack] = []

    def reset_user(self) -> None:
        """Discard every track, except the portraits beside a user who is not one."""
        has_live_user = self._user is not None and not self._user.liveness.is_portrait
        self._bystanders = [
            track for track in self._bystanders if has_live_user and track.liveness.is_static
        ]
        self._user = None

    def select_user(self, faces: Sequence[FaceLandmarks], t_s: float) -> FaceLandmarks | None:
        """Return the largest face at first, and later one that the user can have moved to."""
        bystanders = [face for face in faces if self._is_bystander(face, t_s)]
        candidates = [face for face in faces if all(face is not other for other in bystanders)]
        if self._user is None:
            selected = max(candidates or faces, key=lambda face: face.interocular_px, default=None)
        else:
            selected = _find_reachable_face(self._user, candidates, t_s)
        if selected:
            bystanders = [face for face in faces if face is not selected]
        if bystanders:
            self.record_bystanders(bystanders, t_s)
        if selected:
            self._update_user(selected, t_s)
        return selected

    def record_bystanders(self, faces: Sequence[FaceLandmarks], t_s: float) -> None:
        """Record that `faces` are in view and are not the user."""
        old_tracks = [track for track in self._bystanders if self._is_current(track, t_s)]
        new_tracks = [_FaceTrack(face, t_s) for face in faces]
        distances = {
            (old, new): _compute_distance(old.face, new.face)
            for old, new in product(old_tracks, new_tracks)
        }
        matched: set[_FaceTrack] = set()
        for old, new in sorted(distances, key=distances.__getitem__):
            if distances[old, new] <= _MAX_BYSTANDER_DISTANCE and matched.isdisjoint((old, new)):
                matched.update((old, new))
                # A face that disappears and reappears must not count as moving.
                if t_s - old.detection_t_s < _BYSTANDER_TIMEOUT_S:
                    new.liveness = old.liveness
        self._bystanders = new_tracks + [track for track in old_tracks if track not in matched]

    def update_user_liveness(self, frame_bgr: Image, t_s: float) -> None:
        """Measure the motion of the face that was selected in this frame."""
        if self._user:
            self._user.liveness.update(frame_bgr, self._user.face, t_s)

    def update_bystander_liveness(self, frame_bgr: Image, t_s: float) -> None:
        """Measure the motion of each bystander, at its last detected position."""
        for track in self._bystanders:
            track.liveness.update(frame_bgr, track.face, t_s)

    def is_user_portrait(self, t_s: float) -> bool:
        """Return whether the tracked face is static, or was static before it became hidden."""
        user = self._user
        if user is None:
            return False
        is_lost = t_s - user.detection_t_s > _USER_LOST_TIMEOUT_S
        return user.liveness.is_portrait if is_lost else user.liveness.is_static

    def find_live_bystanders(self, t_s: float) -> list[FaceLandmarks]:
        """Return the bystanders that move like a person, the largest first."""
        faces = [
            track.face
            for track in self._bystanders
            if t_s - track.detection_t_s < _BYSTANDER_TIMEOUT_S
            and track.liveness.is_active(since_s=t_s - _ACTIVITY_WINDOW_S)
        ]
        return sorted(faces, key=lambda face: face.interocular_px, reverse=True)

    def promote_bystander(self, face: FaceLandmarks, t_s: float) -> None:
        """Exchange the user with the bystander that is nearest to `face`."""
        logger.info("A live face replaces a static face as the user at t=%.1f s", t_s)
        promoted = min(self._bystanders, key=lambda track: _compute_distance(track.face, face))
        self._bystanders.remove(promoted)
        if self._user:
            self._bystanders.append(self._user)
        self._user = _FaceTrack(face, t_s, promoted.liveness)

    def _update_user(self, face: FaceLandmarks, t_s: float) -> None:
        user = self._user
        if user is None or (
            t_s - user.detection_t_s > _USER_LOST_TIMEOUT_S
            and _compute_distance(user.face, face) > _MAX_SAME_POSITION_DISTANCE
        ):
            self._user = _FaceTrack(face, t_s)  # possibly another face, so liveness starts again
        else:
            user.face = face
            user.detection_t_s = t_s

    def _is_current(self, track: _FaceTrack, t_s: float) -> bool:
        """Apply the longer timeout while the user is lost too, as when the light is off."""
        user_t_s = self._user.detection_t_s if self._user else t_s
        return (
            user_t_s - track.detection_t_s < _BYSTANDER_TIMEOUT_S
            and t_s - track.detection_t_s < _BYSTANDER_TIMEOUT_WITHOUT_USER_S
        )

    def _is_bystander(self, face: FaceLandmarks, t_s: float) -> bool:
        if self._user is None:
            max_distance = _MAX_SAME_POSITION_DISTANCE
        else:
            max_distance = min(_compute_distance(self._user.face, face), _MAX_BYSTANDER_DISTANCE)
        return any(
            self._is_current(track, t_s) and _compute_distance(track.face, face) < max_distance
            for track in self._bystanders
        )


def _find_reachable_face(
    user: _FaceTrack, faces: Sequence[FaceLandmarks], t_s: float
) -> FaceLandmarks | None:
    nearest = min(faces, key=lambda face: _compute_distance(user.face, face), default=None)
    max_distance = _MAX_USER_DISTANCE + _MAX_USER_SPEED_PER_S * (t_s - user.detection_t_s)
    return nearest if nearest and _compute_distance(user.face, nearest) < max_distance else None


def _compute_distance(earlier: FaceLandmarks, later: FaceLandmarks) -> float:
    """Return the translation in interocular distances, plus 3 times the log change of size."""
    translation = math.dist(earlier.centre_px, later.centre_px) / earlier.interocular_px
    return translation + 3 * abs(math.log(later.interocular_px / earlier.interocular_px))
