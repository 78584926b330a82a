"""Reads CSV tables in the dialects that spreadsheets write."""

import csv
import io
import json
import math
import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from gazecore.errors import SourceError

MAX_TABLE_BYTES = 2 * 2**30
MAX_ROW_COUNT = 5_000_000
MAX_LINE_LENGTH = 100_000
_DELIMITERS = ",;\t"
_MAX_TITLE_LINE_COUNT = 100
_FORMULA_PREFIXES = ("=", "+", "-", "@")


@dataclass(frozen=True, slots=True)
class Row:
    """One data row: its stripped cells by column name, and its location for error messages."""

    table_path: Path
    line_number: int
    cells: dict[str, str]

    def create_error(self, cause: str) -> SourceError:
        """Return an exception that gives `cause` with this row's file and line."""
        message = f"{self.table_path}, line {self.line_number}: {cause}"
        if "\N{REPLACEMENT CHARACTER}" in cause:
            message += ": save the table as CSV UTF-8"
        return SourceError(message)

    def parse_number(self, column: str) -> float:
        """Parse the cell in `column` as a finite number, with a decimal point or comma."""
        try:
            value = float(self.cells[column].replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.create_error(f"{column} must be a number, not {self.cells[column][:40]!r}")
        return value

    def parse_optional_number(self, column: str) -> float:
        """Parse the cell in `column` as a number, or return NaN if it is empty."""
        return self.parse_number(column) if self.cells[column] else math.nan

    def resolve_path(self, column: str) -> Path:
        """Resolve the file name in `column` against the table's directory."""
        name = self.cells[column].replace("\\", "/")
        if "\0" in name:
            raise self.create_error(f"{column} is not a file name: {name[:40]!r}")
        path = self.table_path.parent / name
        if name.isascii():
            return path
        # Typed text is usually in Unicode form NFC, and macOS writes file names in NFD.
        alternatives = [
            self.table_path.parent / unicodedata.normalize(form, name) for form in ("NFC", "NFD")
        ]
        return next(filter(os.path.exists, [path, *alternatives]), path)


class _Header(NamedTuple):
    line_number: int
    delimiter: str
    columns: list[str]


def detect_text_encoding(first_bytes: bytes) -> str:
    """Return the encoding that a byte-order mark in `first_bytes` specifies, or else UTF-8."""
    return json.detect_encoding(first_bytes)


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Yield the non-blank rows below the first line that names all of `columns`.

    Column names are matched in any letter case, and with spaces for underscores.
    """
    try:
        _check_table_size(path)
        with path.open("rb") as file:
            # A title may be in any encoding. An undecodable cell fails only when it is used.
            encoding = detect_text_encoding(file.peek())
            text_file = io.TextIOWrapper(file, encoding, errors="replace", newline="")
            yield from _parse_rows(path, _read_lines(path, text_file), columns)
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from error
    except (csv.Error, UnicodeError) as error:
        raise SourceError(f"{path} is not a CSV table: {error}") from error


def escape_formula(text: str, guard: str = "'") -> str:
    """Return `text` as valid Unicode, prefixed with `guard` if a spreadsheet would evaluate it."""
    text = text.encode(errors="replace").decode()
    return guard + text if text.lstrip().startswith(_FORMULA_PREFIXES) else text


def _check_table_size(path: Path) -> None:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise SourceError(f"{path} is over {MAX_TABLE_BYTES >> 30} GB")
    with path.open("rb") as file:
        line_count = sum(chunk.count(b"\n") for chunk in iter(partial(file.read, 2**20), b""))
    if line_count > MAX_ROW_COUNT + 1:
        raise SourceError(f"{path} has over {MAX_ROW_COUNT:,} rows")


def _read_lines(path: Path, file: IO[str]) -> Iterator[str]:
    while line := file.readline(MAX_LINE_LENGTH + 1):
        if len(line) > MAX_LINE_LENGTH:
            raise SourceError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters")
        yield line


def _parse_rows(path: Path, lines: Iterator[str], columns: Sequence[str]) -> Iterator[Row]:
    first_lines = list(islice(lines, _MAX_TITLE_LINE_COUNT))
    header = _find_header(path, first_lines, columns)
    data_lines = chain(first_lines[header.line_number :], lines)
    reader = csv.reader(data_lines, delimiter=header.delimiter, skipinitialspace=True)
    empty_cells = dict.fromkeys(header.columns, "")
    for raw_values in reader:
        values = [value.strip() for value in raw_values]
        cells = empty_cells | dict(zip(header.columns, values, strict=False))
        row = Row(path, header.line_number + reader.line_num, cells)
        if any(values[len(header.columns) :]):
            raise row.create_error(f"there are more cells than the header's {len(header.columns)}")
        if any(cells.values()):
            yield row


def _find_header(path: Path, lines: list[str], required_columns: Sequence[str]) -> _Header:
    for line_number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            columns = ["_".join(cell.lower().split()) for cell in cells]
            if not set(required_columns) <= set(columns):
                continue
            for column in required_columns:
                if columns.count(column) > 1:
                    raise SourceError(f"{path} has more than one column named {column}")
            return _Header(line_number, delimiter, columns)
    raise SourceError(f"{path} needs a header row with the columns {','.join(required_columns)}")
