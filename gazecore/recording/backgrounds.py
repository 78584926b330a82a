"""The background features of a crop recording: one file for each frame at which they change."""

from pathlib import Path

from gazecore.errors import SourceError
from gazecore.estimation import Background
from gazecore.storage import ArchiveFormat, make_directory

_DIRECTORY_NAME = "backgrounds"
_FORMAT = ArchiveFormat("background", 1, SourceError, max_megabytes=1)


def write_background(directory: Path, frame_index: int, background: Background) -> None:
    """Store `background` as applying from `frame_index` in the recording at `directory`."""
    make_directory(directory / _DIRECTORY_NAME)
    _FORMAT.write(
        directory / _DIRECTORY_NAME / f"{frame_index:06d}.npz", {}, background.to_arrays()
    )


def list_backgrounds(directory: Path) -> dict[int, Path]:
    """Return the recording's background files, by the first frame that each applies to."""
    paths = (directory / _DIRECTORY_NAME).glob("*.npz")
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def read_background(path: Path) -> Background:
    """Read one background file. Raises `SourceError`."""
    archive = _FORMAT.read(path)
    with archive.translate_value_errors("background"):
        return Background.from_arrays(archive.arrays)
