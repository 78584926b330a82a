"""Converts the TensorFlow Lite operators that the two face networks use to ONNX."""

from typing import Any

import numpy as np
import tflite
from flatbuffers import flexbuffers

from face_networks import attention
from face_networks.graph import OnnxGraphBuilder

_DTYPES = {
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.INT32: np.int32,
}
# Every converted operator that can have a fused activation.
_OPTION_TYPES = {
    "ADD": tflite.AddOptions,
    "CONCATENATION": tflite.ConcatenationOptions,
    "CONV_2D": tflite.Conv2DOptions,
    "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions,
    "MAX_POOL_2D": tflite.Pool2DOptions,
    "MUL": tflite.MulOptions,
}
_POOL_SIZE = [2, 2]  # also the strides


class TfliteConverter:
    """Adds to `graph` the operators that a requested output depends on, in NCHW order.

    An operator or option that it does not implement raises NotImplementedError.
    """

    def __init__(self, tflite_model: bytes, graph: OnnxGraphBuilder, input_name: str) -> None:
        self._model = tflite.Model.GetRootAs(tflite_model)
        self._subgraph = self._model.Subgraphs(0)
        self._graph = graph
        operators = map(self._subgraph.Operators, range(self._subgraph.OperatorsLength()))
        self._producers = {operator.Outputs(0): operator for operator in operators}
        self._tensors: dict[int, Any] = {self._subgraph.Inputs(0): input_name}

    def convert_output(self, name: str, column_count: int) -> str:
        """Convert the output `name`, reshaped to `column_count` columns."""
        subgraph = self._subgraph
        indices = {subgraph.Tensors(index).Name(): index for index in subgraph.OutputsAsNumpy()}
        tensor = self._convert_tensor(indices[name.encode()])
        return self._graph.add_node("Reshape", tensor, [-1, column_count])

    def read_roi_options(self) -> list[dict[str, Any]]:
        """Return the options of each region that the mesh refines."""
        return [
            _read_custom_options(operator)
            for operator in self._producers.values()
            if self._get_operator_name(operator) == "Landmarks2TransformMatrix"
        ]

    def _convert_tensor(self, index: int) -> Any:
        if index not in self._tensors:
            if producer := self._producers.get(index):
                self._tensors[index] = self._convert_operator(producer)
            else:
                self._tensors[index] = self._read_constant(index)
        return self._tensors[index]

    def _read_constant(self, index: int) -> Any:
        tensor = self._subgraph.Tensors(index)
        data = self._model.Buffers(tensor.Buffer()).DataAsNumpy()
        return data.view(_DTYPES[tensor.Type()]).reshape(self._get_shape(index))

    def _get_shape(self, index: int) -> list[int]:
        return self._subgraph.Tensors(index).ShapeAsNumpy().tolist()

    def _get_operator_name(self, operator: Any) -> str:
        code = self._model.OperatorCodes(operator.OpcodeIndex())
        return (code.CustomCode() or b"").decode() or tflite.opcode2name(code.BuiltinCode())

    def _convert_operator(self, operator: Any) -> Any:
        graph = self._graph
        add_node = graph.add_node
        name = self._get_operator_name(operator)
        options = _read_builtin_options(operator, name)
        tensor, *operands = map(self._convert_tensor, operator.InputsAsNumpy())
        input_shape = self._get_shape(operator.Inputs(0))
        output_shape = self._get_shape(operator.Outputs(0))
        match name:
            case "DEQUANTIZE" | "STRIDED_SLICE":  # the only slice is an identity
                return tensor
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self._add_convolution(options, tensor, *operands)
            case "MAX_POOL_2D":
                _check_pool_size(options)
                return add_node("MaxPool", tensor, kernel_shape=_POOL_SIZE, strides=_POOL_SIZE)
            # ONNX Runtime reorders memory around Pad and PRelu, which doubles the run time.
            case "PAD":  # appends channels
                weights = np.eye(output_shape[3], input_shape[3])[..., None, None]
                return add_node("Conv", tensor, weights)
            case "PRELU":
                return self._add_prelu(tensor, operands[0])
            case "RELU" | "ADD" | "MUL":
                return add_node(name.title(), tensor, *operands)
            case "CONCATENATION":
                return add_node("Concat", tensor, *operands, axis=1)
            case "RESHAPE":
                if len(input_shape) == 4:
                    tensor = add_node("Transpose", tensor, perm=[0, 2, 3, 1])
                return add_node("Reshape", tensor, output_shape)
            case "Landmarks2TransformMatrix":
                return attention.build_roi_transform(graph, tensor, _read_custom_options(operator))
            case "TransformTensorBilinear":
                return attention.crop_features(
                    graph, tensor, input_shape[1], operands[0], output_shape[1]
                )
            case "TransformLandmarks":
                return attention.transform_points(graph, tensor, operands[0])
        raise NotImplementedError(f"operator {name} is not supported")

    def _add_convolution(self, options: Any, tensor: str, weights: Any, bias: Any) -> str:
        is_depthwise = isinstance(options, tflite.DepthwiseConv2DOptions)
        return self._graph.add_node(
            "Conv",
            tensor,
            weights.transpose((3, 0, 1, 2) if is_depthwise else (0, 3, 1, 2)),
            bias,
            group=len(bias) if is_depthwise else 1,
            strides=[options.StrideH(), options.StrideW()],
            auto_pad="SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "VALID",
        )

    def _add_prelu(self, tensor: str, slopes: Any) -> str:
        """Add x + (1 - slope) × relu(-x), as depthwise convolutions."""
        add_node = self._graph.add_node
        weights = slopes.reshape(-1, 1, 1, 1).astype(float)
        negated = add_node("Conv", tensor, -np.ones_like(weights), group=len(weights))
        correction = add_node("Conv", add_node("Relu", negated), 1 - weights, group=len(weights))
        return add_node("Add", correction, tensor)


def _read_builtin_options(operator: Any, name: str) -> Any:
    """Return the operator's options, if any, after checking that no activation is fused."""
    table = operator.BuiltinOptions()
    if name not in _OPTION_TYPES or table is None:
        return None
    options = _OPTION_TYPES[name]()
    options.Init(table.Bytes, table.Pos)
    activation = options.FusedActivationFunction()
    if activation != tflite.ActivationFunctionType.NONE:
        raise NotImplementedError(f"{name} has fused activation {activation}; expected none")
    return options


def _check_pool_size(options: Any) -> None:
    size = [options.FilterHeight(), options.FilterWidth()]
    strides = [options.StrideH(), options.StrideW()]
    if size != _POOL_SIZE or strides != _POOL_SIZE:
        raise NotImplementedError(
            f"MAX_POOL_2D has size {size} and strides {strides}; expected {_POOL_SIZE} for both"
        )


def _read_custom_options(operator: Any) -> dict[str, Any]:
    return flexbuffers.Loads(operator.CustomOptionsAsNumpy().tobytes())
