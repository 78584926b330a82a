"""The face networks as the build converts them."""

from importlib.resources import files

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import ModelError, Tracker
from gazecore.face import landmarker
from gazecore.face.rotated_roi import RotatedRoi

FACE_IMAGE = cv2.imread(str(files("gazeassets") / "demo" / "face.jpg"))
# The output of MediaPipe 0.10.21 for that image, in which a pixel is 0.8 mm.
EYES_PX = np.array([[278.9, 254.1, 7.2], [361.1, 254.3, 6.2]])
IRISES_PX = np.array([[277.7, 252.0], [362.0, 252.0]])


def test_landmarks_match_mediapipe(tracker):
    face = tracker.face_tracker.detect_face(FACE_IMAGE, upside_down=False)
    assert face.eyes_px == pytest.approx(EYES_PX, abs=1)
    assert face.marks_px[:, 0] == pytest.approx(IRISES_PX, abs=1)


@given(st.floats(-40, 40), st.floats(0.8, 2), st.booleans())
def test_landmarks_follow_similarity_transform(tracker, roll_deg, scale, upside_down):
    transform = cv2.getRotationMatrix2D((320, 260), roll_deg + (180 if upside_down else 0), scale)
    transform[:, 2] += 130, 90
    image = cv2.warpAffine(FACE_IMAGE, transform, (900, 700))
    face = tracker.face_tracker.detect_face(image, upside_down)
    expected_px = IRISES_PX @ transform[:, :2].T + transform[:, 2]
    assert face.marks_px[:, 0] == pytest.approx(expected_px, abs=2.5 * scale)


def test_small_face_is_detected_in_wide_frame(tracker):
    frame = np.full((1080, 1920, 3), 110, np.uint8)
    frame[360:720, 720:1200] = cv2.resize(FACE_IMAGE, (480, 360))
    assert tracker.observe(frame) is not None


def test_missing_network_raises_model_error(tmp_path, monkeypatch):
    monkeypatch.setattr(landmarker, "files", lambda _: tmp_path)
    with pytest.raises(ModelError, match="install gazedemo again"):
        Tracker().observe(FACE_IMAGE)


def test_tracked_region_matches_detected_region(tracker):
    networks = tracker.face_tracker.load_networks()
    (detected,) = networks.detect_rois(FACE_IMAGE, upside_down=False)
    tracked = RotatedRoi.from_face(networks.fit_mesh(FACE_IMAGE, detected))
    assert tracked.side_px == pytest.approx(detected.side_px, rel=0.05)
    assert tracked.centre_px == pytest.approx(detected.centre_px, abs=0.025 * detected.side_px)
