"""Revises a list of word candidates with what the user has already seen and tried."""

from collections.abc import Sequence
from dataclasses import replace

from gazecore.interaction.writing.layout import COLUMN_COUNT
from gazecore.text import WordCandidate

_RETRY_PROBABILITY = 0.7  # that a new path is for the same word as the one that it replaces
_OVERLOOK_PROBABILITY = 0.05  # that a displayed word was the intended one, and was not selected


def normalise_candidates(candidates: Sequence[WordCandidate]) -> list[WordCandidate]:
    """Scale the probabilities so that their sum is 1."""
    total = sum(candidate.probability for candidate in candidates) or 1.0
    return [replace(item, probability=item.probability / total) for item in candidates]


def combine_attempts(
    candidates: Sequence[WordCandidate], previous: Sequence[WordCandidate]
) -> list[WordCandidate]:
    """Rank `candidates` again, given the `previous` ones, of which the user selected none."""
    if not previous:
        return list(candidates)
    remaining = normalise_candidates(
        [
            replace(item, probability=item.probability * _OVERLOOK_PROBABILITY)
            if index < COLUMN_COUNT
            else item
            for index, item in enumerate(previous)
        ]
    )
    likelihoods = {item.word: item.probability / item.prior for item in remaining}

    def apply_likelihood(item: WordCandidate) -> WordCandidate:
        factor = _RETRY_PROBABILITY * likelihoods.get(item.word, 0) + 1 - _RETRY_PROBABILITY
        return replace(item, probability=item.probability * factor)

    combined = sorted(map(apply_likelihood, candidates), key=lambda item: -item.probability)
    return normalise_candidates(combined)


def keep_positions(
    candidates: Sequence[WordCandidate], previous: Sequence[WordCandidate]
) -> list[WordCandidate]:
    """Reorder the displayed `candidates`, so that those in `previous` stay in their cells."""
    displayed = {item.word: item for item in candidates[:COLUMN_COUNT]}
    cells = [displayed.pop(item.word, None) for item in previous[: len(displayed)]]
    new_items = iter(displayed.values())
    return [*(cell or next(new_items) for cell in cells), *new_items, *candidates[COLUMN_COUNT:]]
