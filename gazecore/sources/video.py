"""Video files."""

from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from gazecore.errors import SourceError
from gazecore.sources.capture import format_native_path, open_capture
from gazecore.sources.container import Container, identify_container
from gazecore.sources.frame import Frame
from gazecore.storage import check_image_size, suppress_native_stderr

_FALLBACK_FPS = 30.0
# A duration can be an estimate, so a structurally complete video may end this much earlier.
_DURATION_RELATIVE_TOLERANCE = 0.05
_DURATION_TOLERANCE_S = 0.5
_RESYNC_ATTEMPT_COUNT = 100
_TEXT_FOURCC = int.from_bytes(b"ansi", "little")  # FFmpeg decodes any .txt file as a video
_FLIP_VERTICALLY = 0
_FLIP_HORIZONTALLY = 1


class Video:
    """A video file. Its frames are rotated and flipped as its metadata specifies."""

    is_live = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path

    def frames(self) -> Generator[Frame]:
        """Yield every decodable frame, then raise `SourceError` if the file is truncated."""
        native_path = format_native_path(self._path)
        try:
            container = identify_container(self._path)
            with suppress_native_stderr():
                capture = open_capture(native_path, cv2.CAP_FFMPEG)
            try:
                yield from self._decode_frames(capture, container)
            finally:
                capture.release()
        except OSError as error:
            raise SourceError(f"cannot read {self._path}: {error.strerror}") from error

    def _decode_frames(self, capture: cv2.VideoCapture, container: Container) -> Generator[Frame]:
        width_px = capture.get(cv2.CAP_PROP_FRAME_WIDTH)
        height_px = capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_image_size(self.name, width_px, height_px, SourceError)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        flip_code = _get_flip_code(capture) if container.is_mirrored() else None
        fps = capture.get(cv2.CAP_PROP_FPS)
        period_s = 1 / (fps if fps > 0 else _FALLBACK_FPS)
        is_text = capture.get(cv2.CAP_PROP_FOURCC) == _TEXT_FOURCC

        frame_count = 0
        t_s = -period_s
        while not is_text:
            has_image, image = capture.read()
            if not has_image:
                break
            if flip_code is not None:
                image = cv2.flip(image, flip_code)
            timestamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            t_s = timestamp_s if timestamp_s > t_s else t_s + period_s
            yield Frame(frame_count, t_s, np.asarray(image, np.uint8))
            frame_count += 1
        if frame_count == 0:
            raise SourceError(f"{self._path} is damaged or is not a video")

        duration_s = capture.get(cv2.CAP_PROP_FRAME_COUNT) * period_s
        # At a variable frame rate, either the frame count or the duration is an estimate.
        decoded_s = max(t_s + period_s, frame_count * period_s)
        # A failed read is the end of the stream, unless a later read succeeds.
        has_undecodable_frame = any(capture.grab() for _ in range(_RESYNC_ATTEMPT_COUNT))
        if has_undecodable_frame or _is_truncated(container, decoded_s, duration_s, period_s):
            total = f" of {duration_s:.1f}" if duration_s > decoded_s else ""
            raise SourceError(f"{self._path} is damaged: it stops at {t_s:.1f}{total} s")


def _get_flip_code(capture: cv2.VideoCapture) -> int:
    """Return the `cv2.flip` code that completes a mirrored display matrix.

    OpenCV applies the rotation that maps the stored x axis correctly, so the stored y axis
    remains to be reversed.
    """
    is_transposed = capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
    return _FLIP_HORIZONTALLY if is_transposed else _FLIP_VERTICALLY


def _is_truncated(
    container: Container, decoded_s: float, duration_s: float, period_s: float
) -> bool:
    if 0 < duration_s < decoded_s + period_s / 2:
        return False
    if container.is_incomplete():
        return True
    video_duration_s = container.get_video_duration_s(duration_s)
    if video_duration_s is None:
        return False
    return decoded_s < (1 - _DURATION_RELATIVE_TOLERANCE) * video_duration_s - _DURATION_TOLERANCE_S
