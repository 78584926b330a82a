"""Command lines: the arguments that all benchmarks take, and calls of `gazedemo`."""

import sys
from argparse import ArgumentParser
from pathlib import Path

GRID_HELP = "a directory of PERSON/SESSION/targets.csv"
HEAD_MODEL_HELP = "as for `gazedemo render`"


def create_parser(description: str | None, **path_help: str) -> ArgumentParser:
    """Return a parser with `--model`, and a positional path for each name in `path_help`."""
    parser = ArgumentParser(description=description)
    for name, help_text in path_help.items():
        parser.add_argument(name, type=Path, help=help_text)
    parser.add_argument("--model", type=Path, help="a model file (default: the shipped one)")
    return parser


def build_command(*arguments: str | Path, model: Path | None = None) -> list[str]:
    """Return the command line that runs `gazedemo` with `arguments` in this interpreter."""
    command = [sys.executable, "-m", "gazedemo", *map(str, arguments)]
    if model:
        command += ["--model", str(model.resolve())]
    return command
