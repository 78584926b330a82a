"""MediaPipe's three custom operators, with which the mesh refines a region of interest (ROI).

An ROI transform is a 4 × 4 matrix from the pixels of a crop to positions in its source.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from face_networks.graph import OnnxGraphBuilder


def build_roi_transform(graph: OnnxGraphBuilder, landmarks: str, options: Mapping[str, Any]) -> str:
    """Add Landmarks2TransformMatrix: the box of a landmark subset, aligned with two landmarks."""
    add_node = graph.add_node
    points = add_node("MatMul", add_node("Reshape", landmarks, [-1, 3]), np.eye(3, 2))
    left = add_node("Gather", points, [options["left_rotation_idx"]])
    right = add_node("Gather", points, [options["right_rotation_idx"]])
    x_axis = add_node("LpNormalization", add_node("Sub", right, left))
    y_axis = add_node("MatMul", x_axis, [[0.0, 1.0], [-1.0, 0.0]])
    axes = add_node("Concat", x_axis, y_axis, axis=0)
    aligned = add_node("Gemm", add_node("Gather", points, options["subset_idxs"]), axes, transB=1)
    low = add_node("ReduceMin", aligned, [0])
    high = add_node("ReduceMax", aligned, [0])
    size = add_node("Mul", add_node("Sub", high, low), [options["scale_x"], options["scale_y"]])
    aligned_corner = add_node("Mul", add_node("Sub", add_node("Add", low, high), size), 0.5)
    corner = add_node("MatMul", aligned_corner, axes)
    crop_size = [float(options["output_width"]), float(options["output_height"])]
    scaled_axes = add_node("Mul", axes, add_node("Transpose", add_node("Div", size, crop_size)))
    columns = add_node("Concat", scaled_axes, np.zeros((1, 2)), corner, axis=0)
    return add_node("Concat", add_node("Transpose", columns), np.eye(4)[2:], axis=0)


def transform_points(graph: OnnxGraphBuilder, crop_points: Any, transform: str) -> str:
    """Add TransformLandmarks, which maps `crop_points` (n, 2) to their source positions."""
    add_node = graph.add_node
    points = add_node("Reshape", crop_points, [-1, 2])
    homogeneous = add_node("Gemm", points, np.eye(2, 4), np.eye(4)[3])
    rows = add_node("Gather", add_node("Reshape", transform, [4, 4]), [0, 1])
    return add_node("Gemm", homogeneous, rows, transB=1)


def crop_features(
    graph: OnnxGraphBuilder, features: str, source_side: int, transform: str, crop_side: int
) -> str:
    """Add TransformTensorBilinear. Samples outside `features` are zero."""
    add_node = graph.add_node
    crop_points = np.indices((crop_side, crop_side), float)[::-1].reshape(2, -1).T
    positions = transform_points(graph, crop_points, transform)
    normalised = add_node("Sub", add_node("Mul", positions, 2 / (source_side - 1)), 1.0)
    grid = add_node("Reshape", normalised, [1, crop_side, crop_side, 2])
    max_coordinate = add_node("ReduceMax", add_node("Abs", grid), [3], keepdims=0)
    inside_mask = add_node("CastLike", add_node("LessOrEqual", max_coordinate, 1.0), 0.0)
    return add_node("Mul", add_node("GridSample", features, grid, align_corners=1), inside_mask)
