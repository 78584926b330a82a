"""One person's draft, phrases, history and personal dictionaries, in private JSON files."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gazecore.errors import ConfigError, FormatVersionError, GazeError
from gazecore.interaction.writing.editors import Document
from gazecore.storage import (
    FileFormat,
    atomic_write,
    find_unique_path,
    make_directory,
    translate_write_errors,
)
from gazecore.text import PersonalDictionary

_FORMAT = FileFormat("writing file", 1, ConfigError)
_MAX_HISTORY_LENGTH = 200
_MAX_WORD_COUNT = 2**40
_DEFAULT_PHRASES = ("Yes.", "No.", "Thank you.", "Please wait, I am writing.", "I need help.")

type _Fields = dict[str, Any]


@dataclass
class PhraseBook:
    """The saved phrases, and the lines that were spoken, copied or cleared, newest first."""

    phrases: list[str] = field(default_factory=lambda: list(_DEFAULT_PHRASES))
    history: list[str] = field(default_factory=list)

    def toggle_phrase(self, phrase: str) -> None:
        """Save `phrase`, or remove it if it is saved."""
        if phrase in self.phrases:
            self.phrases.remove(phrase)
        elif phrase:
            self.phrases.insert(0, phrase)

    def add_to_history(self, text: str) -> None:
        """Move the lines of `text` to the front of the history."""
        lines = [line.strip() for line in reversed(text.splitlines()) if line.strip()]
        self.history = list(dict.fromkeys([*lines, *self.history]))[:_MAX_HISTORY_LENGTH]


class WritingStore:
    """Loads the files in `directory`. No file is created before its content has changed.

    A damaged file is renamed, and one that is unreadable or from a newer release is never
    replaced. Each of them adds to `problems`.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.problems: list[GazeError] = []
        self._protected_names: set[str] = set()
        self._dictionaries: dict[str, PersonalDictionary] = {}
        self._saved_revisions: dict[str, int] = {}
        self.document = self._load_file("draft", _decode_draft) or Document()
        self.phrase_book = self._load_file("phrases", _decode_phrases) or PhraseBook()
        self._saved_fields = self._encode_texts()

    def get_dictionary(self, language_code: str) -> PersonalDictionary:
        """Return the personal dictionary for `language_code`, which is loaded on first use."""
        name = f"dictionary-{language_code}"
        if name not in self._dictionaries:
            dictionary = self._load_file(name, _decode_dictionary) or PersonalDictionary()
            self._dictionaries[name] = dictionary
            self._saved_revisions[name] = dictionary.revision
        return self._dictionaries[name]

    def save_changes(self) -> None:
        """Write each file whose content has changed. Raises `OutputError`."""
        for name, fields in self._encode_texts().items():
            if fields != self._saved_fields[name]:
                self._write_file(name, fields)
                self._saved_fields[name] = fields
        for name, dictionary in self._dictionaries.items():
            if dictionary.revision != self._saved_revisions[name]:
                self._write_file(name, {"successor_counts": dictionary.successor_counts})
                self._saved_revisions[name] = dictionary.revision

    def _encode_texts(self) -> dict[str, _Fields]:
        book = self.phrase_book
        return {
            "draft": {"text": self.document.text, "cursor": self.document.cursor},
            "phrases": {"phrases": list(book.phrases), "history": list(book.history)},
        }

    def _write_file(self, name: str, fields: _Fields) -> None:
        if name not in self._protected_names:
            make_directory(self.directory)
            with atomic_write(self.directory / f"{name}.json") as file:
                file.write(json.dumps(_FORMAT.format_header | fields).encode())

    def _load_file[T](self, name: str, decode: Callable[[_Fields], T | None]) -> T | None:
        path = self.directory / f"{name}.json"
        try:
            return self._decode_file(path, decode)
        except FileNotFoundError:
            return None
        except OSError as error:
            self.problems.append(ConfigError(f"cannot read {path}: {error.strerror}"))
        except GazeError as error:
            self.problems.append(error)
        self._protected_names.add(name)
        return None

    def _decode_file[T](self, path: Path, decode: Callable[[_Fields], T | None]) -> T | None:
        try:
            fields = _FORMAT.validate_header(path, json.loads(path.read_bytes()))
        except FormatVersionError:
            raise
        except ValueError, RecursionError, ConfigError:
            fields = {}
        if (content := decode(fields)) is None:
            backup_path = find_unique_path(self.directory, path.stem, ".damaged")
            with translate_write_errors(backup_path):
                path.rename(backup_path)
            self.problems.append(
                _FORMAT.create_damage_error(path, f"it is kept as {backup_path.name}")
            )
        return content


def _decode_draft(fields: _Fields) -> Document | None:
    match fields:
        case {"text": str(text), "cursor": int(cursor)}:
            return Document(text, cursor)
    return None


def _decode_phrases(fields: _Fields) -> PhraseBook | None:
    match fields:
        case {"phrases": list(phrases), "history": list(history)} if all(
            isinstance(line, str) and line for line in phrases + history
        ):
            return PhraseBook(phrases, history)
    return None


def _decode_dictionary(fields: _Fields) -> PersonalDictionary | None:
    match fields:
        case {"successor_counts": dict(contexts)} if all(map(_are_counts, contexts.values())):
            return PersonalDictionary(contexts)
    return None


def _are_counts(counts: object) -> bool:
    return isinstance(counts, dict) and all(
        word and isinstance(count, int) and 0 < count < _MAX_WORD_COUNT
        for word, count in counts.items()
    )
