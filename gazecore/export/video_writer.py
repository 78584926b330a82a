"""An MP4 writer that measures its frame rate, and detects failed writes."""

import struct
from pathlib import Path

import cv2

from gazecore.arrays import Image
from gazecore.errors import OutputError
from gazecore.sources import format_native_path
from gazecore.storage import suppress_native_stderr

_RATE_FRAME_COUNT = 16
_BOX_HEADER = struct.Struct(">I4s")  # an MP4 box's size and type


class Mp4Writer:
    """Encodes images to `path` at a constant rate, with the first image's size.

    The first `_RATE_FRAME_COUNT` images are buffered, and their times give the rate. A failure
    raises `OutputError`, which names `destination`.
    """

    def __init__(self, path: Path, destination: Path) -> None:
        self._path = path
        self._destination = destination
        self._buffered_frames: list[tuple[Image, float]] = []
        self._encoder: cv2.VideoWriter | None = None
        self._size_px = (0, 0)

    def write_frame(self, image_bgr: Image, t_s: float) -> None:
        """Append the image of the frame at `t_s`."""
        if self._encoder is not None:
            self._encode_image(self._encoder, image_bgr)
            return
        self._buffered_frames.append((image_bgr, t_s))
        if len(self._buffered_frames) == _RATE_FRAME_COUNT:
            self._start_encoder()

    def finish_file(self) -> None:
        """Write the index, and check that the file is complete."""
        if self._encoder is None:
            self._start_encoder()
        self.close()
        # OpenCV does not report a failure to write the final frames or the index.
        if not _has_complete_index(self._path):
            raise self._create_write_error()

    def close(self) -> None:
        """Release the encoder."""
        if self._encoder is not None:
            with suppress_native_stderr():
                self._encoder.release()

    def _start_encoder(self) -> None:
        if not self._buffered_frames:
            raise OutputError(f"cannot write {self._destination}: there are no frames")
        images, times_s = zip(*self._buffered_frames, strict=True)
        duration_s = times_s[-1] - times_s[0]
        fps = round((len(images) - 1) / duration_s, 2) if duration_s > 0 else 1.0
        height_px, width_px = images[0].shape[:2]
        self._size_px = (width_px, height_px)
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        with suppress_native_stderr():
            self._encoder = cv2.VideoWriter(
                format_native_path(self._path), codec, fps, self._size_px
            )
        if not self._encoder.isOpened():
            raise OutputError(
                f"cannot write {self._destination} as an MP4 video of {width_px}×{height_px} px"
            )
        self._buffered_frames.clear()
        for image_bgr in images:
            self._encode_image(self._encoder, image_bgr)

    def _encode_image(self, encoder: cv2.VideoWriter, image_bgr: Image) -> None:
        with suppress_native_stderr():
            is_written = encoder.write(cv2.resize(image_bgr, self._size_px))
        if not is_written:
            raise self._create_write_error()

    def _create_write_error(self) -> OutputError:
        return OutputError(
            f"cannot write {self._destination}: the video is incomplete; check the free disk space"
        )


def _has_complete_index(path: Path) -> bool:
    """Return True if the MP4 file ends with a whole `moov` box, which is written last."""
    file_size = path.stat().st_size
    offset = 0
    box_type = b""
    with path.open("rb") as file:
        while offset + _BOX_HEADER.size <= file_size:
            file.seek(offset)
            box_size, box_type = _BOX_HEADER.unpack(file.read(_BOX_HEADER.size))
            if box_size == 1:  # a 64-bit size follows
                box_size = int.from_bytes(file.read(8))
            if box_size == 0:  # the placeholder of an unfinished box
                return False
            offset += box_size
    return box_type == b"moov" and offset == file_size
