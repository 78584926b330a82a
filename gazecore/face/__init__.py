"""Face detection, landmark tracking, and selection of the user among several faces."""

from gazecore.face.face_tracker import FaceTracker
from gazecore.face.landmarks import FaceLandmarks

__all__ = ["FaceLandmarks", "FaceTracker"]
