"""The versioned NumPy archive that holds a model or a profile."""

import json
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazecore.errors import GazeError
from gazecore.storage.atomic import atomic_write
from gazecore.storage.file_format import MAX_HEADER_BYTES, FileFormat

# What NumPy, zipfile, json and Pillow raise on malformed bytes. Programming errors raise the same
# classes, so catch these around a library's decoding call only.
DECODE_ERRORS = (
    ValueError,
    KeyError,
    TypeError,
    IndexError,
    EOFError,
    OSError,
    AttributeError,
    RuntimeError,
    SyntaxError,
    ArithmeticError,
    MemoryError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)
_HEADER_NAME = "header"


@dataclass(frozen=True)
class Archive:
    """The decoded contents of an archive. Its accessors raise the format's `error_type`."""

    path: Path
    file_format: FileFormat
    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def get_field[Value](self, key: str, value_type: type[Value]) -> Value:
        """Return the header field `key`, which must be a `value_type`."""
        value = self.header.get(key)
        if not isinstance(value, value_type):
            raise self.create_error(f"header field {key} must be of type {value_type.__name__}")
        return value

    def get_array(self, name: str, shape: tuple[int | None, ...] | None = None) -> NDArray[Any]:
        """Return the finite numeric array `name`. None in `shape` allows any length."""
        if name not in self.arrays:
            raise self.create_error(f"array {name} is missing")
        array = self.arrays[name]
        if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise self.create_error(f"array {name} must hold finite numbers")
        if shape is not None and not _matches_shape(array.shape, shape):
            raise self.create_error(f"array {name} has shape {array.shape}; expected {shape}")
        return array

    @contextmanager
    def translate_value_errors(self, name: str) -> Iterator[None]:
        """Report a constructor's rejection of the stored value `name` as a damaged file."""
        try:
            yield
        except (ValueError, TypeError, OverflowError) as error:
            raise self.create_error(f"{name} is invalid") from error

    def create_error(self, reason: str) -> GazeError:
        """Return the exception for contents that are invalid because of `reason`."""
        return self.file_format.create_damage_error(self.path, reason)


@dataclass(frozen=True)
class ArchiveFormat(FileFormat):
    """A NumPy .npz file with a JSON header. It holds no pickles, so opening one runs no code."""

    max_megabytes: int  # uncompressed

    def matches_file(self, path: Path) -> bool:
        """Return whether `path` has a header of this format, in a readable version."""
        try:
            self.read(path, select_array=lambda name: False)
        except GazeError:
            return False
        return True

    def write(self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, ArrayLike]) -> None:
        """Replace `path` atomically. Raises `OutputError`."""
        header_text = json.dumps({**self.format_header, **header})
        entries: dict[str, Any] = {_HEADER_NAME: np.array(header_text), **arrays}
        with atomic_write(path) as file:
            np.savez_compressed(file, **entries)

    def read(self, path: Path, select_array: Callable[[str], bool] = lambda name: True) -> Archive:
        """Decode the header, and each array whose name `select_array` accepts."""
        try:
            file = path.open("rb")
        except OSError as error:
            raise self.error_type(f"cannot open {self.kind} {path}: {error.strerror}") from error
        with file:
            with self._translate_decode_errors(path):
                zip_file = zipfile.ZipFile(file)
            entries = {entry.filename.removesuffix(".npy"): entry for entry in zip_file.infolist()}
            total_bytes = sum(entry.file_size for entry in entries.values())
            header_entry = entries.pop(_HEADER_NAME, None)
            if header_entry is None or header_entry.file_size > MAX_HEADER_BYTES:
                raise self.create_damage_error(path, "the header is missing or too large")
            header_array = self._read_array(path, zip_file, header_entry)
            with self._translate_decode_errors(path):
                header = json.loads(header_array.item())
            fields = self.validate_header(path, header)
            if total_bytes > self.max_megabytes * 2**20:
                raise self.error_type(f"{path} unpacks to over {self.max_megabytes} MB")
            arrays = {
                name: self._read_array(path, zip_file, entry)
                for name, entry in entries.items()
                if select_array(name)
            }
        return Archive(path, self, fields, arrays)

    def _read_array(
        self, path: Path, zip_file: zipfile.ZipFile, entry: zipfile.ZipInfo
    ) -> NDArray[Any]:
        with self._translate_decode_errors(path), zip_file.open(entry) as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    @contextmanager
    def _translate_decode_errors(self, path: Path) -> Iterator[None]:
        try:
            yield
        except DECODE_ERRORS as error:
            raise self.create_damage_error(path) from error


def _matches_shape(shape: tuple[int, ...], expected: tuple[int | None, ...]) -> bool:
    return len(shape) == len(expected) and all(
        expected_length in (None, length)
        for length, expected_length in zip(shape, expected, strict=True)
    )
