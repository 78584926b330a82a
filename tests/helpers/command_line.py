"""Runs `gazedemo` commands, in this process or in another."""

import os
import subprocess
import sys

from gazebench.arguments import build_command
from gazedemo.cli.main import main


def run_main(*arguments):
    """Run a command in this process, and return its exit status."""
    return main(list(map(str, arguments)))


def capture_output(capfd, *arguments):
    """Run a command that must succeed in this process, and return its standard output."""
    status = run_main(*arguments)
    captured = capfd.readouterr()
    assert status == 0, captured.err
    return captured.out


def run_headless(*arguments):
    """Run a command in a subprocess without a display, and return the completed process."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and "QT_QPA" not in name
    }
    return subprocess.run(
        build_command(*arguments), capture_output=True, encoding="utf-8", env=environment
    )


def list_imported_modules(*arguments):
    """Return the names of all modules that a command imports in a new interpreter."""
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from gazedemo.cli.main import main; sys.exit(main())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], encoding="utf-8")
    return set(output.splitlines()[-1].split())
