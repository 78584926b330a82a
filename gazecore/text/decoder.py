"""Decodes a word from the fixations of a user who glances at its letters.

This is a beam search over the vocabulary's trie. A fixation is on the next letter, is a second
fixation on the current one, or is on no letter of the word; a letter may have no fixation. The
error of a fixation has a Student distribution around an offset that the whole word shares, which
each hypothesis estimates with a Kalman filter.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Indices
from gazecore.geometry import GazePoint
from gazecore.text.language_model import LanguageModel, WordCandidate, WordPrior
from gazecore.text.likelihood import compute_student_density
from gazecore.text.prefix_tree import ROOT, expand_ranges

_BEAM_SIZE = 200
_BEAM_WIDTH_NATS = 14.0
_MAX_CONSECUTIVE_MISS_COUNT = 2
_MISS_PROBABILITY = 0.04
_DOUBLED_MISS_PROBABILITY = 0.7  # the second of two equal letters
_REFIXATION_PROBABILITY = 0.04
_EXTRA_PROBABILITY = 0.08
_COMPLETION_PROBABILITY = 0.01  # that the user stops before the end of the word
_COMPLETED_NODE_COUNT = 12
_ERROR_SIGMAS = 0.7  # the scale of each fixation's own error
_ERROR_PITCHES = 0.18
_OFFSET_SIGMAS = 0.35
_OFFSET_PITCHES = 0.25
_LOG_RESTART = math.log(0.3)
_TINY = 1e-300
_MISSING_KEY_PX = 1e9
_UNKNOWN_CONTEXT = "_"  # a word of no vocabulary, where an empty text would start a sentence
_DEFAULT_WORD_COUNT = 8


class LetterKey(Protocol):
    """The part of `Target` that the decoder reads."""

    @property
    def name(self) -> str: ...

    @property
    def centre(self) -> tuple[float, float]: ...


@dataclass(frozen=True)
class PathFixation:
    """A fixation, with the evidence that it is on no letter.

    `reading_density` is the likelihood of `point`, per square pixel, if the user was looking at
    something beside the keys. `extra_probability` is the prior of a stray fixation on the keys.
    """

    point: GazePoint
    reading_density: float = 0.0
    extra_probability: float = _EXTRA_PROBABILITY


@dataclass(frozen=True)
class _Beam:
    """Hypotheses, one for each row. Positions are complex numbers, x + iy, in pixels."""

    nodes: Indices
    log_likelihoods: Array
    offsets_px: NDArray[Any]
    offset_variances_px2: Array

    def select_rows(self, rows: Indices) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def add_log_likelihood(self, term: Array | float) -> Self:
        return replace(self, log_likelihoods=self.log_likelihoods + term)


class WordDecoder:
    """Finds the words that a sequence of fixations on a keyboard may stand for.

    It allows for extra and missed fixations, for one fixation on a doubled letter, for an offset
    that all fixations share, and for a word that is not finished. Accents, capitals and
    apostrophes need no fixation.

    Parameters
    ----------
    keys
        A `Target` for each letter, named by it. Other targets are ignored.
    language_model
        The words and their probabilities. None selects English, without a personal dictionary.

    Raises
    ------
    ValueError
        If fewer than two of `keys` are letters of the language at different positions.
    """

    def __init__(
        self, keys: Iterable[LetterKey], language_model: LanguageModel | None = None
    ) -> None:
        self._model = language_model or LanguageModel()
        letters = self._model.language.letters
        centres_px = {key.name.lower(): complex(*key.centre) for key in keys}
        known_px = np.unique([centres_px[letter] for letter in letters if letter in centres_px])
        if len(known_px) < 2:
            raise ValueError("keys must have at least two targets that are named by a letter")
        # The last element is for the root's letter index, -1.
        self._centres_px = np.array([centres_px.get(c, _MISSING_KEY_PX) for c in [*letters, ""]])
        distances_px = np.sort(abs(known_px[:, None] - known_px), axis=1)
        self._pitch_px = float(np.median(distances_px[:, 1]))
        width_px = np.ptp(known_px.real) + 2 * self._pitch_px
        height_px = np.ptp(known_px.imag) + 2 * self._pitch_px
        self._area_px2 = float(width_px * height_px)

    def decode_word(self, points: Sequence[GazePoint], context: str = "") -> list[str]:
        """Return up to eight words for the fixations `points`, the likeliest first.

        Parameters
        ----------
        points
            One point for each fixation, in order, in the pixels of the keys. A point with a
            larger σ̂ has less weight, and one that is not finite is ignored. Without points,
            the result is the prediction of the next word.
        context
            The text before the word. If it is empty, words have their overall frequencies.

        Returns
        -------
        list of str
            Words as the dictionary has them, without the capital of a sentence's start.
        """
        fixations = [PathFixation(p) for p in points if math.isfinite(p.x + p.y + p.sigma)]
        candidates = self.rank_words(fixations, context or _UNKNOWN_CONTEXT)
        return [candidate.word for candidate in candidates]

    def rank_words(
        self, fixations: Sequence[PathFixation], context: str = "", count: int = _DEFAULT_WORD_COUNT
    ) -> list[WordCandidate]:
        """Return `count` words with their probabilities, as `decode_word` finds them.

        The path may begin and end with reading. Reading in the middle may separate an abandoned
        attempt from the word.
        """
        points = [fixation.point for fixation in fixations]
        if not points:
            return self._model.predict_words(context, "", count)
        prior = self._model.compute_prior(context)
        sigma_px = np.median([point.sigma for point in points])
        variance_px2 = (_OFFSET_SIGMAS * sigma_px) ** 2 + (_OFFSET_PITCHES * self._pitch_px) ** 2
        root = _Beam(np.array([ROOT]), np.zeros(1), np.zeros(1, complex), np.array([variance_px2]))
        beam = root
        ended = root.select_rows(np.array([], int))  # hypotheses whose user is reading now
        for fixation in fixations:
            extra_density = fixation.extra_probability / self._area_px2
            log_reading_density = math.log(fixation.reading_density + _TINY)
            restart_score = _score_beam(ended, prior).max(initial=-np.inf) + _LOG_RESTART
            root = root.add_log_likelihood(math.log(extra_density + fixation.reading_density))
            if restart_score + log_reading_density > root.log_likelihoods[0]:
                root = replace(
                    root, log_likelihoods=np.array([restart_score + log_reading_density])
                )
            ended = _prune_beam(_concatenate_beams(ended, beam), prior)
            ended = ended.add_log_likelihood(log_reading_density)
            beam = self._add_fixation(
                _add_misses(beam, prior), fixation.point, extra_density, prior
            )
            beam = _concatenate_beams(beam, root)
        rows, weights = _weigh_words(_prune_beam(_concatenate_beams(beam, ended), prior), prior)
        return self._model.select_candidates(prior, rows, weights, count)

    def _add_fixation(
        self, beam: _Beam, point: GazePoint, extra_density: float, prior: WordPrior
    ) -> _Beam:
        advanced = _advance_nodes(beam, prior, is_missed=False)
        repeated = beam.add_log_likelihood(math.log(_REFIXATION_PROBABILITY))
        matched = self._match_point(_concatenate_beams(advanced, repeated), point)
        skipped = beam.add_log_likelihood(math.log(extra_density))
        return _prune_beam(_concatenate_beams(matched, skipped), prior)

    def _match_point(self, beam: _Beam, point: GazePoint) -> _Beam:
        """Score `point` as a fixation on each hypothesis's letter, and update its offset."""
        letter_indices = self._model.tree.letter_indices[beam.nodes]
        errors_px = complex(point.x, point.y) - self._centres_px[letter_indices] - beam.offsets_px
        noise_px2 = (_ERROR_SIGMAS * point.sigma) ** 2 + (_ERROR_PITCHES * self._pitch_px) ** 2
        variances_px2 = beam.offset_variances_px2 + noise_px2
        squared_errors_px2 = errors_px.real**2 + errors_px.imag**2
        densities = compute_student_density(squared_errors_px2, variances_px2)
        # An outlier must not move the offset, so its noise is taken to be larger.
        robust_variances_px2 = np.maximum(variances_px2, (squared_errors_px2 + variances_px2) / 4)
        gains = beam.offset_variances_px2 / robust_variances_px2
        return _Beam(
            beam.nodes,
            beam.log_likelihoods + np.log(densities + _TINY),
            beam.offsets_px + gains * errors_px,
            beam.offset_variances_px2 * (1 - gains),
        )


