"""Converts a trigram model from the binary trie format of CMU Sphinx to NumPy arrays.

The trie is ordered by the predicted word. The output is ordered by the context, so that one slice
holds all successors of a context. `gazecore.text.vocabulary` reads it.
"""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SIGNATURE = b"Trie Language Model\x03"  # the last byte is the order
_NATS_PER_UNIT = math.log(1.0001)
_QUANTISATION_BIT_COUNT = 16
_UNIGRAM_DTYPE = np.dtype([("log_probability", "<f4"), ("backoff", "<f4"), ("first_child", "<u4")])


def convert_model(data: bytes) -> bytes:
    """Return an .npz file of the trigram model `data`. Logarithms are natural."""
    file = io.BytesIO(data)
    if file.read(len(_SIGNATURE)) != _SIGNATURE:
        raise ValueError("data is not a trigram model in the Sphinx trie format")
    word_count, bigram_count, trigram_count, _ = map(int, _read_array(file, "<u4", 4))
    tables = _read_array(file, "<f4", 3 << _QUANTISATION_BIT_COUNT).reshape(3, -1)
    bigram_table, backoff_table, trigram_table = tables * _NATS_PER_UNIT
    unigrams = _read_array(file, _UNIGRAM_DTYPE, word_count + 1)
    word_field = word_count.bit_length()
    value_field = _QUANTISATION_BIT_COUNT
    bigram_contexts, backoff_codes, bigram_codes, first_trigrams = _read_records(
        file, bigram_count, [word_field, value_field, value_field, trigram_count.bit_length()]
    )
    trigram_contexts, trigram_codes = _read_records(file, trigram_count, [word_field, value_field])
    (word_byte_count,) = _read_array(file, "<u4", 1)
    words = file.read(word_byte_count).rstrip(b"\0").replace(b"\0", b"\n")

    # The header's counts are upper bounds. The child indices give the exact ones.
    bigram_words = _expand_parents(unigrams["first_child"])
    bigram_contexts = bigram_contexts[: len(bigram_words)]
    bigram_keys = bigram_contexts * word_count + bigram_words
    bigram_order = bigram_keys.argsort()
    bigram_keys = bigram_keys[bigram_order]

    suffixes = _expand_parents(first_trigrams[: len(bigram_words) + 1])
    context_keys = trigram_contexts[: len(suffixes)] * word_count + bigram_contexts[suffixes]
    trigram_order = context_keys.argsort(stable=True)
    trigram_bigrams = bigram_keys.searchsorted(context_keys[trigram_order])
    arrays: dict[str, Any] = {
        "words": np.frombuffer(words, np.uint8),
        "unigram_log_probabilities": unigrams["log_probability"][:-1] * _NATS_PER_UNIT,
        "unigram_backoffs": unigrams["backoff"][:-1] * _NATS_PER_UNIT,
        "bigram_offsets": _compute_offsets(bigram_contexts, word_count),
        "bigram_words": bigram_words[bigram_order].astype(np.int32),
        "bigram_log_probabilities": bigram_table[bigram_codes[bigram_order]].astype(np.float16),
        "bigram_backoffs": backoff_table[backoff_codes[bigram_order]].astype(np.float16),
        "trigram_offsets": _compute_offsets(trigram_bigrams, len(bigram_keys)),
        "trigram_words": bigram_words[suffixes[trigram_order]].astype(np.int32),
        "trigram_log_probabilities": trigram_table[trigram_codes[trigram_order]].astype(np.float16),
    }
    output = io.BytesIO()
    np.savez(output, **arrays)
    return output.getvalue()


def _read_array(file: io.BytesIO, dtype: np.dtype[Any] | str, count: int) -> NDArray[Any]:
    return np.frombuffer(file.read(count * np.dtype(dtype).itemsize), dtype)


def _read_records(file: io.BytesIO, count: int, bit_counts: list[int]) -> list[NDArray[np.int64]]:
    """Return each field of `count` + 1 bit-packed records, which 8 bytes of padding follow."""
    record_bit_count = sum(bit_counts)
    data = file.read(math.ceil((count + 1) * record_bit_count / 8) + 8)
    unaligned_integers = np.ndarray(len(data) - 7, "<i8", data, strides=(1,))
    bit_offsets = np.arange(count + 1) * record_bit_count
    fields = []
    for bit_count in bit_counts:
        shifted = unaligned_integers[bit_offsets // 8] >> bit_offsets % 8
        fields.append(shifted & (1 << bit_count) - 1)
        bit_offsets = bit_offsets + bit_count
    return fields


def _expand_parents(first_children: NDArray[Any]) -> NDArray[np.int64]:
    """Return the parent index of each child."""
    return np.repeat(np.arange(len(first_children) - 1), np.diff(first_children))


def _compute_offsets(group_indices: NDArray[np.int64], group_count: int) -> NDArray[np.int32]:
    """Return the start of each group in a sorted array, followed by the array's length."""
    sizes = np.bincount(group_indices, minlength=group_count)
    return np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
