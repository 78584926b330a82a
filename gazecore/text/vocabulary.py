"""The installed language data: word lists, and a trigram model of English."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array
from gazecore.errors import MissingDependencyError
from gazecore.text.tokens import capitalise_word

_MAX_WORD_LIST_LENGTH = 60_000
_START_TOKEN = "<s>"
_END_TOKEN = "</s>"
# The trigram model is for speech recognition: it has no case, and it has the letters' names.
_ENGLISH_WORD = re.compile(r"[ai]|[a-z](?!'s\Z)['-]?[a-z][a-z'-]*")
_CAPITALISED_ENGLISH_WORD = re.compile(
    r"i|i'(m|ll|ve|d)|mrs?|dr|(mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|april"
    r"|june|july|august|september|october|november|december|christmas|easter"
    r"|english|french|german|spanish|italian|chinese|british|americans?|europe(an)?"
)
_ENGLISH_ABBREVIATIONS = frozenset({"ok", "tv", "uk", "usa", "dvd", "pc"})


class Vocabulary:
    """Words with probabilities that do not depend on the context."""

    def __init__(self, words: Sequence[str], frequencies: Array) -> None:
        self.words = words
        self._probabilities = frequencies / frequencies.sum()

    def compute_probabilities(self, sentence: Sequence[str]) -> tuple[Array, float]:
        """Return the probability of each word after the words `sentence`, and that of its end."""
        return self._probabilities, 0.0


class TrigramModel(Vocabulary):
    """A back-off trigram model, from the arrays that the package's build writes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)
        tokens = self._arrays["words"].tobytes().decode().split("\n")
        self._token_indices = {token: index for index, token in enumerate(tokens)}
        self._word_tokens = np.flatnonzero([bool(_ENGLISH_WORD.fullmatch(t)) for t in tokens])
        self._unigram_probabilities = np.exp(self._arrays["unigram_log_probabilities"], dtype=float)
        words = [_restore_english_case(tokens[index]) for index in self._word_tokens.tolist()]
        super().__init__(words, self._unigram_probabilities[self._word_tokens])

    def compute_probabilities(self, sentence: Sequence[str]) -> tuple[Array, float]:
        history = ["", _START_TOKEN, *sentence][-2:]
        first, second = (self._token_indices.get(word.lower()) for word in history)
        probabilities = self._unigram_probabilities.copy()
        if second is not None:
            self._apply_order(probabilities, "unigram_backoffs", "bigram", second)
            if first is not None and (bigram := self._find_bigram(first, second)) is not None:
                self._apply_order(probabilities, "bigram_backoffs", "trigram", bigram)
        end_probability = float(probabilities[self._token_indices[_END_TOKEN]])
        return probabilities[self._word_tokens], end_probability

    def _find_bigram(self, first: int, second: int) -> int | None:
        start, stop = self._arrays["bigram_offsets"][first : first + 2]
        matches = np.flatnonzero(self._arrays["bigram_words"][start:stop] == second)
        return int(start + matches[0]) if matches.size else None

    def _apply_order(
        self, probabilities: Array, backoffs_name: str, order_name: str, context_index: int
    ) -> None:
        """Raise the order of `probabilities` by one, in place."""
        arrays = self._arrays
        rows = slice(*arrays[f"{order_name}_offsets"][context_index : context_index + 2])
        probabilities *= np.exp(float(arrays[backoffs_name][context_index]))
        log_probabilities = arrays[f"{order_name}_log_probabilities"][rows]
        probabilities[arrays[f"{order_name}_words"][rows]] = np.exp(log_probabilities, dtype=float)


@cache
def load_trigram_model() -> Vocabulary:
    """Return the English model. Raises `MissingDependencyError` in a checkout that is not built."""
    path = files("gazeassets") / "language" / "en.npz"
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return TrigramModel(arrays)
    except FileNotFoundError as error:
        raise MissingDependencyError(f"{path} is missing: run scripts/setup") from error


@cache
def load_word_list(language_code: str) -> Vocabulary:
    """Return the most frequent words of pyspellchecker's list for `language_code`."""
    from spellchecker import SpellChecker

    counts = SpellChecker(language=language_code).word_frequency.dictionary
    words = sorted(counts, key=counts.__getitem__, reverse=True)[:_MAX_WORD_LIST_LENGTH]
    return Vocabulary(words, np.array([counts[word] for word in words], float))


def _restore_english_case(token: str) -> str:
    if token in _ENGLISH_ABBREVIATIONS:
        return token.upper()
    return capitalise_word(token) if _CAPITALISED_ENGLISH_WORD.fullmatch(token) else token
