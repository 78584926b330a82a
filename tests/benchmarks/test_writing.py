import numpy as np
import pytest

from gazebench.writing.errors import ErrorSession
from gazebench.writing.grid_writer import GridWriter
from gazebench.writing.report import measure_writing
from gazebench.writing.word_writer import WordWriter
from gazecore.geometry import DEFAULT_THRESHOLD


def create_session(sigma_px):
    rng = np.random.default_rng(0)
    errors_px = rng.normal(0, 20, (16, 2))
    return ErrorSession((1470, 920), rng.random((16, 2)), errors_px, np.full(16, sigma_px), 2500)


@pytest.mark.parametrize(("writer_type", "max_rate_wpm"), [(GridWriter, 12), (WordWriter, 40)])
def test_accurate_user_writes_sentence_at_plausible_rate(writer_type, max_rate_wpm):
    rate_wpm, error_rate, _ = measure_writing(
        writer_type, [create_session(30.0)], ["Good night."], DEFAULT_THRESHOLD
    )
    assert error_rate == 0
    assert max_rate_wpm / 4 < rate_wpm < max_rate_wpm


def test_characters_blocked_by_gate_count_as_wrong():
    rate_wpm, error_rate, _ = measure_writing(
        WordWriter, [create_session(300.0)], ["I"], DEFAULT_THRESHOLD
    )
    assert (rate_wpm, error_rate) == (0, 1)
