import math

import numpy as np
import pytest

from gazecore import GazePoint, Target, WordDecoder
from gazecore.text import ENGLISH, FRENCH, LanguageModel

PITCH_PX = 140


def create_keys(language=ENGLISH):
    return [
        Target(letter, (column + row / 2) * PITCH_PX, row * 180, PITCH_PX, 180)
        for row, letters in enumerate(language.letter_rows)
        for column, letter in enumerate(letters)
    ]


def create_points(letters, offset_px=(0, 0), sigma_px=50, language=ENGLISH):
    centres_px = {key.name: key.centre for key in create_keys(language)}
    return [
        GazePoint(*np.add(centres_px[letter], offset_px).tolist(), sigma_px, 2500)
        for letter in letters
    ]


@pytest.fixture(scope="module")
def decoder():
    return WordDecoder(create_keys())


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("window", "window"),
        ("coffee", "coffee"),
        ("cofe", "coffee"),
        ("beautful", "beautiful"),
        ("kitpchen", "kitchen"),
        ("zmorningq", "morning"),
        ("dont", "don't"),
        ("i", "I"),
        ("monday", "Monday"),
        ("wheelch", "wheelchair"),
    ],
)
def test_word_is_decoded(decoder, letters, expected):
    assert decoder.decode_word(create_points(letters))[0] == expected


@pytest.mark.parametrize("offset_px", [(PITCH_PX, 0), (-100, 120), (0, -170)])
def test_shared_offset_of_one_key_is_tolerated(decoder, offset_px):
    assert decoder.decode_word(create_points("garden", offset_px, 80))[0] == "garden"


@pytest.mark.parametrize(("context", "expected"), [("I want ", "to"), ("Nice to meet you ", "too")])
def test_context_selects_among_equal_paths(decoder, context, expected):
    assert decoder.decode_word(create_points("to"), context)[0] == expected


def test_point_with_large_sigma_has_less_weight(decoder):
    first, last = create_points("bd", sigma_px=30)
    precise, vague = (create_points("e", sigma_px=sigma_px)[0] for sigma_px in (15, 300))
    assert decoder.decode_word([first, precise, last])[0] == "bed"
    assert decoder.decode_word([first, vague, last])[0] == "bad"


def test_no_points_predict_next_word(decoder):
    assert decoder.decode_word([], "A glass ")[0] == "of"


def test_empty_context_is_not_taken_for_sentence_start(decoder):
    assert "of" in decoder.decode_word([])


def test_non_finite_point_is_ignored(decoder):
    points = [*create_points("water"), GazePoint(math.nan, 0, 50, 2500)]
    assert decoder.decode_word(points)[0] == "water"


def test_long_random_path_gives_distinct_words(decoder):
    positions_px = np.random.default_rng(0).uniform(-3000, 3000, (60, 2))
    words = decoder.decode_word([GazePoint(x, y, 0, 2500) for x, y in positions_px])
    assert len(set(words)) == 8


def test_keys_without_letters_are_rejected():
    with pytest.raises(ValueError, match="named by a letter"):
        WordDecoder([Target("space", 0, 0, 10, 10)])


def test_french_word_gets_its_accents():
    decoder = WordDecoder(create_keys(FRENCH), LanguageModel(FRENCH))
    assert decoder.decode_word(create_points("fenetre", language=FRENCH))[0] == "fenêtre"


def test_learnt_word_is_decoded_until_dictionary_is_cleared():
    model = LanguageModel()
    decoder = WordDecoder(create_keys(), model)
    model.learn_word("Zbyněk", "Ask ")
    assert decoder.decode_word(create_points("zbynek"))[0] == "Zbyněk"
    model.dictionary.clear()
    assert "Zbyněk" not in decoder.decode_word(create_points("zbynek"))
