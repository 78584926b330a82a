"""Adds gazedemo to the application menu of a Linux desktop."""

import os
import re
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from gazecore.errors import ConfigError
from gazecore.storage import atomic_write, make_directory


def write_desktop_entry(application_id: str = "gazedemo", is_in_menu: bool = True) -> Path:
    """Write a freedesktop.org entry that runs this interpreter, and return its path."""
    if sys.platform != "linux":
        raise ConfigError(f"a desktop entry needs Linux, not {sys.platform}")
    path = user_data_path("applications") / f"{application_id}.desktop"
    make_directory(path.parent)
    with atomic_write(path) as file:
        file.write(format_desktop_entry(("-m", "gazedemo"), is_in_menu))
    return path


def format_desktop_entry(arguments: Sequence[str], is_in_menu: bool = True) -> bytes:
    """Return an entry that runs this interpreter with `arguments`, which must need no quoting."""
    entry = {
        "Type": "Application",
        "Name": "gazedemo",
        "Comment": "Click and type with your eyes",
        "Exec": " ".join([_quote_argument(sys.executable), *arguments]),
        "Icon": files("gazeassets") / "gazedemo.svg",
        "Categories": "Utility;Accessibility;",
    }
    if not is_in_menu:
        entry["NoDisplay"] = "true"
    lines = ["[Desktop Entry]", *(f"{key}={value}" for key, value in entry.items()), ""]
    return os.fsencode("\n".join(lines))


def _quote_argument(argument: str) -> str:
    """Apply the `Exec` key's quoting rule, and then the escaping rule of all string values."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