def _concatenate_beams(*beams: _Beam) -> _Beam:
    columns = zip(*(vars(beam).values() for beam in beams), strict=True)
    return _Beam(*map(np.concatenate, columns))


def _advance_nodes(beam: _Beam, prior: WordPrior, is_missed: bool) -> _Beam:
    """Extend every hypothesis by each possible letter, with or without a fixation."""
    children, rows = prior.tree.find_children(beam.nodes)
    probabilities = np.array([_MISS_PROBABILITY, _DOUBLED_MISS_PROBABILITY])
    log_probabilities = np.log(probabilities if is_missed else 1 - probabilities)
    advanced = replace(beam.select_rows(rows), nodes=children)
    return advanced.add_log_likelihood(log_probabilities.take(prior.tree.is_doubled[children]))


def _add_misses(beam: _Beam, prior: WordPrior) -> _Beam:
    beams = [beam]
    for _ in range(_MAX_CONSECUTIVE_MISS_COUNT):
        beams.append(_prune_beam(_advance_nodes(beams[-1], prior, is_missed=True), prior))
    return _prune_beam(_concatenate_beams(*beams), prior)


def _score_beam(beam: _Beam, prior: WordPrior) -> Array:
    return beam.log_likelihoods + np.log(prior.compute_prefix_probabilities(beam.nodes))


def _prune_beam(beam: _Beam, prior: WordPrior) -> _Beam:
    """Keep the best hypothesis of each of the best nodes, in descending order of score."""
    scores = _score_beam(beam, prior)
    rows = np.flatnonzero(scores > scores.max(initial=-np.inf) - _BEAM_WIDTH_NATS)
    rows = rows[np.argsort(-scores[rows])[: 2 * _BEAM_SIZE]]
    _, first_indices = np.unique(beam.nodes[rows], return_index=True)
    return beam.select_rows(rows[np.sort(first_indices)[:_BEAM_SIZE]])


def _weigh_words(beam: _Beam, prior: WordPrior) -> tuple[Indices, Array]:
    """Return the rows in `prior` of the words that `beam` ends or begins, and their weights."""
    tree = prior.tree
    ended = _add_misses(beam, prior)
    completed = beam.select_rows(np.arange(min(len(beam.nodes), _COMPLETED_NODE_COUNT)))
    likelihoods = np.zeros(len(prior.probabilities))
    for part, stops, probability in (
        (ended, tree.terminal_stops, 1.0),
        (completed, tree.stops, _COMPLETION_PROBABILITY),
    ):
        starts = tree.starts[part.nodes]
        rows, hypotheses = expand_ranges(starts, stops[part.nodes] - starts)
        weights = probability * np.exp(part.log_likelihoods - beam.log_likelihoods.max())
        likelihoods += np.bincount(rows, weights[hypotheses], len(likelihoods))
    rows = np.flatnonzero(likelihoods)
    return rows, likelihoods[rows] * prior.probabilities[rows]
