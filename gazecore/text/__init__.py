"""Language models, and the decoding of words from fixations on a keyboard."""

from gazecore.text.decoder import PathFixation, WordDecoder
from gazecore.text.language_model import LanguageModel, WordCandidate
from gazecore.text.languages import ENGLISH, FRENCH, LANGUAGES, Language
from gazecore.text.likelihood import compute_region_density
from gazecore.text.personal_dictionary import PersonalDictionary
from gazecore.text.tokens import (
    capitalise_word,
    find_partial_word,
    is_sentence_start,
    split_current_sentence,
)

__all__ = [
    "ENGLISH",
    "FRENCH",
    "LANGUAGES",
    "Language",
    "LanguageModel",
    "PathFixation",
    "PersonalDictionary",
    "WordCandidate",
    "WordDecoder",
    "capitalise_word",
    "compute_region_density",
    "find_partial_word",
    "is_sentence_start",
    "split_current_sentence",
]
