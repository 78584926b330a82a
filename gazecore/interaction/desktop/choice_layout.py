"""Distributes candidates over a few large cards at the edges of the screen."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.posterior import Candidate, CandidateKind
from gazecore.interaction.target import Target

_CARD_WIDTH_FRACTION = 0.18
_CARD_HEIGHT_FRACTION = 0.17
_MIN_PITCH_SIGMAS = 2.8
_MIN_FIXATION_DISTANCE_SIGMAS = 2.0
_MIN_CARD_COUNT = 3
# By the signs of a card's offset from the centre of the screen.
_ARROWS = {
    (-1, -1): "↖",
    (0, -1): "↑",
    (1, -1): "↗",
    (-1, 0): "←",
    (1, 0): "→",
    (-1, 1): "↙",
    (0, 1): "↓",
    (1, 1): "↘",
}
CARD_NAMES = tuple(_ARROWS.values())


@dataclass(frozen=True)
class Choice:
    """A card that is named by an arrow, and the candidates that its selection leaves."""

    card: Target
    candidates: tuple[Candidate, ...]  # the likeliest first


def create_cards(screen: Rect, fixation: GazePoint) -> list[Target]:
    """Return the cards that σ̂ can tell apart, and that are clear of `fixation`."""
    width_px = _CARD_WIDTH_FRACTION * screen.width
    height_px = _CARD_HEIGHT_FRACTION * screen.height
    pitch_x_px = (screen.width - width_px) / 2
    pitch_y_px = (screen.height - height_px) / 2
    columns, rows = (
        (-1, 0, 1) if pitch_px >= _MIN_PITCH_SIGMAS * fixation.sigma else (-1, 1)
        for pitch_px in (pitch_x_px, pitch_y_px)
    )
    cards = [
        Target(
            _ARROWS[column, row],
            (column + 1) * pitch_x_px,
            (row + 1) * pitch_y_px,
            width_px,
            height_px,
        )
        for row, column in product(rows, columns)
        if (column, row) in _ARROWS
    ]

    def compute_distance_px(card: Target) -> float:
        return math.dist(card.centre, (fixation.x, fixation.y))

    min_distance_px = _MIN_FIXATION_DISTANCE_SIGMAS * fixation.sigma
    return [
        card
        for index, card in enumerate(sorted(cards, key=compute_distance_px, reverse=True))
        if index < _MIN_CARD_COUNT
        or (
            compute_distance_px(card) > min_distance_px
            and card.compute_distance_px(fixation) > fixation.sigma
        )
    ]


def create_choices(candidates: Sequence[Candidate], cards: Sequence[Target]) -> list[Choice]:
    """Return a choice for each group of `candidates`. A spare card cancels the selection."""
    groups = group_candidates(candidates, len(cards))
    if len(groups) < len(cards):
        groups.append((Candidate(CandidateKind.CANCEL, 0.0),))
    centres_px = [candidate.target.centre for candidate in candidates if candidate.target]
    origin_px = np.mean(centres_px or [(0, 0)], axis=0)
    free_cards = list(cards)
    choices = []
    for group in groups:
        # Each control takes the free card that is farthest out on its own side.
        target = group[0].target
        offset_px = np.subtract(target.centre, origin_px) if target else np.zeros(2)
        card = max(free_cards, key=lambda card: float(offset_px @ card.centre))
        free_cards.remove(card)
        choices.append(Choice(card, group))
    return choices


def group_candidates(
    candidates: Sequence[Candidate], group_count: int
) -> list[tuple[Candidate, ...]]:
    """Return the top branches of a Huffman tree, which minimises the expected number of steps."""
    tie_breakers = count()
    heap: list[tuple[float, int, tuple[Candidate, ...]]] = [
        (candidate.probability, next(tie_breakers), (candidate,)) for candidate in candidates
    ]
    heapq.heapify(heap)
    while len(heap) > group_count:
        # Only the first merge may be short of `group_count`, so that the root is full.
        merge_count = 2 + (len(heap) - 2) % (group_count - 1)
        members = [member for _ in range(merge_count) for member in heapq.heappop(heap)[2]]
        members.sort(key=lambda member: -member.probability)
        probability = sum(member.probability for member in members)
        heapq.heappush(heap, (probability, next(tie_breakers), tuple(members)))
    return [group for *_, group in sorted(heap, reverse=True)]
