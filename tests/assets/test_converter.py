"""The converter's checks, on TensorFlow Lite models that have one operator."""

from pathlib import Path

import flatbuffers
import numpy as np
import pytest
import tflite


@pytest.fixture
def convert_model(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "assets")
    from face_networks.converter import TfliteConverter
    from face_networks.graph import OnnxGraphBuilder

    return lambda model: TfliteConverter(model, OnnxGraphBuilder(), "x").convert_output("y", 1)


def build_table(builder, table_name, **fields):
    getattr(tflite, f"{table_name}Start")(builder)
    for field_name, value in fields.items():
        getattr(tflite, f"{table_name}Add{field_name}")(builder, value)
    return builder.EndObject()


def build_table_vector(builder, offsets):
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        builder.PrependUOffsetTRelative(offset)
    return builder.EndVector()


def build_model(operator_name, options_name, **options):
    builder = flatbuffers.Builder()
    inputs, outputs, shape = (
        builder.CreateNumpyVector(np.int32(values)) for values in ([0], [1], [1, 4, 4, 1])
    )
    tensors = [
        build_table(builder, "Tensor", Name=builder.CreateString(name), Shape=shape)
        for name in "xy"
    ]
    options_table = build_table(builder, options_name, **options)
    operator = build_table(
        builder, "Operator", Inputs=inputs, Outputs=outputs, BuiltinOptions=options_table
    )
    subgraph = build_table(
        builder,
        "SubGraph",
        Inputs=inputs,
        Outputs=outputs,
        Tensors=build_table_vector(builder, tensors),
        Operators=build_table_vector(builder, [operator]),
    )
    opcode = getattr(tflite.BuiltinOperator, operator_name)
    code = build_table(builder, "OperatorCode", DeprecatedBuiltinCode=opcode, BuiltinCode=opcode)
    model = build_table(
        builder,
        "Model",
        Subgraphs=build_table_vector(builder, [subgraph]),
        OperatorCodes=build_table_vector(builder, [code]),
    )
    builder.Finish(model)
    return bytes(builder.Output())


def build_pooling_model(size, stride):
    options = {"FilterWidth": size, "FilterHeight": size, "StrideW": stride, "StrideH": stride}
    return build_model("MAX_POOL_2D", "Pool2DOptions", **options)


def test_2x2_pooling_is_converted(convert_model):
    assert convert_model(build_pooling_model(2, 2)) == "Reshape_1"


@pytest.mark.parametrize(("size", "stride"), [(3, 2), (2, 1)])
def test_other_pooling_is_rejected(convert_model, size, stride):
    with pytest.raises(NotImplementedError, match="MAX_POOL_2D has size"):
        convert_model(build_pooling_model(size, stride))


@pytest.mark.parametrize(
    ("operator_name", "options_name"),
    [
        ("ADD", "AddOptions"),
        ("CONCATENATION", "ConcatenationOptions"),
        ("CONV_2D", "Conv2DOptions"),
        ("DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"),
        ("MAX_POOL_2D", "Pool2DOptions"),
        ("MUL", "MulOptions"),
    ],
)
def test_fused_activation_is_rejected(convert_model, operator_name, options_name):
    activation = tflite.ActivationFunctionType.RELU
    model = build_model(operator_name, options_name, FusedActivationFunction=activation)
    with pytest.raises(NotImplementedError, match="fused activation"):
        convert_model(model)
