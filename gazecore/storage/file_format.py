"""The kind and version that identify a stored file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazecore.errors import FormatVersionError, GazeError

MAX_HEADER_BYTES = 2**20


@dataclass(frozen=True)
class FileFormat:
    """A kind of stored file, its newest version, and the exception class for its failures."""

    kind: str
    version: int
    error_type: type[GazeError]

    @property
    def format_header(self) -> dict[str, Any]:
        """The header fields that identify this format."""
        return {"format": f"gazedemo {self.kind}", "version": self.version}

    def validate_header(self, path: Path, header: object) -> dict[str, Any]:
        """Validate the format and version in the decoded JSON `header`, and return the rest."""
        match header:
            case {"format": str(name), "version": int(version) | float(version), **fields}:
                if name != self.format_header["format"]:
                    raise self.error_type(f"{path} is a {name}, not a {self.kind}")
                self.check_version(path, version)
                return {str(key): value for key, value in fields.items()}
        raise self.create_damage_error(path, "the header has no format and version")

    def check_version(self, path: Path, version: float) -> None:
        """Raise an error that is both a `FormatVersionError` and an `error_type` if too new."""
        if version > self.version:
            version_error_type = next(
                subclass
                for subclass in FormatVersionError.__subclasses__()
                if issubclass(subclass, self.error_type)
            )
            raise version_error_type(
                f"{path} has {self.kind} format {version}, and this release reads up "
                f"to {self.version}: upgrade gazedemo"
            )

    def create_damage_error(self, path: Path, reason: str = "") -> GazeError:
        """Return the exception for a file at `path` that cannot be decoded."""
        message = f"{path} is damaged or is not a gazedemo {self.kind}"
        return self.error_type(f"{message}: {reason}" if reason else message)
