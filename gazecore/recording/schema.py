"""The file names, columns and header of a recording."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from gazecore.errors import SourceError
from gazecore.geometry import Screen
from gazecore.recording.eye_crops import GEOMETRY_COLUMNS
from gazecore.storage import MAX_HEADER_BYTES, FileFormat, atomic_write

HEADER_FILE_NAME = "recording.json"
SAMPLES_FILE_NAME = "samples.csv"
EVENTS_FILE_NAME = "events.csv"
EXCLUDED_FILE_NAME = "excluded.csv"
PROFILE_FILE_NAME = "profile.gazeprofile"  # the latest profile; the only one in format 1
IMAGES_DIRECTORY_NAME = "images"
PROFILES_DIRECTORY_NAME = "profiles"

# Columns of samples.csv that format 1 lacks. The reader treats a missing one as empty.
_OPTIONAL_COLUMNS = ("profile", "confident")
_FORMAT = FileFormat("recording", 2, SourceError)


def get_profile_path(directory: Path, profile_number: int) -> Path:
    """Return the file that `profile_number` refers to in the `profile` column."""
    return directory / PROFILES_DIRECTORY_NAME / f"{profile_number}.gazeprofile"


@dataclass(frozen=True)
class RecordingHeader:
    """The contents of `recording.json`. The field names are its keys."""

    screen: Screen
    whole_frames: bool  # False if only eye crops are stored
    started: str  # ISO 8601
    participant: str = ""
    consent: str = ""  # the text that the participant agreed to
    camera_name: str = ""
    screen_name: str = ""

    @property
    def sample_columns(self) -> list[str]:
        """The columns of `samples.csv`. `image` is last, so a truncated row names no file."""
        geometry_columns = () if self.whole_frames else GEOMETRY_COLUMNS
        return [
            "frame",
            "t",
            "target_x",
            "target_y",
            *geometry_columns,
            *_OPTIONAL_COLUMNS,
            "image",
        ]

    @property
    def required_sample_columns(self) -> list[str]:
        """The columns that `samples.csv` has in every format version."""
        return [column for column in self.sample_columns if column not in _OPTIONAL_COLUMNS]

    def write(self, directory: Path) -> None:
        """Write the header file in `directory` atomically."""
        with atomic_write(directory / HEADER_FILE_NAME) as file:
            file.write(json.dumps(_FORMAT.format_header | asdict(self), indent=2).encode())

    @classmethod
    def read(cls, directory: Path) -> Self:
        """Read the header file in `directory`. Raise `SourceError` if it is invalid or newer."""
        path = directory / HEADER_FILE_NAME
        try:
            with path.open("rb") as file:
                document = json.loads(file.read(MAX_HEADER_BYTES))
        except OSError as error:
            raise SourceError(f"cannot read {path}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise _FORMAT.create_damage_error(path, "it is not valid JSON") from error
        fields = _FORMAT.validate_header(path, document)
        try:
            screen = Screen(**fields.pop("screen"))
            whole_frames = bool(fields.pop("whole_frames"))
            return cls(screen, whole_frames, **{key: str(value) for key, value in fields.items()})
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise _FORMAT.create_damage_error(
                path, f"a field is missing or invalid: {error}"
            ) from error
