"""Builds the detector and the mesh as graphs from a square BGR image to positions in its pixels."""

import numpy as np

from face_networks.converter import TfliteConverter
from face_networks.graph import OnnxGraphBuilder

_INPUT_NAME = "bgr"
_DETECTOR_SIDE_PX = 128
_MESH_SIDE_PX = 192
_ANCHOR_COUNTS = {8: 2, 16: 6}  # per grid cell, by stride in pixels
_EYELID_POINT_COUNT = 16
_IRIS_POINT_COUNT = 5
_EYE_NAMES = ("left", "right")  # in the image


def convert_detector(tflite_model: bytes) -> bytes:
    """Return a graph that outputs each anchor's logit, and its box centre, size and two eyes."""
    graph = OnnxGraphBuilder()
    add_node = graph.add_node
    image = add_node("Sub", _convert_to_rgb(graph, max_value=2.0), 1.0)
    converter = TfliteConverter(tflite_model, graph, image)
    anchors_px = np.vstack([_create_anchors_px(*entry) for entry in _ANCHOR_COUNTS.items()])
    offsets = add_node("Reshape", converter.convert_output("regressors", 16), [-1, 8, 2])
    origins_px = anchors_px[:, None] * [[1], [0], [1], [1]]  # the size is not an offset
    points = add_node("Add", add_node("Gather", offsets, [0, 1, 2, 3], axis=1), origins_px)
    logits = converter.convert_output("classificators", 1)
    return graph.serialise_model(_INPUT_NAME, _DETECTOR_SIDE_PX, [logits, points])


def convert_mesh(tflite_model: bytes) -> bytes:
    """Return a graph that outputs a face logit and (478, 3) landmarks, without lip refinement."""
    graph = OnnxGraphBuilder()
    add_node = graph.add_node
    converter = TfliteConverter(tflite_model, graph, _convert_to_rgb(graph, max_value=1.0))
    coarse_mesh = converter.convert_output("output_mesh_identity", 3)
    positions = add_node("Gather", coarse_mesh, [0, 1], axis=1)
    depths = add_node("Gather", coarse_mesh, [2], axis=1)
    iris_positions = []
    iris_depths = []
    _lip_options, *eye_options = converter.read_roi_options()
    for eye_name, options in zip(_EYE_NAMES, eye_options, strict=True):
        indices = np.array(options["subset_idxs"])
        refined = converter.convert_output(f"output_{eye_name}_eye", 2)
        positions = add_node("ScatterND", positions, indices[:, None], refined)
        iris_positions.append(converter.convert_output(f"output_{eye_name}_iris", 2))
        eyelid_depths = add_node("Gather", depths, indices[:_EYELID_POINT_COUNT])
        mean_depth = add_node("ReduceMean", eyelid_depths)
        iris_depths.append(add_node("Expand", mean_depth, [_IRIS_POINT_COUNT, 1]))
    positions = add_node("Concat", positions, *iris_positions, axis=0)
    depths = add_node("Concat", depths, *iris_depths, axis=0)
    logit = converter.convert_output("conv_faceflag", 1)
    landmarks = add_node("Concat", positions, depths, axis=1)
    return graph.serialise_model(_INPUT_NAME, _MESH_SIDE_PX, [logit, landmarks])


def _create_anchors_px(stride_px: int, count_per_cell: int) -> np.ndarray:
    cell_count = _DETECTOR_SIDE_PX // stride_px
    centres_px = (np.indices((cell_count, cell_count))[::-1] + 0.5).reshape(2, -1).T * stride_px
    return centres_px.repeat(count_per_cell, axis=0)


def _convert_to_rgb(graph: OnnxGraphBuilder, max_value: float) -> str:
    """Add nodes that convert the input to float RGB in NCHW order, from 0 to `max_value`."""
    bgr_planes = graph.add_node("Transpose", _INPUT_NAME, perm=[2, 0, 1])
    rgb_planes = graph.add_node("Gather", bgr_planes, [[2, 1, 0]])
    return graph.add_node("Mul", graph.add_node("CastLike", rgb_planes, 0.0), max_value / 255)
