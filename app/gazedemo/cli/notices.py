"""The messages of `track`, `serve` and `export` that do not end the command."""

import logging
import sys
from typing import TextIO

from gazecore import Profile, Sample
from gazecore.calibration import ProfileMismatch

logger = logging.getLogger(__name__)

_MISMATCH_CAUSES = {
    ProfileMismatch.SCREEN: "the profile is for another screen",
    ProfileMismatch.CAMERA: "the profile is for another camera",
    ProfileMismatch.ASPECT_RATIO: "the profile was made with frames of another shape",
    ProfileMismatch.MIRRORING: "the camera's mirroring seems to differ from the calibration's",
}
_RECENTRING_NOTICE = (
    "the camera's zoom or the distance to it has changed since the calibration, so sigma is "
    "larger: recentre or calibrate again"
)


class NoticePrinter:
    """Prints one-line notices to `stream`, by default standard error."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self._profile: Profile | None = None
        self._printed_notices: set[str] = set()

    def print_notice(self, message: str) -> None:
        """Print `message` after the program's name."""
        logger.info("%s", message)
        self._stream.write(f"gazedemo: {message}\n")
        self._stream.flush()

    def report_sample(self, sample: Sample) -> Sample:
        """Print each mismatch, and the need to recentre, once for each profile. Return `sample`."""
        if sample.profile is not self._profile:
            self._profile = sample.profile
            self._printed_notices.clear()
        if sample.mismatch:
            notice = f"{_MISMATCH_CAUSES[sample.mismatch]}, so its points are not confident"
        elif sample.needs_recentring:
            notice = _RECENTRING_NOTICE
        else:
            return sample
        if notice not in self._printed_notices:
            self._printed_notices.add(notice)
            self.print_notice(f"frame {sample.frame.index}: {notice}")
        return sample
