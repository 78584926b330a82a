"""The supported languages: each is a keyboard layout and a source of words."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from gazecore.text.vocabulary import Vocabulary, load_trigram_model, load_word_list

_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o"})


@dataclass(frozen=True)
class Language:
    """A language's letter keys, in rows, and the function that loads its words.

    `question_words` are the first words of sentences for which a question mark is predicted.
    """

    code: str
    name: str
    letter_rows: tuple[str, str, str]
    load_vocabulary: Callable[[], Vocabulary]
    question_words: str = ""

    @cached_property
    def letters(self) -> str:
        """The letters that have a key, in code point order."""
        return "".join(sorted("".join(self.letter_rows)))

    def convert_to_keys(self, word: str) -> str:
        """Return the keys of `word`: no case, no punctuation, and no accents without a key."""
        word = word.lower()
        if not word.strip(self.letters):
            return word
        base_letters = (
            letter if letter in self.letters else unicodedata.normalize("NFD", letter)[0]
            for letter in word.translate(_LIGATURES)
        )
        return "".join(letter for letter in base_letters if letter in self.letters)


ENGLISH = Language(
    "en",
    "English",
    ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    load_trigram_model,
    "who what when where why which how what's who's where's how's "
    "am is are was were do does did can could will would shall should may have has "
    "isn't aren't doesn't didn't won't",
)
FRENCH = Language(
    "fr",
    "Français",
    ("azertyuiop", "qsdfghjklm", "wxcvbn"),
    partial(load_word_list, "fr"),
)
LANGUAGES = {language.code: language for language in (ENGLISH, FRENCH)}
