"""The README's accuracy and coverage figures, recomputed from the real frames."""

import re
from pathlib import Path

import pytest

from gazebench.grid import evaluate_across_sessions, evaluate_within_sessions
from gazebench.grid_dataset import observe_grid
from helpers.samples import write_stills

README_PATH = Path(__file__).parents[2] / "README.md"
COVERAGE_LABEL = "inside the 95% circle"


def read_readme_figure(label):
    """Return the first number in the table row whose label contains `label`."""
    (figure,) = re.findall(
        rf"^\|[^|]*{label}[^|]*\| ([\d.]+)", README_PATH.read_text("utf-8"), re.M
    )
    return float(figure)


@pytest.fixture(scope="module")
def real_sessions(grid_directory, tracker):
    return observe_grid(grid_directory, tracker)


@pytest.mark.parametrize(
    ("label", "evaluate_protocol"),
    [("error in the same", evaluate_within_sessions), ("error across", evaluate_across_sessions)],
)
def test_readme_figures_match_grid(real_sessions, label, evaluate_protocol):
    results = evaluate_protocol(real_sessions)
    error_percent = results.average_over_people(results.error_percent)
    coverage_percent = results.average_over_people(results.compute_coverage_percent(0.95))
    assert error_percent == pytest.approx(read_readme_figure(label), abs=0.1)
    assert coverage_percent == pytest.approx(read_readme_figure(COVERAGE_LABEL), abs=1)


@pytest.mark.parametrize("label", ["error in the same", "error across", COVERAGE_LABEL])
def test_readme_has_figure(label):
    assert 0 < read_readme_figure(label) < 100


@pytest.mark.parametrize(("recentre", "frame_count"), [(False, 32), (True, 30)])
def test_across_protocol_pairs_sessions_of_one_person(
    tmp_path, tracker, user, recentre, frame_count
):
    for session_path in (tmp_path / "A/1", tmp_path / "A/2", tmp_path / "B/1"):
        session_path.parent.mkdir(exist_ok=True)
        write_stills(session_path, user)
    results = evaluate_across_sessions(observe_grid(tmp_path, tracker), recentre)
    assert results.people.tolist() == ["A"] * frame_count
    assert results.error_percent.mean() < 2
