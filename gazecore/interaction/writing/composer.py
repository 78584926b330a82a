"""Applies words, characters and keys to an editor, with automatic spaces and capitals."""

import re

from gazecore.interaction.writing.editors import Document
from gazecore.interaction.writing.keys import (
    Modifier,
    PressKey,
    TextAction,
    TypeCharacter,
    TypePhrase,
    TypeWord,
)
from gazecore.text import LanguageModel, capitalise_word, find_partial_word, is_sentence_start

# The start, a space, an opening sign, or an elision as in "l'eau".
_NO_SPACE_AFTER = re.compile(r"""(\A|[\s(\[{«¿¡/@#'-]|(\A|\s)")\Z""")
_SENTENCE_MARKS = ".,?!:;"


class Composer:
    """Writes into `editor`, and adds the words that are kept to `model`'s dictionary.

    A word is learnt when the next text is typed, so that one that is deleted is not. What is
    spelled into another program may be a password, and is never learnt.
    """

    def __init__(self, editor: Document, model: LanguageModel) -> None:
        self.editor = editor
        self.model = model
        self.modifiers: set[Modifier] = set()
        self.is_spelling = False  # whether the text before the cursor ends in spelled letters
        self.is_word_complete = False  # whether a letter or digit needs a space before it
        self._unconfirmed_word: tuple[str, str] | None = None  # with its context

    @property
    def prefix(self) -> str:
        """The part of the current word that has been spelled."""
        return "" if self.is_word_complete else find_partial_word(self.editor.context)

    @property
    def context(self) -> str:
        """The text before `prefix`."""
        return self.editor.context.removesuffix(self.prefix)

    def format_word(self, word: str, prefix: str = "") -> str:
        """Return `word` with the capital that it gets after the spelled `prefix`, or by itself."""
        if prefix:
            return capitalise_word(word) if prefix[0].isupper() else word
        is_automatic = self.editor.has_known_start and is_sentence_start(self.editor.context)
        return capitalise_word(word) if is_automatic != self._is_shifted else word

    def format_character(self, character: str) -> str:
        """Return `character` in the case that it gets. Another program gets no automatic one."""
        context = self.editor.context
        is_separate = self.is_word_complete or not context[-1:].strip()
        is_automatic = is_separate and not self.editor.is_external and is_sentence_start(context)
        is_upper_case = is_automatic != self._is_shifted and len(character.upper()) == 1
        return character.upper() if is_upper_case else character

    def type_text(self, action: TextAction) -> None:
        """Insert the text of `action`, with a space before it where one is needed."""
        if isinstance(action, TypeCharacter) and self.modifiers - {Modifier.SHIFT}:
            self.press_key(PressKey(action.text.lower()))
            return
        is_word_character = action.text.isalnum() or action.text in "'-"
        match action:
            case TypeWord(text, replaced_count) if replaced_count:
                self._unconfirmed_word = text, self.editor.context[:-replaced_count]
                self.editor.insert_text(text, replaced_count)
            case TypeWord(text) | TypePhrase(text):
                self.confirm_word()
                if isinstance(action, TypeWord):
                    self._unconfirmed_word = text, self.editor.context
                self._insert_separately(text)
            case TypeCharacter(text) if self.is_word_complete and text.isalnum():
                self.confirm_word()
                self._insert_separately(text)
            case TypeCharacter(text):
                if not is_word_character:
                    self.confirm_word()
                self.editor.insert_text(text)
        is_character = isinstance(action, TypeCharacter)
        self.is_spelling = is_character and is_word_character
        is_mark_after_word = self.is_word_complete and action.text in _SENTENCE_MARKS
        self.is_word_complete = not is_character or is_mark_after_word
        self.modifiers.clear()

    def press_key(self, action: PressKey) -> None:
        """Press a key, with its own modifiers and those that are on."""
        if action.name == "backspace":
            self._unconfirmed_word = None
        else:
            self.confirm_word()
        self.editor.press_key(action.name, sorted({*action.modifiers, *self.modifiers}))
        self.is_word_complete = False
        self.modifiers.clear()

    def discard_word(self) -> None:
        """Cancel the learning of the latest word, because it has been deleted or undone."""
        self._unconfirmed_word = None
        self.is_spelling = False
        self.is_word_complete = True

    def confirm_word(self) -> None:
        """Learn the word that was selected or spelled last."""
        if self._unconfirmed_word:
            self.model.learn_word(*self._unconfirmed_word)
        elif self.is_spelling and self.prefix and not self.editor.is_external:
            self.model.learn_word(self.prefix, self.context)
        self._unconfirmed_word = None
        self.is_spelling = False

    @property
    def _is_shifted(self) -> bool:
        return Modifier.SHIFT in self.modifiers

    def _insert_separately(self, text: str) -> None:
        editor = self.editor
        leading_space = "" if _NO_SPACE_AFTER.search(editor.context[-2:]) else " "
        is_before_word = editor.text[editor.cursor : editor.cursor + 1].isalnum()
        editor.insert_text(leading_space + text + (" " if is_before_word else ""))
