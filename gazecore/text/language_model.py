"""Combines a language's vocabulary with a personal dictionary, and predicts words and letters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.text.languages import ENGLISH, Language
from gazecore.text.personal_dictionary import PersonalDictionary
from gazecore.text.prefix_tree import PrefixTree
from gazecore.text.tokens import split_current_sentence

# The weight of n personal counts is max_weight * n / (n + half_count).
_UNIGRAM_MAX_WEIGHT = 0.15
_UNIGRAM_HALF_COUNT = 100
_BIGRAM_MAX_WEIGHT = 0.5
_BIGRAM_HALF_COUNT = 5
_MIN_PROBABILITY = 1e-12  # above the rounding error of the cumulative sums
_UNKNOWN_CONTEXT = "?"
_MAX_WORD_LENGTH = 30


@dataclass(frozen=True)
class WordCandidate:
    """A word, and its probability among all words that fit the input, and before the input."""

    word: str
    probability: float
    prior: float


@dataclass(frozen=True)
class WordPrior:
    """The probabilities of the words in one context, in the order of `tree.word_order`."""

    tree: PrefixTree
    probabilities: Array
    cumulative_probabilities: Array  # starts with 0
    end_probability: float  # that the sentence ends

    def compute_prefix_probabilities(self, nodes: Indices) -> Array:
        """Return the total probability of the words below each of `nodes`."""
        sums = self.cumulative_probabilities
        return sums[self.tree.stops[nodes]] - sums[self.tree.starts[nodes]]


class LanguageModel:
    """Word probabilities for `language`, adapted to `dictionary`, which may change at any time."""

    def __init__(
        self, language: Language = ENGLISH, dictionary: PersonalDictionary | None = None
    ) -> None:
        self.language = language
        self.dictionary = dictionary or PersonalDictionary()
        self._vocabulary = language.load_vocabulary()
        self._base_indices, self._base_keys, self.tree = _index_vocabulary(language)
        self._added_indices: dict[str, int] = {}  # of the words that only `dictionary` has
        self._words = self._vocabulary.words
        self._cached_prior: tuple[object, WordPrior] | None = None
        self._update_added_words()

    def learn_word(self, word: str, context: str) -> None:
        """Add `word`, written after `context`, to the dictionary, unless it has digits."""
        has_digits = any(character.isdigit() for character in word)
        if has_digits or len(word) > _MAX_WORD_LENGTH or not self.language.convert_to_keys(word):
            return
        sentence = split_current_sentence(context)
        uncapitalised_word = word[0].lower() + word[1:]
        if not sentence and uncapitalised_word in self._base_indices:
            word = uncapitalised_word
        previous_word = sentence[-1] if sentence else ""
        if previous_word and not self._is_known(previous_word):  # it may be a password
            previous_word = _UNKNOWN_CONTEXT
        self.dictionary.add_word(word, previous_word)

    def _is_known(self, word: str) -> bool:
        return any(
            form in self._base_indices or form in self.dictionary.word_counts
            for form in (word, word.lower(), word.capitalize())
        )

    def compute_prior(self, context: str) -> WordPrior:
        """Return the distribution of the word after the text `context`."""
        sentence = split_current_sentence(context)[-2:]
        cache_key = sentence, self.dictionary.revision
        if self._cached_prior and self._cached_prior[0] == cache_key:
            return self._cached_prior[1]
        self._update_added_words()
        probabilities, end_probability = self._vocabulary.compute_probabilities(sentence)
        probabilities = np.pad(probabilities, (0, len(self._added_indices)))
        previous_word = sentence[-1].lower() if sentence else ""
        successor_counts = self.dictionary.successor_counts.get(previous_word, {})
        word_counts = self.dictionary.word_counts
        self._mix_counts(probabilities, word_counts, _UNIGRAM_MAX_WEIGHT, _UNIGRAM_HALF_COUNT)
        self._mix_counts(probabilities, successor_counts, _BIGRAM_MAX_WEIGHT, _BIGRAM_HALF_COUNT)
        probabilities = probabilities[self.tree.word_order] + _MIN_PROBABILITY
        cumulative_probabilities = np.append(0.0, probabilities.cumsum())
        prior = WordPrior(self.tree, probabilities, cumulative_probabilities, end_probability)
        self._cached_prior = cache_key, prior
        return prior

    def predict_words(self, context: str, prefix: str, count: int) -> list[WordCandidate]:
        """Return the `count` likeliest words after `context` whose keys begin with `prefix`'s."""
        prior = self.compute_prior(context)
        node = prior.tree.find_node(self.language.convert_to_keys(prefix))
        if node is None:
            return []
        rows = np.arange(prior.tree.starts[node], prior.tree.stops[node])
        return self.select_candidates(prior, rows, prior.probabilities[rows], count)

    def predict_letters(self, context: str, prefix: str) -> dict[str, float]:
        """Return the probability of each letter key after `prefix`. The rest is the word's end."""
        prior = self.compute_prior(context)
        node = prior.tree.find_node(self.language.convert_to_keys(prefix))
        if node is None:
            return {}
        children, _ = prior.tree.find_children(np.array([node]))
        probabilities = prior.compute_prefix_probabilities(children)
        probabilities /= prior.compute_prefix_probabilities(np.array([node]))
        letters = [self.language.letters[index] for index in prior.tree.letter_indices[children]]
        return dict(zip(letters, probabilities.tolist(), strict=True))

    def select_candidates(
        self, prior: WordPrior, rows: Indices, weights: Array, count: int
    ) -> list[WordCandidate]:
        """Return the `count` words with the highest `weights`. `rows` index `prior`."""
        best = np.argpartition(-weights, min(count, len(weights) - 1))[:count]
        best = best[np.argsort(-weights[best], stable=True)]
        probabilities = weights[best] / weights.sum()
        words = [self._words[index] for index in self.tree.word_order[rows[best]]]
        priors = prior.probabilities[rows[best]]
        return list(map(WordCandidate, words, probabilities.tolist(), priors.tolist(), strict=True))

    def _update_added_words(self) -> None:
        added_words = sorted(self.dictionary.word_counts.keys() - self._base_indices.keys())
        if added_words == list(self._added_indices):
            return
        first_index = len(self._base_keys)
        self._added_indices = {word: index for index, word in enumerate(added_words, first_index)}
        self._words = [*self._vocabulary.words, *added_words]
        added_keys = map(self.language.convert_to_keys, added_words)
        self.tree = PrefixTree([*self._base_keys, *added_keys], self.language.letters)

    def _mix_counts(
        self, probabilities: Array, counts: Mapping[str, int], max_weight: float, half_count: int
    ) -> None:
        """Interpolate `probabilities` with the relative frequencies of `counts`, in place."""
        total_count = sum(counts.values())
        weight_per_count = max_weight / (total_count + half_count)
        indices = [self._added_indices.get(word) or self._base_indices[word] for word in counts]
        probabilities *= 1 - weight_per_count * total_count
        probabilities[indices] += weight_per_count * np.fromiter(counts.values(), float)


@cache
def _index_vocabulary(language: Language) -> tuple[dict[str, int], list[str], PrefixTree]:
    """Return the index of each word, the keys of each word, and their tree."""
    words = language.load_vocabulary().words
    key_sequences = [language.convert_to_keys(word) for word in words]
    indices = {word: index for index, word in enumerate(words)}
    return indices, key_sequences, PrefixTree(key_sequences, language.letters)
