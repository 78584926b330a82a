"""The interfaces of an output, and of the application that owns the outputs."""

from typing import Protocol

from gazecore.calibration import EyeSelection, NormalisedPoint, Profile
from gazecore.errors import GazeError
from gazecore.geometry import Screen
from gazecore.processing import Sample


class CalibrationListener(Protocol):
    """The application's side of a remote calibration. All access is from the server's thread."""

    @property
    def screen(self) -> Screen:
        """The screen that a client's targets refer to."""

    @property
    def eyes(self) -> EyeSelection:
        """The eyes that a client's calibration is fitted to."""

    @property
    def can_draw_targets(self) -> bool:
        """Whether the application can draw the targets for a client."""

    def use_profile(self, profile: Profile) -> None:
        """Apply the result of a client's calibration. `profile` has no metadata yet."""

    def move_target(self, position: NormalisedPoint | None, draw: bool) -> None:
        """Handle the next target, drawing it if `draw`. None means that the calibration ended."""

    def report_error(self, error: GazeError) -> None:
        """Report a failed calibration or marker write. The outputs keep running."""


class Output(Protocol):
    """A consumer of samples."""

    def send(self, sample: Sample) -> None:
        """Publish `sample` without blocking on a client."""

    def close(self) -> None:
        """Release the output's sockets and threads."""
