"""Opens OpenCV's capture for a camera or a video file."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2

from gazecore.errors import SourceError

_OPENCV_ENVIRONMENT = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",  # quiet: FFmpeg's threads log at any time
    # By default, 4096 consecutive audio packets (about 80 s) count as the end of the video.
    "OPENCV_FFMPEG_READ_ATTEMPTS": "10000000",
}


def format_native_path(path: Path) -> str:
    """Return `path` for OpenCV: absolute, so that FFmpeg never parses it as a URL."""
    text = str(path.absolute())
    printable_text = text.encode(errors="replace").decode()
    if printable_text != text:  # OpenCV crashes on a lone surrogate
        raise SourceError(f"the name {printable_text} is not valid Unicode: rename it")
    return text


def open_capture(
    device: int | str, backend: int, parameters: Sequence[int] = ()
) -> cv2.VideoCapture:
    """Open `device` without log output. The call can block indefinitely on a camera."""
    for name, value in _OPENCV_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    # Not `suppress_native_stderr`: a blocked call would keep standard error redirected.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2.VideoCapture(device, backend, parameters)
