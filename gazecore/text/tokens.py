"""Splits text into words and sentences."""

import re

_MAX_CONTEXT_LENGTH = 300
_WORD = re.compile(r"\w+(?:['-]\w+)*")
_PARTIAL_WORD = re.compile(r"(?<![\w'-])\w[\w'-]*\Z")
_SENTENCE_BOUNDARY = re.compile(r"[.?!]+[\"')]*(?:\s|\Z)|\n")


def split_current_sentence(text: str) -> list[str]:
    """Return the words after the last sentence boundary of `text`."""
    sentence = _SENTENCE_BOUNDARY.split(text[-_MAX_CONTEXT_LENGTH:])[-1]
    return _WORD.findall(sentence.replace("’", "'"))


def is_sentence_start(text: str) -> bool:
    """Return whether a word after `text` is the first of a sentence."""
    return not split_current_sentence(text)


def find_partial_word(text: str) -> str:
    """Return the word at the very end of `text`, or an empty string."""
    match = _PARTIAL_WORD.search(text[-_MAX_CONTEXT_LENGTH:])
    return match[0] if match else ""


def capitalise_word(word: str) -> str:
    """Return `word` with its first character in upper case, and the others unchanged."""
    return word[:1].upper() + word[1:]
