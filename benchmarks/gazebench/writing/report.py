"""Word decoding and writing speed of a simulated user, with real errors and σ̂."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.tables import print_table
from gazebench.writing.errors import ErrorSession, load_sessions
from gazebench.writing.grid_writer import GridWriter
from gazebench.writing.sentences import SENTENCES
from gazebench.writing.user import (
    AREA_WIDTH_FRACTION,
    SimulatedWriter,
    TimeLimitError,
    plan_glances,
)
from gazebench.writing.word_writer import WordWriter
from gazecore import DwellConfig, Target, WordDecoder
from gazecore.geometry import DEFAULT_THRESHOLD, Rect, degrees_to_sigma, sigma_to_degrees
from gazecore.interaction.writing import Document, Keyboard, KeyboardLayout, Letter, WritingStore
from gazecore.text import ENGLISH, LanguageModel

_CHARACTERS_PER_WORD = 5
_TIME_LIMIT_S_PER_CHARACTER = 20.0
_STALL_TIMEOUT_S = 60.0
_RAISED_THRESHOLD = degrees_to_sigma(12.0)  # the maximum of the setting
_READING_DURATION_S = 600.0
_DECODING_REPEAT_COUNT = 3
_PERSONAL_VOCABULARY_SIZE = 5000
_STORE_SIZES = ((100, 0), (100_000, 20_000))  # characters of the draft, and personal word pairs

type WriterFactory = Callable[[ErrorSession, np.random.Generator, float], SimulatedWriter]


def measure_decoding(
    sessions: Sequence[ErrorSession],
    sentences: Sequence[str],
    use_context: bool = True,
    is_exact: bool = False,
) -> tuple[float, float, list[float]]:
    """Return how often the word is first, how often it is in the top 4, and each CPU time.

    With `is_exact`, no fixation is missed or extra. The decoder is never told the length.
    """
    rng = np.random.default_rng(0)
    ranks = []
    durations_s = []
    for index, sentence in enumerate(sentences):
        session = sessions[index % len(sessions)]
        keys = _create_letter_targets(session)
        decoder = WordDecoder(keys)
        centres_px = {key.name: key.centre for key in keys}
        for word in re.finditer(r"[\w']+", sentence):
            letters = ENGLISH.convert_to_keys(word[0])
            exact_aims_px = (centres_px[letter] for letter in letters)
            aims_px = exact_aims_px if is_exact else plan_glances(letters, centres_px, rng)
            points = [session.draw_point(aim_px, rng) for aim_px in aims_px]
            context = sentence[: word.start()] if use_context else ""
            start_s = time.process_time()
            words = [item.lower() for item in decoder.decode_word(points, context)]
            durations_s.append(time.process_time() - start_s)
            ranks.append(words.index(word[0].lower()) if word[0].lower() in words else np.inf)
    return float(np.mean(np.less(ranks, 1))), float(np.mean(np.less(ranks, 4))), durations_s


def measure_writing(
    create_writer: WriterFactory,
    sessions: Sequence[ErrorSession],
    sentences: Sequence[str],
    threshold: float,
) -> tuple[float, float, list[float]]:
    """Return the words a minute, the fraction of characters left wrong, and each sentence's rate.

    Only correct characters count. A sentence is given up after 20 s a character, or after a minute
    without a selection, and its missing characters are wrong.
    """
    correct_counts = []
    durations_min = []
    for index, sentence in enumerate(sentences):
        writer = create_writer(
            sessions[index % len(sessions)], np.random.default_rng(index), threshold
        )
        writer.stall_timeout_s = _STALL_TIMEOUT_S
        writer.deadline_s = _TIME_LIMIT_S_PER_CHARACTER * len(sentence)
        with suppress(TimeLimitError):
            writer.write_sentence(sentence)
        blocks = SequenceMatcher(None, writer.text.lower(), sentence.lower()).get_matching_blocks()
        correct_counts.append(sum(block.size for block in blocks))
        durations_min.append(writer.t_s / 60)
    word_counts = np.divide(correct_counts, _CHARACTERS_PER_WORD)
    error_rate = 1 - sum(correct_counts) / sum(map(len, sentences))
    return (
        word_counts.sum() / sum(durations_min),
        error_rate,
        (word_counts / durations_min).tolist(),
    )


def count_reading_edits(sessions: Sequence[ErrorSession]) -> tuple[int, int]:
    """Return the changes of the text, and all completed dwells, in ten minutes of reading."""
    edit_count = 0
    selection_count = 0
    for index, session in enumerate(sessions):
        writer = WordWriter(session, np.random.default_rng(index), DEFAULT_THRESHOLD)
        writer.read_text(_READING_DURATION_S / len(sessions))
        edit_count += len(writer.text.split())
        selection_count += writer.selection_count
    return edit_count, selection_count


def measure_selection_ms(draft_length: int, personal_word_count: int) -> float:
    """Return the median CPU time of typing a word and saving it, with a draft and a dictionary."""
    with TemporaryDirectory() as directory:
        store = WritingStore(Path(directory))
        store.document.insert_text("word " * (draft_length // 5))
        dictionary = store.get_dictionary(ENGLISH.code)
        words = ENGLISH.load_vocabulary().words
        for index in range(personal_word_count):
            dictionary.add_word(words[index % _PERSONAL_VOCABULARY_SIZE], words[index // 10])
        model = LanguageModel(ENGLISH, dictionary)
        layout = KeyboardLayout(Rect(0, 0, 1400, 900))
        keyboard = Keyboard(layout, store.document, model, DwellConfig())
        keyboard.on_change = store.save_changes
        durations_s = []
        for _ in range(9):
            start_s = time.process_time()
            keyboard.activate_key(keyboard.keys[0])
            durations_s.append(time.process_time() - start_s)
    return 1000 * float(np.median(durations_s))


def _create_letter_targets(session: ErrorSession) -> list[Target]:
    width_px, height_px = session.size_px
    layout = KeyboardLayout(Rect(0, 0, AREA_WIDTH_FRACTION * width_px, height_px))
    keys = Keyboard(layout, Document(), LanguageModel(), DwellConfig()).keys
    return [
        Target(key.face.label, **vars(key.rect))
        for key in keys
        if isinstance(key.face.action, Letter)
    ]


def _format_writing(sessions: Sequence[ErrorSession], threshold: float) -> list[str]:
    angular_sigmas = np.concatenate([item.sigmas_px / item.distance_px for item in sessions])
    cells = [f"{sigma_to_degrees(threshold):.1f}°", f"{np.mean(angular_sigmas >= threshold):.0%}"]
    for writer_type in (GridWriter, WordWriter):
        rate_wpm, error_rate, rates_wpm = measure_writing(
            writer_type, sessions, SENTENCES, threshold
        )
        cells += [f"{rate_wpm:.1f} ({np.median(rates_wpm):.1f})", f"{error_rate:.1%}"]
    return cells


def _format_decoding(sessions: Sequence[ErrorSession]) -> list[str]:
    sentences = SENTENCES * _DECODING_REPEAT_COUNT
    first_rate, top_rate, durations_s = measure_decoding(sessions, sentences)
    _, context_free_rate, _ = measure_decoding(sessions, sentences, use_context=False)
    _, exact_rate, _ = measure_decoding(sessions, sentences, is_exact=True)
    rates = [f"{rate:.1%}" for rate in (first_rate, top_rate, context_free_rate, exact_rate)]
    return [*rates, *(f"{1000 * value:.1f}" for value in np.percentile(durations_s, (50, 99)))]


def main() -> None:
    """Print a table each for decoding, writing, reading, and the time of a selection."""
    patches_help = "an .npz file of MPIIFaceGaze eye patches"
    parser = create_parser(__doc__, grid=GRID_HELP, mpiifacegaze=patches_help)
    parser.add_argument("--cache", type=Path, help="a file in which to keep the real errors")
    arguments = parser.parse_args()
    groups = load_sessions(arguments.grid, arguments.mpiifacegaze, arguments.model, arguments.cache)
    print_table(
        ["errors", "first", "top 4", "no context", "exact glances", "median ms", "99th percentile"],
        ([name, *_format_decoding(sessions)] for name, sessions in groups.items()),
    )
    print_table(
        ["errors", "gate", "rejected", "old wpm (median)", "wrong", "new wpm (median)", "wrong"],
        (
            [name, *_format_writing(sessions, threshold)]
            for threshold in (DEFAULT_THRESHOLD, _RAISED_THRESHOLD)
            for name, sessions in groups.items()
        ),
    )
    print_table(
        ["errors", "words typed in 10 minutes of reading", "completed dwells"],
        ([name, *map(str, count_reading_edits(sessions))] for name, sessions in groups.items()),
    )
    print_table(
        ["draft characters", "personal word pairs", "ms to type and save a word"],
        ([*map(str, sizes), f"{measure_selection_ms(*sizes):.0f}"] for sizes in _STORE_SIZES),
    )
