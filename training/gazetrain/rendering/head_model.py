"""Reads the ICT-FaceKit head model, from a clone of its repository or from a packed file.

Head space is the model's own: x to the subject's left, y up, z out of the face, in millimetres.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.errors import DatasetError
from gazecore.storage import DECODE_ERRORS

REPOSITORY_URL = "https://github.com/ICT-VGL/ICT-FaceKit"
VERTEX_COUNT = 26719
IDENTITY_COUNT = 100
# Each has a blend shape for the right side and one for the left.
EXPRESSION_NAMES = (
    *("eyeBlink", "eyeWide", "eyeSquint", "eyeLookUp", "eyeLookDown", "eyeLookIn", "eyeLookOut"),
    *("browDown", "browInnerUp", "browOuterUp", "cheekSquint"),
)
_BLEND_SHAPE_NAMES = [f"{name}_{side}" for name in EXPRESSION_NAMES for side in "RL"]
_NEUTRAL_NAME = "generic_neutral_mesh"
_MM_PER_UNIT = 10.0


@dataclass(frozen=True)
class HeadModel:
    """A linear morphable model of the head."""

    neutral_mm: Array  # (vertex, 3)
    triangles: Indices
    identity_modes_mm: Array  # (mode, vertex, 3): offsets, with weights near N(0, 1)
    expressions_mm: Array  # (expression, side, vertex, 3): offsets; the right side is first


def load_head_model(path: Path) -> HeadModel:
    """Return the model at `path`. Raises `DatasetError` if it is missing or damaged."""
    hint = f"expected a clone of {REPOSITORY_URL} or a packed .npz file"
    if not path.exists():
        raise DatasetError(f"no head model at {path}: {hint}")
    try:
        return _read_clone(path) if path.is_dir() else _read_archive(path)
    except DECODE_ERRORS as error:
        raise DatasetError(f"{path} is not the head model ({error}): {hint}") from error


def _read_archive(path: Path) -> HeadModel:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        stored_names = list(archive["expression_names"])
        rows = [stored_names.index(name) for name in _BLEND_SHAPE_NAMES]
        return _create_head_model(
            archive["neutral_vertices"],
            archive["triangles"],
            archive["identity_modes"],
            archive["expression_shapes"][rows],
        )


def _read_clone(directory: Path) -> HeadModel:
    neutral_mm = _read_vertices_mm(directory, _NEUTRAL_NAME)
    triangles = []
    for record in _read_obj_records(directory, _NEUTRAL_NAME, "f"):
        polygon = [int(corner.partition("/")[0]) - 1 for corner in record.split()]
        for index in range(1, len(polygon) - 1):
            triangles.append((polygon[0], polygon[index], polygon[index + 1]))

    def read_offsets_mm(names: list[str]) -> Array:
        return np.stack([_read_vertices_mm(directory, name) - neutral_mm for name in names])

    identity_names = [f"identity{index:03d}" for index in range(IDENTITY_COUNT)]
    return _create_head_model(
        neutral_mm,
        np.array(triangles),
        read_offsets_mm(identity_names),
        read_offsets_mm(_BLEND_SHAPE_NAMES),
    )


def _create_head_model(
    neutral_mm: Array, triangles: Indices, identity_modes_mm: Array, expressions_mm: Array
) -> HeadModel:
    """Raises `ValueError` if an array has the wrong size."""
    return HeadModel(
        neutral_mm.reshape(VERTEX_COUNT, 3),
        triangles,
        identity_modes_mm.reshape(IDENTITY_COUNT, VERTEX_COUNT, 3),
        expressions_mm.reshape(len(EXPRESSION_NAMES), 2, VERTEX_COUNT, 3),
    )


def _read_vertices_mm(directory: Path, name: str) -> Array:
    return np.loadtxt(_read_obj_records(directory, name, "v"), np.float32) * _MM_PER_UNIT


def _read_obj_records(directory: Path, name: str, tag: str) -> list[str]:
    lines = (directory / "FaceXModel" / f"{name}.obj").read_text(encoding="utf-8").splitlines()
    return [line.removeprefix(f"{tag} ") for line in lines if line.startswith(f"{tag} ")]
