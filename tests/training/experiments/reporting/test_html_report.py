import json

import pytest

from gazetrain.experiments.reporting.html_report import HtmlReport, is_report_of_experiment

ROWS = {"<row>": {"<column>": "< 0.01", "small": 0.5}, "other": {"large": 123.4}}


@pytest.fixture
def report_path(tmp_path):
    report = HtmlReport("<title-text>", "<introduction>", 'name = "<recipe>"')
    report.add_paragraph("<paragraph>")
    report.add_table("<heading>", "<note>", ROWS)
    report.save(tmp_path, "designs")
    return tmp_path / "report.html"


@pytest.mark.parametrize(
    "text",
    ["title-text", "introduction", "recipe", "paragraph", "heading", "note", "row", "column"],
)
def test_report_escapes_text(report_path, text):
    html = report_path.read_text("utf-8")
    assert f"&lt;{text}&gt;" in html
    assert f"<{text}>" not in html


def test_table_formats_numbers_and_leaves_missing_cells_empty(report_path):
    html = report_path.read_text("utf-8")
    assert "<td>&lt; 0.01</td><td>0.500</td><td></td>" in html
    assert "<td></td><td></td><td>123</td>" in html


def test_results_file_has_unformatted_tables(report_path):
    assert json.loads(report_path.with_name("results.json").read_bytes()) == {"<heading>": ROWS}


def test_report_identifies_its_experiment(report_path):
    assert is_report_of_experiment(report_path, "designs")
    assert not is_report_of_experiment(report_path, "search")
