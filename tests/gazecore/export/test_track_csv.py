import pytest

from gazecore.export import TrackCsvWriter, is_reproducible_track
from helpers.outputs import create_sample, join_column, read_csv_rows


def write_track(path, samples, is_live=False):
    with path.open("wb") as file:
        writer = TrackCsvWriter(file, is_live)
        for sample in samples:
            writer.write_sample(sample)
    return path


def test_last_column_is_sample_confidence(tmp_path, profile):
    samples = [create_sample(profile, sigma=300), create_sample(profile, is_confident=False)]
    rows = read_csv_rows(write_track(tmp_path / "track.csv", samples))
    assert list(rows[0])[-3:] == ["image", "live", "confident"]
    assert join_column(rows, "confident") == "10"


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize("is_confident", [False, True])
@pytest.mark.parametrize("has_confident_column", [False, True])
def test_only_file_track_is_reproducible(
    tmp_path, profile, is_live, is_confident, has_confident_column
):
    path = write_track(
        tmp_path / "t.csv", [create_sample(profile, is_confident=is_confident)], is_live
    )
    if not has_confident_column:
        lines = path.read_text().splitlines()
        path.write_text("".join(line.rpartition(",")[0] + "\n" for line in lines))
    assert is_reproducible_track(path) is not is_live


@pytest.mark.parametrize("contents", [b"", b"live\n0\n", b'"\xff\x00\r\r', b"x" * 10_000])
def test_other_file_is_not_reproducible(tmp_path, contents):
    (tmp_path / "file").write_bytes(contents)
    assert not is_reproducible_track(tmp_path / "file")
