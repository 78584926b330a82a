"""Runs MediaPipe's face detector and face mesh, which the build converts to ONNX."""

from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.errors import ModelError
from gazecore.face.landmarks import VERTEX_INDICES, FaceLandmarks
from gazecore.face.rotated_roi import RotatedRoi
from gazecore.onnx_session import create_session

_MAX_FACE_COUNT = 6
_TILE_SCALE = 9 / 16  # the detector misses eyes that are under 1/20 of its input apart
_NMS_MIN_IOU = 0.3


class FaceLandmarker:
    """The two face networks. Construction raises `ModelError` if either cannot be loaded."""

    def __init__(self) -> None:
        self._detector = _FaceNetwork("detector", cv2.BORDER_CONSTANT)
        self._mesh = _FaceNetwork("mesh", cv2.BORDER_REPLICATE)

    def detect_rois(self, frame_bgr: Image, upside_down: bool) -> list[RotatedRoi]:
        """Return face regions by descending score, from the frame or else from its centre."""
        frame_roi = RotatedRoi.from_frame(frame_bgr, upside_down)
        rois = self._run_detector(frame_bgr, frame_roi)
        return rois or self._run_detector(frame_bgr, frame_roi.create_tile(_TILE_SCALE))

    def detect_small_rois(self, frame_bgr: Image, upside_down: bool) -> list[RotatedRoi]:
        """Return the face regions in three overlapping tiles, duplicates included."""
        frame_roi = RotatedRoi.from_frame(frame_bgr, upside_down)
        tiles = (frame_roi.create_tile(_TILE_SCALE, alignment) for alignment in (0, -1, 1))
        return [roi for tile in tiles for roi in self._run_detector(frame_bgr, tile)]

    def fit_mesh(self, frame_bgr: Image, roi: RotatedRoi) -> FaceLandmarks | None:
        """Return the landmarks of the face in `roi`, or None if it contains no face."""
        (logit,), all_vertices = self._mesh.run_inference(frame_bgr, roi)
        if logit <= 0:
            return None
        vertices = all_vertices[VERTEX_INDICES].astype(float)
        positions_px = roi.to_frame_px(vertices[:, :2], self._mesh.input_side_px)
        depths_px = vertices[:, 2] * roi.side_px / self._mesh.input_side_px
        return FaceLandmarks.from_mesh(np.column_stack([positions_px, depths_px]))

    def _run_detector(self, frame_bgr: Image, search_roi: RotatedRoi) -> list[RotatedRoi]:
        input_side_px = self._detector.input_side_px
        logits, boxes = self._detector.run_inference(frame_bgr, search_roi)
        rois = []
        for centre, size, *eyes in _apply_weighted_nms(logits[logits > 0], boxes[logits > 0]):
            points_px = search_roi.to_frame_px(np.array([centre, *eyes]), input_side_px)
            size_px = size * search_roi.side_px / input_side_px
            rois.append(RotatedRoi.from_box(points_px[0], size_px, points_px[1:]))
        return rois


class _FaceNetwork:
    def __init__(self, name: str, border_mode: int) -> None:
        path = files("gazeassets") / "face" / f"{name}.onnx"
        try:
            self._session = create_session(path.read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"{path} is missing or damaged: install gazedemo again") from error
        self._border_mode = border_mode
        self.input_side_px: int = self._session.get_inputs()[0].shape[0]

    def run_inference(self, frame_bgr: Image, roi: RotatedRoi) -> tuple[Any, Any]:
        crop = roi.crop_image(frame_bgr, self.input_side_px, self._border_mode)
        logits, points = self._session.run(None, {"bgr": crop})
        return logits.ravel(), points


def _apply_weighted_nms(logits: Array, boxes: Array) -> list[Array]:
    """Replace each cluster of overlapping boxes (centre, size, eyes) with its weighted mean."""
    scores = 1 / (1 + np.exp(-logits))
    low = boxes[:, 0] - abs(boxes[:, 1]) / 2
    high = boxes[:, 0] + abs(boxes[:, 1]) / 2
    areas = (high - low).prod(axis=1)
    merged_boxes: list[Array] = []
    while scores.any() and len(merged_boxes) < _MAX_FACE_COUNT:
        best_index = scores.argmax()
        overlaps = np.minimum(high, high[best_index]) - np.maximum(low, low[best_index])
        intersections = overlaps.clip(0).prod(axis=1)
        unions = areas + areas[best_index] - intersections
        in_cluster = intersections >= _NMS_MIN_IOU * unions
        merged_boxes.append(np.average(boxes, axis=0, weights=np.where(in_cluster, scores, 0)))
        scores[in_cluster] = 0
    return merged_boxes
