"""A frame, and the protocol of the sources that deliver frames."""

import time
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Protocol

from gazecore.arrays import Image
from gazecore.estimation import Background, NormalisedEyes


@dataclass(frozen=True, eq=False)
class Frame:
    """One image from a source.

    Attributes
    ----------
    index : int
        The position in the source, from 0.
    t_s : float
        Seconds since the first frame. Stills are 1 s apart.
    image_bgr : ndarray of uint8, shape (height, width, 3)
        The camera's image, or both eye crops in a recording of eye crops.
    file_name : str or None
        The file of a still.
    views : NormalisedEyes or None
        The eye crops and their geometry, for a frame with a face in a recording of eye crops.
    arrived_s : float
        `time.monotonic()` on arrival. It is used only to measure latency.
    camera_size_px : tuple of int or None
        The camera's (width, height), if `image_bgr` is not the camera's image.
    background : Background or None
        The features of the scene behind the user, in a recording of eye crops.
    """

    index: int
    t_s: float
    image_bgr: Image
    file_name: str | None = None
    views: NormalisedEyes | None = None
    arrived_s: float = field(default_factory=time.monotonic)
    camera_size_px: tuple[int, int] | None = None
    background: Background | None = None

    @property
    def size_px(self) -> tuple[int, int]:
        """The (width, height) of the camera's image."""
        if self.views:
            return self.views.frame_size_px
        height_px, width_px = self.image_bgr.shape[:2]
        return self.camera_size_px or (width_px, height_px)

    @property
    def video_t_s(self) -> float | None:
        """The argument `t` of `Tracker.observe`, which is None for a still."""
        return self.t_s if self.file_name is None else None


class Source(Protocol):
    """A camera, a video file, a sequence of stills or a recording."""

    name: str
    is_live: bool  # frames arrive in real time, and cannot be read again

    def frames(self) -> Generator[Frame]:
        """Yield the frames in order. Raises `SourceError` at the first that cannot be read."""
