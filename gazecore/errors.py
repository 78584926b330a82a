"""The exceptions for expected failures. Each message is one line that names the cause."""

from enum import Enum, auto


class GazeError(Exception):
    """Base class of every expected failure."""


class SourceError(GazeError):
    """A camera, video, directory or table cannot be read."""


class CameraFailure(Enum):
    """The reason why a camera delivers no frames."""

    NOT_CONNECTED = auto()
    PERMISSION_DENIED = auto()
    ACCESS_REFUSED = auto()  # at the prompt of macOS
    BUSY = auto()
    BUSY_OR_DENIED = auto()  # macOS and Windows do not distinguish the two
    DISCONNECTED = auto()  # a read failed after at least one frame
    BLOCKED = auto()  # a call into the driver did not return
    FROZEN = auto()
    BLACK = auto()


class CameraError(SourceError):
    """A camera cannot be opened, or has stopped delivering frames, because of `reason`."""

    def __init__(self, message: str, reason: CameraFailure) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class ModelError(GazeError):
    """A model file cannot be read."""


class ProfileError(GazeError):
    """A profile cannot be found or read, or is for another camera or screen."""


class CalibrationError(GazeError):
    """The samples cannot support a fit."""


class OutputError(GazeError):
    """A file cannot be written, or a stream cannot be started."""


class DatasetError(GazeError):
    """Training data is missing, damaged or insufficient."""


class ConfigError(GazeError):
    """An option, setting or recipe value is invalid."""


class MissingDependencyError(GazeError):
    """An optional package or a system library is not installed."""


class FormatVersionError(GazeError):
    """A file is from a newer release. Each subclass is also the error of its kind of file."""


class ModelVersionError(FormatVersionError, ModelError):
    """A model file is from a newer release."""


class ProfileVersionError(FormatVersionError, ProfileError):
    """A profile is from a newer release."""


class RecordingVersionError(FormatVersionError, SourceError):
    """A recording is from a newer release."""


class SettingsVersionError(FormatVersionError, ConfigError):
    """The settings file is from a newer release."""
