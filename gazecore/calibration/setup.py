"""The camera and screen that a profile is made for, and is used with."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from gazecore.sources import Source


@dataclass(frozen=True)
class Setup:
    """The devices in use. An empty name or a size of None is unknown, and matches any profile."""

    screen_size_px: tuple[float, float] | None = None
    screen_name: str = ""
    camera_name: str = ""

    @classmethod
    def from_source(
        cls,
        source: Source,
        screen_size_px: tuple[float, float] | None = None,
        screen_name: str = "",
    ) -> Self:
        """Take the camera's name from a live `source`. A file may come from any camera."""
        return cls(screen_size_px, screen_name, source.name if source.is_live else "")


class ProfileMismatch(Enum):
    """The reason why a profile does not apply."""

    SCREEN = auto()
    CAMERA = auto()
    ASPECT_RATIO = auto()
    MIRRORING = auto()  # the eyes show that it was switched, and the background cannot confirm it


class EyeSelection(Enum):
    """The eyes that determine the gaze point. The values are stored in profiles and settings."""

    BOTH = "both"
    RIGHT = "right"
    LEFT = "left"
