"""The syntax of `settings.ini`: `key = value` lines, with optional quotes and comments.

Format 1 had neither quotes nor comments, so a name in it may contain `#`, `;` and quotes unescaped.
Format 2 writes every name in double quotes, and doubles a quote inside it.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gazecore.errors import ConfigError
from gazecore.storage import (
    MAX_HEADER_BYTES,
    FileFormat,
    atomic_write,
    detect_text_encoding,
    make_directory,
)

VERSION_KEY = "version"
_FORMAT = FileFormat("settings", 2, ConfigError)
_COMMENT_MARKERS = ("#", ";")
_QUOTED_VALUE = re.compile(
    r"""(?:"(?P<double>(?:[^"]|"")*)"|['‘“„](?P<other>.*?)['’”“])(?P<comment>\s*[#;].*)?"""
)
_COMMENT = re.compile(r"\s*[#;].*")
# In an unquoted name such as `Lab #2`, a marker needs whitespace on both sides to start a comment.
_COMMENT_AFTER_NAME = re.compile(r"(?:^|\s+)[#;]+(?:\s.*)?$")
# After a format 1 name, which may be `Room # 4`, it needs a tab or two spaces before it too.
_COMMENT_AFTER_LITERAL_NAME = re.compile(r"(?:\t|\s\s)\s*[#;]+\s.*")


@dataclass(frozen=True)
class Entry:
    """One `key = value` line."""

    line_number: int
    key: str  # case-folded
    value: str | None  # without quotes and comment; None if the line has no `=`
    comment: str = ""  # with its marker and leading whitespace
    is_ambiguous: bool = False  # a format 1 name that format 2 would read differently


class SettingsFile:
    """The lines of a settings file. Assigning one key preserves all other lines and comments.

    `name_keys` are the keys whose values are free text.
    """

    def __init__(self, lines: list[str], name_keys: Collection[str]) -> None:
        self._lines = lines
        self._name_keys = name_keys

    @classmethod
    def read(cls, path: Path, name_keys: Collection[str]) -> Self:
        """Read `path`, which may be absent. Raises `OSError` or `SettingsVersionError`."""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_HEADER_BYTES)
        except FileNotFoundError, NotADirectoryError:
            data = b""
        settings_file = cls(
            data.decode(detect_text_encoding(data), "replace").splitlines(), name_keys
        )
        for entry in settings_file.parse_entries():
            if entry.key == VERSION_KEY and entry.value and re.fullmatch(r"\d{1,9}", entry.value):
                _FORMAT.check_version(path, int(entry.value))
        return settings_file

    def write(self, path: Path) -> None:
        """Replace `path` atomically. Raises `OutputError`."""
        make_directory(path.parent)
        with atomic_write(path) as file:
            file.write("".join(f"{line}\n" for line in self._lines).encode(errors="replace"))

    def parse_entries(self) -> list[Entry]:
        """Return an entry for each line that is neither blank nor a comment."""
        assignments = list(self._split_lines())
        # Exactly this version line marks a file that a format 1 release wrote.
        has_literal_names = any(key == VERSION_KEY and text == "1" for _, key, text in assignments)
        entries = []
        for line_number, key, text in assignments:
            if text is None:
                entries.append(Entry(line_number, key, None))
                continue
            is_name = key in self._name_keys
            value, comment = _split_comment(text, is_name)
            if is_name and has_literal_names:
                name, comment = _split_at_match(text, _COMMENT_AFTER_LITERAL_NAME)
                entries.append(Entry(line_number, key, name, comment, is_ambiguous=name != value))
            else:
                entries.append(Entry(line_number, key, value, comment))
        return entries

    def assign_value(self, key: str, value: str) -> None:
        """Set `key` to `value`, and convert the file to the current format."""
        entries = [entry for entry in self.parse_entries() if entry.value is not None]
        names = {entry.key: entry.value or "" for entry in entries if entry.key in self._name_keys}
        values = names | {key: value, VERSION_KEY: str(_FORMAT.version)}
        for entry in entries:
            if entry.key in values:
                line = self._format_line(entry.key, values[entry.key])
                self._lines[entry.line_number - 1] = line + entry.comment
        existing_keys = {entry.key for entry in entries}
        for new_key in (VERSION_KEY, key):
            if new_key not in existing_keys:
                self._lines.append(self._format_line(new_key, values[new_key]))

    def _split_lines(self) -> Iterator[tuple[int, str, str | None]]:
        for line_number, line in enumerate(self._lines, start=1):
            key, equals_sign, text = line.partition("=")
            key = key.strip().casefold()
            if key and not key.startswith(_COMMENT_MARKERS):
                yield line_number, key, text.strip() if equals_sign else None

    def _format_line(self, key: str, value: str) -> str:
        if key in self._name_keys:
            value = '"{}"'.format(value.replace('"', '""'))
        return f"{key} = {value}"


def _split_comment(text: str, is_name: bool) -> tuple[str, str]:
    """Return the unquoted value in `text`, and the comment that follows it."""
    if quoted := _QUOTED_VALUE.fullmatch(text):
        value = quoted["other"] if quoted["double"] is None else quoted["double"].replace('""', '"')
        return value, quoted["comment"] or ""
    return _split_at_match(text, _COMMENT_AFTER_NAME if is_name else _COMMENT)


def _split_at_match(text: str, comment_pattern: re.Pattern[str]) -> tuple[str, str]:
    if comment := comment_pattern.search(text):
        return text[: comment.start()].rstrip(), comment[0]
    return text, ""
