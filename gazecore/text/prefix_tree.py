"""A trie in flat arrays, for searches that advance many nodes at once."""

from collections.abc import Sequence

import numpy as np

from gazecore.arrays import Indices

ROOT = 0
_MAX_DEPTH = 32


class PrefixTree:
    """The prefixes of `key_sequences`, which are strings of the sorted characters `letters`.

    Nodes are in breadth-first order. `word_order` sorts the sequences, so that the words below
    a node are `word_order[starts[node]:stops[node]]`. Those before `terminal_stops[node]` end at
    the node. `letter_indices` has each node's last letter, and -1 for the root.
    """

    def __init__(self, key_sequences: Sequence[str], letters: str) -> None:
        sequences = np.array(key_sequences, f"U{_MAX_DEPTH}")
        self.word_order = sequences.argsort(stable=True)
        sequences = sequences[self.word_order]
        lengths = np.strings.str_len(sequences)
        code_points = sequences.view(np.uint32).reshape(-1, _MAX_DEPTH)
        word_count = len(sequences)

        is_boundary = np.arange(word_count) == 0
        levels = [(np.array([0]), np.array([word_count]), np.array([ROOT]))]
        level_offset = 0
        for depth in range(lengths.max()):
            is_boundary[1:] |= code_points[1:, depth] != code_points[:-1, depth]
            starts = np.flatnonzero(is_boundary)
            stops = np.append(starts[1:], word_count)
            has_letter = lengths[starts] > depth
            parent_starts = levels[-1][0]
            parents = level_offset + parent_starts.searchsorted(starts[has_letter], "right") - 1
            level_offset += len(parent_starts)
            levels.append((starts[has_letter], stops[has_letter], parents))

        self.starts, self.stops, parents = map(np.concatenate, zip(*levels, strict=True))
        depths = np.repeat(np.arange(len(levels)), [len(level[0]) for level in levels])
        letter_code_points = np.array([ord(letter) for letter in letters])
        self.letter_indices = letter_code_points.searchsorted(code_points[self.starts, depths - 1])
        self.letter_indices[ROOT] = -1
        self.is_doubled = self.letter_indices == self.letter_indices[parents]
        self._child_counts = np.bincount(parents[1:], minlength=len(parents))
        self._first_children = 1 + self._child_counts.cumsum() - self._child_counts
        first_child_starts = self.starts.take(self._first_children, mode="clip")
        self.terminal_stops = np.where(self._child_counts > 0, first_child_starts, self.stops)
        self._letters = letters

    def find_children(self, nodes: Indices) -> tuple[Indices, Indices]:
        """Return the children of all `nodes`, and for each the index of its parent in `nodes`."""
        return expand_ranges(self._first_children[nodes], self._child_counts[nodes])

    def find_node(self, keys: str) -> int | None:
        """Return the node of the prefix `keys`, or None if no word has it."""
        node = ROOT
        for key in keys:
            children, _ = self.find_children(np.array([node]))
            matches = children[self.letter_indices[children] == self._letters.index(key)]
            if not matches.size:
                return None
            node = int(matches[0])
        return node


def expand_ranges(starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """Return the elements of all ranges, and for each the index of its range."""
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    shifts = starts - (lengths.cumsum() - lengths)
    return np.arange(len(range_indices)) + shifts[range_indices], range_indices
