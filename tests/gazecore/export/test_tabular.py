import pytest

from gazecore.export import GazeTable, write_csv, write_parquet
from gazecore.recording import Event
from helpers.outputs import join_column, read_csv_rows


@pytest.fixture
def table(tmp_path, samples):
    events = [
        Event(1 / 30, "marker", "-1"),
        Event(1 / 30, "marker", "a=1&copy=2"),
        Event(2 / 30, "=cmd", ""),
    ]
    return GazeTable.from_samples(tmp_path, samples, events)


def test_csv_numbers_fixations_and_blinks(table, tmp_path, recovery_row):
    write_csv(table, tmp_path / "gaze.csv")
    rows = read_csv_rows(tmp_path / "gaze.csv")
    assert join_column(rows, "blink") == "0" * 15 + "1" * 4 + "0" * 16
    expected_fixations = ("1" * 15).ljust(recovery_row, "0").ljust(34, "2") + "0"
    assert join_column(rows, "fixation") == expected_fixations
    assert join_column([*rows[15:19], rows[-1]], "x") == ""


def test_event_cell_is_escaped_only_if_it_is_formula(table, tmp_path):
    write_csv(table, tmp_path / "gaze.csv")
    cells = [row["event"] for row in read_csv_rows(tmp_path / "gaze.csv")]
    assert cells[:4] == ["", "marker: -1; marker: a=1&copy=2", "'=cmd", ""]


def test_pymovements_loads_csv_and_parquet_matches(table, tmp_path):
    pymovements = pytest.importorskip("pymovements")
    parquet = pytest.importorskip("pyarrow.parquet")
    write_csv(table, tmp_path / "gaze.csv")
    write_parquet(table, tmp_path / "gaze.parquet")
    gaze = pymovements.gaze.from_csv(
        tmp_path / "gaze.csv",
        pymovements.Experiment(1920, 1080, 40, 22.5, origin="upper left", sampling_rate=30),
        time_column="t",
        time_unit="s",
        pixel_columns=["x", "y"],
        distance_column="distance_mm",
    )
    gaze.pix2deg()
    assert gaze.samples["position"][0].to_list() == pytest.approx([-13.1, -6.0], abs=3)
    columns = parquet.read_table(tmp_path / "gaze.parquet").to_pydict()
    points_px = [[x, y] for x, y in zip(columns["x"], columns["y"], strict=True)]
    assert points_px == gaze.samples["pixel"].to_list()
