"""A minimal builder for ONNX graphs."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_OPSET_VERSION = 20
_IR_VERSION = 10


class OnnxGraphBuilder:
    """Accumulates nodes and constants, and names each tensor."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add_node(self, op_type: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its output's name. Each input is a tensor name or a constant."""
        input_names = [
            value if isinstance(value, str) else self._add_constant(value) for value in inputs
        ]
        output_name = f"{op_type}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(op_type, input_names, [output_name], **attributes))
        return output_name

    def serialise_model(self, input_name: str, side_px: int, output_names: list[str]) -> bytes:
        """Return the model, whose only input is a uint8 image of shape (side_px, side_px, 3)."""
        input_info = helper.make_tensor_value_info(
            input_name, onnx.TensorProto.UINT8, [side_px, side_px, 3]
        )
        output_infos = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in output_names
        ]
        graph = helper.make_graph(
            self._nodes, input_name, [input_info], output_infos, self._constants
        )
        opsets = [helper.make_opsetid("", _OPSET_VERSION)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return model.SerializeToString()

    def _add_constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
