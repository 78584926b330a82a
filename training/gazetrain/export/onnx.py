"""Exports the backbone and confidence network to ONNX, and the prediction head to NumPy."""

import io
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_linear_bn_eval

from gazecore.arrays import Array
from gazecore.estimation import (
    CROP_HEIGHT_PX,
    CROP_WIDTH_PX,
    EMBEDDING_SIZE,
    HEAD_INPUT_SIZE,
    Model,
    PopulationStatistics,
    PredictionHead,
)
from gazetrain.data.batches import Batch
from gazetrain.export.quantisation import quantise_graph
from gazetrain.models.networks import ConfidenceNetwork, PredictionNetwork, extract_features

_BASE_PREFIX = "base/"
_INPUTS = ["crops", "head_input"]
_CONFIDENCE_OUTPUTS = ["sigma", "closed_logit"]


class _InferenceGraph(nn.Module):
    """The part of a model that does not depend on the person embedding."""

    def __init__(self, prediction: PredictionNetwork, confidence: ConfidenceNetwork) -> None:
        super().__init__()
        self.trunk = prediction.trunk
        self.confidence = confidence

    def forward(self, crops: Tensor, head_input: Tensor) -> tuple[Tensor, ...]:
        features = extract_features(self.trunk, crops)
        return features, *self.confidence(crops, features, head_input)


class _FeatureGraph(nn.Module):
    """The backbone alone."""

    def __init__(self, prediction: PredictionNetwork) -> None:
        super().__init__()
        self.trunk = prediction.trunk

    def forward(self, crops: Tensor, head_input: Tensor) -> Tensor:
        return extract_features(self.trunk, crops)


def export_model(
    prediction: PredictionNetwork,
    confidence: ConfidenceNetwork,
    population: PopulationStatistics,
    card: dict[str, Any],
    quantisation_batch: Batch | None = None,
) -> Model:
    """Return the networks as a model. With `quantisation_batch`, the compact backbone is int8."""
    module = _InferenceGraph(prediction, confidence)
    graph = _export_graph(module, ["features", *_CONFIDENCE_OUTPUTS], quantisation_batch)
    return Model(graph, export_head(prediction), population, card)


def export_tuned_model(
    prediction: PredictionNetwork,
    base_model: Model,
    training_checksums: frozenset[int],
    quantisation_batch: Batch | None = None,
) -> Model:
    """Return a model with the gaze of `prediction`, and the σ̂ and blinks of `base_model`."""
    extractor = onnx.utils.Extractor(
        onnx.shape_inference.infer_shapes(onnx.load_from_string(base_model.graph))
    )
    confidence = extractor.extract_model(_INPUTS, _CONFIDENCE_OUTPUTS).graph
    prefixed = onnx.compose.add_prefix_graph(confidence, _BASE_PREFIX)
    merged = onnx.load_from_string(
        _export_graph(_FeatureGraph(prediction), ["features"], quantisation_batch)
    )
    del merged.graph.input[:]  # the exporter drops `head_input`, which the backbone does not use
    merged.graph.input.extend(confidence.input)
    merged.graph.output.extend(confidence.output)
    merged.graph.initializer.extend(prefixed.initializer)
    for name in _INPUTS:
        merged.graph.node.append(onnx.helper.make_node("Identity", [name], [_BASE_PREFIX + name]))
    merged.graph.node.extend(prefixed.node)
    for name in _CONFIDENCE_OUTPUTS:
        merged.graph.node.append(onnx.helper.make_node("Identity", [_BASE_PREFIX + name], [name]))
    graph = merged.SerializeToString()
    return Model(
        graph,
        export_head(prediction),
        base_model.population,
        dict(base_model.card),
        training_checksums,
    )


def _export_graph(
    module: nn.Module, output_names: list[str], quantisation_batch: Batch | None
) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated
        torch.onnx.export(
            module.cpu().eval(),
            (torch.zeros(2, CROP_HEIGHT_PX, CROP_WIDTH_PX), torch.zeros(2, HEAD_INPUT_SIZE)),
            buffer,  # type: ignore[arg-type]
            input_names=_INPUTS,
            output_names=output_names,
            opset_version=17,
            dynamo=False,  # the dynamo exporter records the paths of local source files
        )
    graph = buffer.getvalue()
    return graph if quantisation_batch is None else quantise_graph(graph, quantisation_batch)


def export_weights(prediction: PredictionNetwork) -> dict[str, Any]:
    """Return the state dictionary as arrays, which a model file stores for fine-tuning."""
    return {name: tensor.cpu().numpy() for name, tensor in prediction.state_dict().items()}


def export_head(prediction: PredictionNetwork) -> PredictionHead:
    """Return the head with batch normalisation, input gains and the output scale folded in."""
    head = prediction.cpu().head
    scale = prediction.output_scale
    hidden_layers: list[Any] = list(head.hidden)
    first, second = (fuse_linear_bn_eval(layer[0], layer[1]) for layer in hidden_layers)
    skip_weights = torch.zeros(first.in_features, 1)
    if head.linear_path:
        skip_weights = head.linear_path.weight.T
    first_weights = torch.cat([first.weight.T, skip_weights * scale], dim=1).detach()
    first_weights[-EMBEDDING_SIZE - HEAD_INPUT_SIZE : -EMBEDDING_SIZE] *= prediction.head_pose_gain
    return PredictionHead(
        feature_weights=_to_array(first_weights[:-EMBEDDING_SIZE]),
        embedding_weights=_to_array(first_weights[-EMBEDDING_SIZE:] * prediction.embedding_gain),
        first_bias=_to_array(torch.cat([first.bias, head.last.bias * scale])),
        second_weights=_to_array(second.weight.T),
        second_bias=_to_array(second.bias),
        last_weights=_to_array(head.last.weight.T * scale),
    )


def _to_array(tensor: Tensor) -> Array:
    return tensor.detach().double().numpy()
