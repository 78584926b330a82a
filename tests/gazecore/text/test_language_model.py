import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.text import ENGLISH, LanguageModel, PersonalDictionary, personal_dictionary
from gazecore.text.prefix_tree import PrefixTree


@pytest.mark.parametrize("sentence", [[], ["thank"], ["can", "I"], ["qqq", "the"], ["the", "qqq"]])
def test_trigram_probabilities_sum_to_one(sentence):
    probabilities, end_probability = ENGLISH.load_vocabulary().compute_probabilities(sentence)
    assert probabilities.sum() + end_probability == pytest.approx(1, abs=0.01)


def test_prefix_is_completed_in_context():
    assert LanguageModel().predict_words("Thank you very ", "m", 1)[0].word == "much"


def test_unknown_prefix_has_no_completion():
    assert LanguageModel().predict_words("", "qqq", 4) == []


def test_next_letter_follows_vocabulary():
    assert LanguageModel().predict_letters("", "q")["u"] > 0.9


def test_learnt_pair_is_predicted():
    model = LanguageModel()
    model.learn_word("Ngozi", "Please call ")
    assert "Ngozi" in [candidate.word for candidate in model.predict_words("I will call ", "", 4)]


@pytest.mark.parametrize(
    ("word", "context", "expected"),
    [("Water", "Hello. ", ["water"]), ("Paris", "In ", ["Paris"]), ("pin1234", "My ", [])],
)
def test_word_is_learnt_in_its_own_case_and_without_digits(word, context, expected):
    model = LanguageModel()
    model.learn_word(word, context)
    assert list(model.dictionary.word_counts) == expected


def test_unknown_previous_word_is_not_stored():
    model = LanguageModel()
    model.learn_word("the", "xqzvk42 ")
    assert "xqzvk" not in str(model.dictionary.successor_counts)


def test_dictionary_evicts_oldest_context(monkeypatch):
    monkeypatch.setattr(personal_dictionary, "MAX_CONTEXT_COUNT", 2)
    dictionary = PersonalDictionary()
    for word, previous_word in [("x", "a"), ("y", "b"), ("x", "a"), ("z", "c")]:
        dictionary.add_word(word, previous_word)
    assert dictionary.word_counts == {"x": 2, "z": 1}


@given(st.lists(st.text("abc", max_size=5), min_size=1), st.text("abc", min_size=1, max_size=3))
def test_tree_node_spans_words_with_its_prefix(words, prefix):
    tree = PrefixTree(words, "abc")
    node = tree.find_node(prefix)
    rows = [] if node is None else tree.word_order[tree.starts[node] : tree.stops[node]]
    assert [words[row] for row in rows] == sorted(w for w in words if w.startswith(prefix))
