"""Reads the output of `gazedemo render`: NumPy shards of shape (subject, frame)."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazecore.errors import DatasetError
from gazecore.storage import DECODE_ERRORS
from gazetrain.data.schema import SAMPLE_DTYPE, DatasetType, Samples, Subject

SETTINGS_FILE_NAME = "render.json"
_SHARD_PREFIX = "eyes-"
_DAMAGED_MESSAGE = "{path} is damaged: delete it and render again"


def get_shard_path(directory: Path, index: int) -> Path:
    """Return the path of shard `index`."""
    return directory / f"{_SHARD_PREFIX}{index:05d}.npy"


def read_renders(directory: Path) -> Iterator[Subject]:
    """Yield each subject in `directory`, with memory-mapped samples."""
    seed = _read_seed(directory / SETTINGS_FILE_NAME)
    for path in sorted(directory.glob(f"{_SHARD_PREFIX}*.npy")):
        shard_id = path.stem.removeprefix(_SHARD_PREFIX)
        for row, samples in enumerate(_map_shard(path)):
            yield Subject(f"render {seed}-{shard_id}-{row}", DatasetType.RENDER, samples)


def _read_seed(path: Path) -> int:
    try:
        return json.loads(path.read_bytes())["seed"]
    except DECODE_ERRORS as error:
        raise DatasetError(_DAMAGED_MESSAGE.format(path=path)) from error


def _map_shard(path: Path) -> Samples:
    try:
        shard = np.asarray(np.load(path, mmap_mode="r"))
    except DECODE_ERRORS as error:
        raise DatasetError(_DAMAGED_MESSAGE.format(path=path)) from error
    if shard.dtype != SAMPLE_DTYPE or shard.ndim != 2:
        raise DatasetError(_DAMAGED_MESSAGE.format(path=path))
    return shard
