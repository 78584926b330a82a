"""Loads, saves and runs the trained prediction and confidence networks, without torch.

The backbone and the confidence network are one ONNX graph. The prediction head is NumPy arrays,
because calibration runs it many times with different person embeddings.

The field names of `PredictionHead` and `PopulationStatistics` are keys in the model file, and
their order determines the model hash.
"""

import hashlib
import os
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from gazecore.arrays import Array, Image
from gazecore.errors import ModelError
from gazecore.estimation.normalisation import CROP_HEIGHT_PX, CROP_WIDTH_PX
from gazecore.geometry import CLOSED_SIGMA
from gazecore.onnx_session import create_session
from gazecore.storage import ArchiveFormat

EMBEDDING_SIZE = 3
HEAD_INPUT_SIZE = 3  # the two components of `head_turn`, and a flag that it is known
PREDICTION_SIZE = 4  # the 2D origin in millimetres, and the 2D direction

MODEL_FORMAT = ArchiveFormat("model", 1, ModelError, max_megabytes=512)
_CHECKSUMS_KEY = "training_checksums"
_WEIGHTS_PREFIX = "weights/"


@dataclass(frozen=True)
class PredictionHead:
    """Two hidden layers with a linear skip connection, and batch normalisation folded in.

    The first layer's last PREDICTION_SIZE columns are the skip connection.
    """

    feature_weights: Array
    embedding_weights: Array
    first_bias: Array
    second_weights: Array
    second_bias: Array
    last_weights: Array

    def project_features(self, features: Array, head_input: Array) -> Array:
        """Return the first layer's output without the person embedding's term."""
        inputs = np.concatenate([features, head_input], axis=-1, dtype=np.float64)
        return np.asarray(inputs @ self.feature_weights + self.first_bias)

    def predict(self, projected_features: Array, embedding: Array) -> Array:
        """Return the prediction for `projected_features` and `embedding`, broadcast together."""
        first_output = projected_features + embedding @ self.embedding_weights
        rows = first_output.reshape(-1, first_output.shape[-1])
        hidden = np.maximum(rows[:, :-PREDICTION_SIZE], 0)
        hidden = np.maximum(hidden @ self.second_weights + self.second_bias, 0)
        prediction = hidden @ self.last_weights + rows[:, -PREDICTION_SIZE:]
        return np.asarray(prediction).reshape(*first_output.shape[:-1], PREDICTION_SIZE)


@dataclass(frozen=True)
class PopulationStatistics:
    """Statistics of subjects who were held out from the prediction network's training."""

    embedding_covariance: Array  # (6, 6): the right eye's parameters, then the left's
    uncalibrated_sigma: float  # the error that a missing calibration adds, per axis
    eye_correlation: float  # between the two eyes' errors in one frame
    feature_spread: float  # the square root of the features' summed variance


@dataclass(frozen=True)
class NetworkOutput:
    """The person-independent output for a right and a left eye."""

    features: Array  # (2, n)
    projected_features: Array  # see `PredictionHead.project_features`
    sigma: Array  # (2,): plane model, for a calibrated person
    closed: Any  # (2,) of bool
    closed_logit: Array  # (2,): log odds that the eye is closed

    @property
    def min_sigma(self) -> float:
        """The σ̂ of the better eye."""
        return min(self.sigma.tolist())


class Model:
    """A trained model: the serialised ONNX `graph`, its `head`, `population` and metadata `card`.

    `hash` is the SHA-256 of the graph and the arrays; profiles and recordings store it.
    `training_checksums` identifies the crops that it was fine-tuned on.
    """

    def __init__(
        self,
        graph: bytes,
        head: PredictionHead,
        population: PopulationStatistics,
        card: dict[str, Any],
        training_checksums: frozenset[int] = frozenset(),
    ) -> None:
        self.graph = graph
        self.head = head
        self.population = population
        self.card = card
        self.training_checksums = training_checksums
        self.hash = hashlib.sha256(b"".join(map(bytes, self._encode_arrays().values()))).hexdigest()
        self._session = create_session(graph)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Model:
        """Load the model at `path`, or the shipped one; raise `ModelError` if it is invalid."""
        archive = MODEL_FORMAT.read(
            _resolve_path(path), lambda name: not name.startswith(_WEIGHTS_PREFIX)
        )
        head = PredictionHead(
            *(archive.get_array(field.name).astype(np.float64) for field in fields(PredictionHead))
        )
        population = PopulationStatistics(
            *(archive.get_array(field.name)[()] for field in fields(PopulationStatistics))
        )
        graph = archive.get_array("graph").tobytes()
        card = archive.get_field("card", dict)
        with archive.translate_value_errors("the graph or the prediction head"):
            checksums = np.ravel(archive.arrays.get(_CHECKSUMS_KEY, ())).tolist()
            model = cls(graph, head, population, card, frozenset(checksums))
            blank_crops = np.zeros((2, CROP_HEIGHT_PX, CROP_WIDTH_PX), np.uint8)
            output = model.run_inference(blank_crops, None)
            np.asarray_chkfinite(head.predict(output.projected_features, np.zeros(EMBEDDING_SIZE)))
        return model

    def save(self, path: Path, weights: Mapping[str, Any]) -> None:
        """Write the model, with the prediction network's torch `weights` for fine-tuning."""
        arrays = self._encode_arrays()
        arrays |= {_WEIGHTS_PREFIX + name: values for name, values in weights.items()}
        if self.training_checksums:
            arrays[_CHECKSUMS_KEY] = np.array(sorted(self.training_checksums), np.int64)
        MODEL_FORMAT.write(path, {"card": self.card}, arrays)

    def run_inference(self, crops: Image, head_turn: Array | None) -> NetworkOutput:
        """Run the graph on a right and a mirrored left crop; `head_turn` is None if unknown."""
        head_input = np.zeros((2, HEAD_INPUT_SIZE), np.float32)
        if head_turn is not None:
            head_input[:, :2] = head_turn
            head_input[:, 2] = 1.0
        inputs = {"crops": crops.astype(np.float32), "head_input": head_input}
        features, sigma, closed_logit = self._session.run(None, inputs)
        closed = closed_logit > 0
        sigma = np.where(closed, CLOSED_SIGMA, sigma.astype(np.float64))
        projected_features = self.head.project_features(features, head_input)
        return NetworkOutput(features, projected_features, sigma, closed, closed_logit)

    def _encode_arrays(self) -> dict[str, Any]:
        values = {**asdict(self.head), **asdict(self.population)}
        arrays = {name: np.array(value, np.float32, order="C") for name, value in values.items()}
        return {"graph": np.frombuffer(self.graph, np.uint8), **arrays}


def compute_crop_checksum(crops: Image) -> int:
    """Return the value by which `Model.training_checksums` identifies one frame's crops."""
    return zlib.crc32(crops.tobytes())


def load_weights(path: str | os.PathLike[str] | None) -> dict[str, Any]:
    """Return the torch weights in the model file at `path`, or in the shipped one."""
    archive = MODEL_FORMAT.read(_resolve_path(path), lambda name: name.startswith(_WEIGHTS_PREFIX))
    return {name.removeprefix(_WEIGHTS_PREFIX): array for name, array in archive.arrays.items()}


def _resolve_path(path: str | os.PathLike[str] | None) -> Path:
    return Path(str(files("gazeassets") / "model.npz") if path is None else path)
