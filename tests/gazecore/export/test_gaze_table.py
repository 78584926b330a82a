from pathlib import Path

import numpy as np
import pytest

from gazecore import SourceError
from gazecore.export import GazeTable, TrackCsvWriter
from helpers.outputs import create_sample

SOURCE_PATH = Path("session")


@pytest.fixture
def track_path(tmp_path, samples):
    with (tmp_path / "track.csv").open("wb") as file:
        writer = TrackCsvWriter(file, is_live=False)
        for sample in samples:
            writer.write_sample(sample)
    return tmp_path / "track.csv"


def test_table_finds_fixations_and_blink(samples, recovery_row):
    table = GazeTable.from_samples(SOURCE_PATH, samples)
    assert table.fixations == [(0, 14), (recovery_row, 33)]
    assert table.blinks == [(15, 18)]


def test_track_file_and_samples_give_same_rows(track_path, samples):
    from_file = GazeTable.read_track_csv(track_path).rows
    np.testing.assert_equal(
        from_file.tolist(), GazeTable.from_samples(SOURCE_PATH, samples).rows.tolist()
    )


def test_track_without_confident_column_uses_default_threshold(track_path):
    lines = track_path.read_text().splitlines()
    track_path.write_text("".join(line.rpartition(",")[0] + "\n" for line in lines))
    table = GazeTable.read_track_csv(track_path)
    assert table.is_confident.tolist() == [True] * 15 + [False] * 4 + [True] * 15 + [False]


@pytest.mark.parametrize(
    ("sigma", "is_confident", "expected"), [(300, True, [(0, 9)]), (30, False, [])]
)
def test_fixations_follow_sample_confidence(profile, sigma, is_confident, expected):
    samples = [create_sample(profile, i, sigma=sigma, is_confident=is_confident) for i in range(10)]
    assert GazeTable.from_samples(SOURCE_PATH, samples).fixations == expected


@pytest.mark.parametrize(
    ("indices", "message"),
    [
        ([0], "^session has 1 frame"),
        ([0, 2, 1], "^session: column t must increase, but frame 1 has 0.0333 after 0.0667"),
        ([34], "^session has no gaze points"),
    ],
)
def test_unusable_table_error_names_source(samples, indices, message):
    with pytest.raises(SourceError, match=message):
        GazeTable.from_samples(SOURCE_PATH, [samples[index] for index in indices])
