"""The locations of the user's files. `GAZEDEMO_HOME` overrides the platform's directories."""

import os
import re
from pathlib import Path

from platformdirs import user_config_path, user_data_path

_APPLICATION_NAME = "gazedemo"
_MAX_STEM_LENGTH = 50
_WINDOWS_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)\w", re.IGNORECASE)


def get_data_directory() -> Path:
    """Return the parent of the profile and recording directories."""
    return _get_home_override() or user_data_path(_APPLICATION_NAME, appauthor=False)


def get_profiles_directory() -> Path:
    """Return the directory of saved profiles, which may not exist yet."""
    return get_data_directory() / "profiles"


def get_recordings_directory() -> Path:
    """Return the directory of the window's recordings, which may not exist yet."""
    return get_data_directory() / "recordings"


def get_settings_path() -> Path:
    """Return the path of the settings file, which may not exist yet."""
    directory = _get_home_override() or user_config_path(_APPLICATION_NAME, appauthor=False)
    return directory / "settings.ini"


def find_unique_path(directory: Path, name: str, suffix: str = "") -> Path:
    """Return an unused path in `directory`, with a portable form of `name` as its stem."""
    stem = re.sub(r"[^\w -]", "_", name)[:_MAX_STEM_LENGTH].strip(" -") or "unnamed"
    if _WINDOWS_DEVICE_NAME.fullmatch(stem):
        stem += "_"
    path = directory / f"{stem}{suffix}"
    number = 1
    while path.exists():
        number += 1
        path = directory / f"{stem} {number}{suffix}"
    return path


def _get_home_override() -> Path | None:
    home = os.environ.get("GAZEDEMO_HOME")
    return Path(home) if home else None
