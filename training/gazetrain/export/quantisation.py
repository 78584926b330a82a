"""Quantises most of the compact backbone to 8-bit integers, which run a third faster."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
from onnxruntime import quantization

from gazetrain.data.batches import Batch

# The first layer and the heat maps stay in float32, because gaze depends on their precision.
_NODE_PREFIXES = (
    "/trunk/fine/fine.1",
    "/trunk/middle",
    "/trunk/coarse",
    "/trunk/context/context.0",
)


class _BatchReader(quantization.CalibrationDataReader):  # type: ignore[misc]
    """Supplies the frames of a batch as graph inputs."""

    def __init__(self, batch: Batch, input_names: list[str]) -> None:
        arrays = {name: getattr(batch, name).float().numpy() for name in input_names}
        rows = range(len(batch.crops))
        self._inputs = ({name: array[row] for name, array in arrays.items()} for row in rows)

    def get_next(self) -> dict[str, Any] | None:
        return next(self._inputs, None)


def quantise_graph(graph: bytes, batch: Batch) -> bytes:
    """Return the quantised ONNX `graph`.

    Each layer's range is its minimum and maximum on `batch`. A narrower range clips sharp images.
    """
    model = onnx.load_from_string(graph)
    node_names = [node.name for node in model.graph.node if node.name.startswith(_NODE_PREFIXES)]
    with _discard_root_log_records(), tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "model.onnx")
        quantization.quantize_static(
            model,
            path,
            _BatchReader(batch, [value.name for value in model.graph.input]),
            nodes_to_quantize=node_names,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # otherwise sums saturate on processors without VNNI
        )
        return path.read_bytes()


@contextmanager
def _discard_root_log_records() -> Iterator[None]:
    """Hide ONNX Runtime's advice for other kinds of graph.

    It calls `logging.warning`, which installs a permanent handler if the root logger has none.
    """
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
