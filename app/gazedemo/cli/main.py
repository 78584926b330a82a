"""The entry point. It parses arguments before any slow import, so that `--help` is fast."""

import io
import os
import sys
from collections.abc import Sequence

from gazedemo.cli.parser import parse_arguments


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, by default the process's, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe's code page cannot encode σ̂
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The matrices are small, and OpenBLAS's other threads would spin between frames.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = parse_arguments(argv)
    from gazedemo.cli.dispatch import run_command

    return run_command(arguments)
