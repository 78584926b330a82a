"""The destinations of the keyboard's text: a document, or the program that has the focus."""

import re
import sys
from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

from gazecore.interaction.writing.keys import Modifier

SHORTCUT_MODIFIER = Modifier.CMD if sys.platform == "darwin" else Modifier.CTRL
WORD_MODIFIER = Modifier.ALT if sys.platform == "darwin" else Modifier.CTRL
_MAX_UNDO_COUNT = 100
_LAST_WORD = re.compile(r" *(\w[\w'’-]*|\S|\n)? *\Z")
_NEXT_WORD = re.compile(r"\s*(\w[\w'’-]*|\S)?")
_MAX_WORD_SEARCH_LENGTH = 200
_KEY_NAMES = {" ": "space", "\n": "enter", "\t": "tab"}


class KeyBackend(Protocol):
    """The part of `InputBackend` that types."""

    def tap_key(self, key: str, modifiers: Sequence[str] = ()) -> None: ...


class Document:
    """A text with a cursor, and an undo history."""

    is_external = False  # whether the text belongs to another program

    def __init__(self, text: str = "", cursor: int | None = None) -> None:
        self.text = text
        self.cursor = len(text) if cursor is None else min(max(cursor, 0), len(text))
        self.has_known_start = True  # whether nothing precedes `text`
        self._undo_states: deque[tuple[str, int]] = deque(maxlen=_MAX_UNDO_COUNT)

    @property
    def context(self) -> str:
        """The text before the cursor."""
        return self.text[: self.cursor]

    @property
    def current_line(self) -> str:
        """The line of the cursor, or the last one before it that is not blank."""
        context = self.context + self.text[self.cursor :].partition("\n")[0]
        return context.rstrip().rpartition("\n")[2].strip()

    def set_text(self, text: str, cursor: int) -> None:
        """Replace the whole text, as one step that can be undone."""
        if text != self.text:
            self._undo_states.append((self.text, self.cursor))
        self._apply_text(text, cursor)

    def insert_text(self, text: str, replaced_count: int = 0) -> None:
        """Insert `text` in place of the `replaced_count` characters before the cursor."""
        context = self.text[: max(self.cursor - replaced_count, 0)] + text
        self.set_text(context + self.text[self.cursor :], len(context))

    def delete_word(self) -> None:
        """Delete the word or the sign before the cursor, with the spaces around it."""
        self.insert_text("", self._measure_last_word())

    def undo_edit(self) -> None:
        """Revert the latest change of the text."""
        if self._undo_states:
            self._apply_text(*self._undo_states.pop())

    def press_key(self, name: str, modifiers: Sequence[Modifier] = ()) -> None:
        """Apply backspace, enter, left, right, home or end. Other keys do nothing."""
        is_by_word = WORD_MODIFIER in modifiers
        match name:
            case "backspace":
                self.insert_text("", 1)
            case "enter":
                self.insert_text("\n")
            case "left" if is_by_word:
                word = self.text[self.cursor - self._measure_last_word() : self.cursor]
                self.cursor -= len(word.lstrip(" ") or word)
            case "left":
                self.cursor = max(self.cursor - 1, 0)
            case "right" if is_by_word and (match := _NEXT_WORD.match(self.text, self.cursor)):
                self.cursor = match.end()
            case "right":
                self.cursor = min(self.cursor + 1, len(self.text))
            case "home":
                self.cursor = 0
            case "end":
                self.cursor = len(self.text)

    def _measure_last_word(self) -> int:
        match = _LAST_WORD.search(self.context[-_MAX_WORD_SEARCH_LENGTH:])
        return len(match[0]) if match else 0

    def _apply_text(self, text: str, cursor: int) -> None:
        self.text = text
        self.cursor = cursor


class ProgramEditor(Document):
    """Types through `backend`. `text` is what it has typed since the caret was last moved."""

    is_external = True

    def __init__(self, backend: KeyBackend) -> None:
        super().__init__()
        self._backend = backend

    def discard_context(self, has_known_start: bool = True) -> None:
        """Forget the typed text without deleting it, because the caret may be elsewhere now."""
        self.text = ""
        self.cursor = 0
        self.has_known_start = has_known_start
        self._undo_states.clear()

    def delete_word(self) -> None:
        if self.text:
            super().delete_word()
        else:
            self.press_key("backspace", [WORD_MODIFIER])

    def undo_edit(self) -> None:
        if self._undo_states:
            super().undo_edit()
        else:
            self.press_key("z", [SHORTCUT_MODIFIER])

    def press_key(self, name: str, modifiers: Sequence[Modifier] = ()) -> None:
        """Send any key of `InputBackend.tap_key`, or a character."""
        if name == "backspace" and self.text and not modifiers:
            super().press_key(name)
            return
        self._backend.tap_key(_KEY_NAMES.get(name, name), modifiers)
        self.discard_context(has_known_start=name in ("enter", "tab"))

    def _apply_text(self, text: str, cursor: int) -> None:
        common_length = sum(takewhile(bool, map(str.__eq__, self.text, text, strict=False)))
        for _ in self.text[common_length:]:
            self._backend.tap_key("backspace")
        for character in text[common_length:]:
            self._backend.tap_key(_KEY_NAMES.get(character, character))
        super()._apply_text(text, cursor)
