import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from gazecore.errors import ConfigError
from gazecore.export import GazeTable, write_bids
from gazecore.recording import Event
from helpers.outputs import read_csv_rows

RUN_PREFIX = "sub-07/beh/sub-07_task-gaze_"
CELLS_BY_MARKER = {
    "-1": "-1",
    "a=1&copy=2": "a=1&copy=2",
    'say  "hi"': 'say  "hi"',
    '"quoted" text': '"quoted" text',
    "=1+1": "'=1+1",
    "two\tcells\r\ntwo lines": "two cells two lines",
    "": "n/a",
}


@pytest.fixture
def table(tmp_path, samples):
    events = [Event(0.5, "marker", text) for text in CELLS_BY_MARKER]
    return GazeTable.from_samples(tmp_path, samples, events)


@pytest.fixture
def root(tmp_path, table):
    write_bids(table, tmp_path / "study", "07", "gaze", (400, 225))
    return tmp_path / "study"


def test_sidecar_describes_screen(root):
    screen = json.loads((root / f"{RUN_PREFIX}events.json").read_bytes())["StimulusPresentation"]
    assert screen["ScreenSize"] == [0.4, 0.225]
    assert screen["ScreenDistance"] == pytest.approx(0.4, abs=0.05)


def test_frame_without_face_has_missing_values(root):
    path = root / f"{RUN_PREFIX}recording-eye1_physio.tsv.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    assert len(lines) == 35
    assert lines[-1].split("\t")[1:] == ["n/a", "n/a", "n/a", "0"]


def test_markers_are_altered_only_for_formulas_and_separators(root):
    rows = read_csv_rows(root / f"{RUN_PREFIX}events.tsv", delimiter="\t")
    assert [row["detail"] for row in rows[1:]] == list(CELLS_BY_MARKER.values())


def test_invalid_label_is_rejected(tmp_path, table):
    with pytest.raises(ConfigError, match="letters and digits"):
        write_bids(table, tmp_path / "study", "P-07", "gaze")


def test_validator_accepts_data_set_with_two_runs(root, table):
    validator = Path(sys.executable).with_name("bids-validator-deno")
    if not validator.exists():
        pytest.skip("needs bids-validator-deno")
    write_bids(table, root, "08", "reading")
    result = subprocess.run([validator, root, "--json"], capture_output=True)
    issues = json.loads(result.stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []
