"""The parts of `doctor --report` other than the checks. They hold no images and no typed text."""

import os
import platform
from importlib import metadata
from pathlib import Path

from gazedemo.cli.logging_config import get_log_path

_DISTRIBUTIONS = (
    "gazedemo",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "PySide6-Essentials",
)
_ENVIRONMENT_VARIABLES = ("XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")
_LOG_LINE_COUNT = 40


def describe_system() -> list[str]:
    """Return a line for the operating system, Python, the desktop and each main library."""
    lines = [
        f"system: {platform.platform()}, {os.cpu_count()} processors",
        f"Python: {platform.python_version()}",
    ]
    lines += [
        f"{name}: {os.environ[name]}" for name in _ENVIRONMENT_VARIABLES if name in os.environ
    ]
    for name in _DISTRIBUTIONS:
        lines += [
            f"{name}: {distribution.version}" for distribution in metadata.distributions(name=name)
        ]
    return lines


def read_log_tail() -> list[str]:
    """Return the last lines of the log file."""
    path = get_log_path()
    if not path.is_file():
        return []
    return path.read_text(encoding="utf-8", errors="replace").splitlines()[-_LOG_LINE_COUNT:]


def redact_home(line: str) -> str:
    """Return `line` without the home directory's path, which usually contains the user's name."""
    return line.replace(str(Path.home()), "~")
