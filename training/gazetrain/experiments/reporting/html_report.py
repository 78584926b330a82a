"""Writes a report as one self-contained HTML file, and its tables as JSON."""

import base64
import io
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from gazecore.storage import atomic_write

Cell = str | int | float
Table = Mapping[str, Mapping[str, Cell]]  # by row name, and then by column name

REPORT_FILE_NAME = "report.html"
RESULTS_FILE_NAME = "results.json"


class HtmlReport:
    """Paragraphs, tables and figures, in the order in which they are added."""

    def __init__(self, title: str, introduction: str, recipe_toml: str) -> None:
        self._header = {"title": title, "introduction": introduction, "recipe_toml": recipe_toml}
        self._sections: list[dict[str, Any]] = []
        self._tables: dict[str, Table] = {}

    def add_paragraph(self, text: str) -> None:
        """Add plain text."""
        self._sections.append({"text": text})

    def add_table(self, title: str, caption: str, rows: Table) -> None:
        """Add a table. `title` is also its key in the JSON file."""
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        self._tables[title] = rows
        self._sections.append({"title": title, "text": caption, "columns": columns, "rows": rows})

    def add_figure(self, title: str, caption: str, figure: Figure) -> None:
        """Add `figure` as an embedded PNG image."""
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=90)
        png_base64 = base64.b64encode(buffer.getvalue()).decode()
        self._sections.append({"title": title, "text": caption, "png_base64": png_base64})

    def save(self, directory: Path, experiment_name: str) -> None:
        """Write both files to `directory`."""
        environment = Environment(
            loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        html = environment.get_template("report.html.jinja").render(
            self._header,
            experiment_name=experiment_name,
            sections=self._sections,
            format_cell=_format_cell,
        )
        contents = {REPORT_FILE_NAME: html, RESULTS_FILE_NAME: json.dumps(self._tables, indent=1)}
        for name, text in contents.items():
            with atomic_write(directory / name) as file:
                file.write(text.encode(errors="replace"))


def is_report_of_experiment(path: Path, experiment_name: str) -> bool:
    """Return whether `path` is an HTML report that the experiment `experiment_name` wrote."""
    tag = f'<meta name="generator" content="gazedemo experiment {experiment_name}">'
    return path.is_file() and tag.encode() in path.read_bytes()


def _format_cell(cell: Cell) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.0f}" if 100 <= abs(cell) < math.inf else f"{cell:#.3g}"
