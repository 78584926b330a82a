from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import Target
from gazecore.interaction.desktop import Candidate, CandidateKind
from gazecore.interaction.desktop.choice_layout import create_cards, create_choices
from helpers.control_driver import SCREEN
from helpers.samples import create_point


def create_candidates(probabilities):
    return [
        Candidate(CandidateKind.CONTROL, probability, Target("", 30 * index, 500, 24, 24))
        for index, probability in enumerate(probabilities)
    ]


@given(
    st.lists(st.floats(0.001, 1), min_size=1, max_size=41),
    st.builds(create_point, st.floats(0, 1920), st.floats(0, 1080), st.floats(5, 600)),
)
def test_each_candidate_is_on_exactly_one_card(probabilities, fixation):
    candidates = create_candidates(probabilities)
    choices = create_choices(candidates, create_cards(SCREEN, fixation))
    offered = [
        candidate for choice in choices for candidate in choice.candidates if candidate.target
    ]
    assert Counter(offered) == Counter(candidates)
    assert 2 <= len(choices) <= 8
    assert all(first.card != second.card for first, second in combinations(choices, 2))


def test_likeliest_candidate_has_its_own_card():
    candidates = create_candidates([0.5] + [0.025] * 20)
    choices = create_choices(candidates, create_cards(SCREEN, create_point(960, 540, 40)))
    assert choices[0].candidates == (candidates[0],)


def test_spare_card_cancels():
    choices = create_choices(create_candidates([1]), create_cards(SCREEN, create_point(9, 9, 40)))
    assert choices[-1].candidates[0].kind is CandidateKind.CANCEL


@pytest.mark.parametrize(("sigma_px", "expected_count"), [(40, 7), (260, 5), (500, 3)])
def test_cards_avoid_fixation_and_are_fewer_for_larger_sigma(sigma_px, expected_count):
    cards = create_cards(SCREEN, create_point(100, 100, sigma_px))
    assert len(cards) == expected_count
    assert "↖" not in [card.name for card in cards]
