"""The words that one person has written."""

from collections import Counter
from dataclasses import dataclass, field

MAX_CONTEXT_COUNT = 5000


@dataclass
class PersonalDictionary:
    """Counts of words by the lower-case word before them, which is empty at a sentence's start.

    The contexts are in the order of their last use, and the oldest are evicted.
    """

    successor_counts: dict[str, dict[str, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.revision = 0  # increases with every change
        self.word_counts = Counter[str]()
        for counts in self.successor_counts.values():
            self.word_counts.update(counts)

    def add_word(self, word: str, previous_word: str) -> None:
        """Count one use of `word` after `previous_word`."""
        context = previous_word.lower()
        counts = self.successor_counts.pop(context, {})
        counts[word] = counts.get(word, 0) + 1
        self.successor_counts[context] = counts
        self.word_counts[word] += 1
        if len(self.successor_counts) > MAX_CONTEXT_COUNT:
            oldest_context = next(iter(self.successor_counts))
            self.word_counts -= Counter(self.successor_counts.pop(oldest_context))
        self.revision += 1

    def clear(self) -> None:
        """Remove all words."""
        self.successor_counts.clear()
        self.word_counts.clear()
        self.revision += 1
