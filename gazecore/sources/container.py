"""Reads the facts about a video container that OpenCV does not expose.

OpenCV reports a single duration, which in many containers spans all streams from time 0. A video
stream that is shorter than that is therefore no evidence of truncation, unless the container's
own structure is incomplete. OpenCV also reduces the display matrix to a rotation.
"""

import math
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

_SIGNATURE_BYTES = 1024
_MP4_FIRST_BOX_TYPES = (b"ftyp", b"moov", b"mdat", b"free", b"skip", b"wide")
_TRANSPORT_STREAM_SYNC_OFFSETS = ((0, 188, 376), (4, 196, 388))  # MPEG-TS, and M2TS
_ASF_HEADER_GUID = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_ASF_FILE_PROPERTIES_GUID = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_MAX_HEADER_BYTES = 2**20
_FLV_TAG_TYPES = (b"\x08", b"\x09", b"\x12")  # audio, video, script data
_FLV_TAG_HEADER_BYTES = 11

_EBML_SEGMENT = 0x18538067
_EBML_CLUSTER = 0x1F43B675
_EBML_POSE_YAW = 0x7673  # in degrees; a half turn about the vertical axis mirrors the image
_HALF_TURN_ENCODINGS = {struct.pack(layout, yaw) for layout in (">f", ">d") for yaw in (180, -180)}
# Segment, Tracks, TrackEntry, Video and Projection enclose ProjectionPoseYaw.
_EBML_POSE_PARENTS = (_EBML_SEGMENT, 0x1654AE6B, 0xAE, 0xE0, 0x7670)


@dataclass(frozen=True)
class Container:
    """A video file in a container without special handling, such as AVI."""

    path: Path

    def is_mirrored(self) -> bool:
        """Return whether the display transform includes a reflection."""
        return False

    def is_incomplete(self) -> bool:
        """Return whether the file's structure shows that data is missing."""
        return False

    def get_video_duration_s(self, reported_duration_s: float) -> float | None:
        """Return the duration of the video stream alone, or None if the file does not state it."""
        return reported_duration_s


class _SharedDurationContainer(Container):
    """A container with one duration for all streams, such as MPEG-TS, MPEG-PS or Ogg."""

    def get_video_duration_s(self, reported_duration_s: float) -> float | None:
        return None


class _Matroska(_SharedDurationContainer):
    """MKV or WebM."""

    def is_mirrored(self) -> bool:
        with self.path.open("rb") as file:
            for element_id, size_bytes in _walk_ebml(file, _EBML_POSE_PARENTS):
                if element_id == _EBML_CLUSTER:
                    break
                if element_id == _EBML_POSE_YAW:
                    return file.read(min(size_bytes, 8)) in _HALF_TURN_ENCODINGS
        return False

    def is_incomplete(self) -> bool:
        with self.path.open("rb") as file:
            elements = _walk_ebml(file, (_EBML_SEGMENT, _EBML_CLUSTER))
            return any(element_id is None for element_id, _ in elements)


class _Flv(_SharedDurationContainer):
    """Flash Video, in which each tag is followed by its size."""

    def is_incomplete(self) -> bool:
        with self.path.open("rb") as file:
            trailer_offset = file.seek(-4, os.SEEK_END)
            tag_bytes = int.from_bytes(file.read(4))
            if not _FLV_TAG_HEADER_BYTES <= tag_bytes <= trailer_offset:
                return True
            file.seek(trailer_offset - tag_bytes)
            tag_type = file.read(1)
            data_bytes = int.from_bytes(file.read(3))
        return tag_type not in _FLV_TAG_TYPES or _FLV_TAG_HEADER_BYTES + data_bytes != tag_bytes


class _Asf(_SharedDurationContainer):
    """WMV or ASF, whose header states the file's size."""

    def is_incomplete(self) -> bool:
        with self.path.open("rb") as file:
            _, _, properties = file.read(_ASF_MAX_HEADER_BYTES).partition(_ASF_FILE_PROPERTIES_GUID)
            declared_bytes = int.from_bytes(properties[24:32], "little")
            packet_bytes = int.from_bytes(properties[80:84], "little")
            file_bytes = file.seek(0, os.SEEK_END)
            file.seek(max(file_bytes - packet_bytes, 0))
            # An interrupted download can have the declared size, and end in zeros.
            return declared_bytes > file_bytes or not any(file.read(_ASF_MAX_HEADER_BYTES))


class _Mp4(Container):
    """MP4, MOV or another ISO base media file."""

    def is_mirrored(self) -> bool:
        track_header = self._read_video_track_header()
        matrix = track_header[-44:-8]  # 3×3, before the width and height
        if len(matrix) < 36:
            return False
        a, b, _, c, d = struct.unpack_from(">5i", matrix)
        return a * d < b * c

    def is_incomplete(self) -> bool:
        with self.path.open("rb") as file:
            file_bytes = file.seek(0, os.SEEK_END)
            return any(box.stop > file_bytes for _, box in _walk_boxes(file, range(file_bytes)))

    def get_video_duration_s(self, reported_duration_s: float) -> float | None:
        with self.path.open("rb") as file:
            whole_file = range(file.seek(0, os.SEEK_END))
            if any(_find_boxes(file, whole_file, b"moov", b"mvex")):  # a fragmented file
                return None
            movie_header = _read_box(file, whole_file, b"moov", b"mvhd")
        track_header = self._read_video_track_header()
        # The first byte is the box's version. Version 1 has 64-bit times.
        timescale = movie_header[20:24] if movie_header[:1] == b"\1" else movie_header[12:16]
        duration = track_header[28:36] if track_header[:1] == b"\1" else track_header[20:24]
        # The reported duration includes any frames that an edit list removes.
        track_duration_s = int.from_bytes(duration) / max(int.from_bytes(timescale), 1)
        return min(reported_duration_s, track_duration_s or math.inf)

    def _read_video_track_header(self) -> bytes:
        with self.path.open("rb") as file:
            for track in _find_boxes(file, range(file.seek(0, os.SEEK_END)), b"moov", b"trak"):
                if _read_box(file, track, b"mdia", b"hdlr")[8:12] == b"vide":
                    return _read_box(file, track, b"tkhd")
        return b""


def identify_container(path: Path) -> Container:
    """Return the container for the signature of the file at `path`. Raises `OSError`."""
    with path.open("rb") as file:
        signature = file.read(_SIGNATURE_BYTES)
    if signature.startswith(b"\x1a\x45\xdf\xa3"):
        return _Matroska(path)
    if signature[4:8] in _MP4_FIRST_BOX_TYPES:
        return _Mp4(path)
    if signature.startswith(b"FLV\1"):
        return _Flv(path)
    if signature.startswith(_ASF_HEADER_GUID):
        return _Asf(path)
    is_transport_stream = any(
        all(signature[offset : offset + 1] == b"G" for offset in offsets)
        for offsets in _TRANSPORT_STREAM_SYNC_OFFSETS
    )
    if is_transport_stream or signature.startswith((b"OggS", b"\0\0\1\xba", b"nut/")):
        return _SharedDurationContainer(path)
    return Container(path)


def _walk_ebml(file: IO[bytes], parent_ids: tuple[int, ...]) -> Iterator[tuple[int | None, int]]:
    """Yield each element's ID and size, with `file` at its data, descending into `parent_ids`.

    The last ID is None if an element is malformed or extends past the end of the file.
    """
    end = file.seek(0, os.SEEK_END)
    offset = 0
    while offset < end:
        file.seek(offset)
        id_field = _read_variable_integer(file)
        size_field = _read_variable_integer(file)
        element_id = int.from_bytes(id_field)
        size_mask = (1 << 7 * len(size_field)) - 1
        size_bytes = int.from_bytes(size_field) & size_mask
        has_size = size_bytes != size_mask  # a live muxer leaves the size of a parent unknown
        offset = file.tell()
        is_past_end = has_size and offset + size_bytes > end
        # A truncated Segment is reported after its children, which can still be read.
        if not (id_field and size_field) or (is_past_end and element_id != _EBML_SEGMENT):
            yield None, 0
            return
        yield element_id, size_bytes
        if element_id == _EBML_SEGMENT and has_size:
            end = offset + size_bytes
        if element_id not in parent_ids:
            offset += size_bytes


def _read_variable_integer(file: IO[bytes]) -> bytes:
    """Return an EBML variable-length integer with its length marker, or b"" if it is invalid."""
    first_byte = file.read(1)
    if first_byte in (b"", b"\0"):
        return b""
    remaining_bytes = 8 - first_byte[0].bit_length()
    remainder = file.read(remaining_bytes)
    return first_byte + remainder if len(remainder) == remaining_bytes else b""


def _walk_boxes(file: IO[bytes], parent: range) -> Iterator[tuple[bytes, range]]:
    """Yield the type and the payload's byte range of each ISO box in `parent`."""
    offset = parent.start
    while offset + 8 <= parent.stop:
        file.seek(offset)
        size_bytes = int.from_bytes(file.read(4))
        box_type = file.read(4)
        if size_bytes == 1:
            size_bytes = int.from_bytes(file.read(8))
        # Size 0 extends to the end of the file. Some cameras append data that is not a box.
        if size_bytes < 8 or not box_type.isalnum():
            return
        yield box_type, range(file.tell(), offset + size_bytes)
        offset += size_bytes


def _find_boxes(file: IO[bytes], parent: range, *box_types: bytes) -> Iterator[range]:
    """Yield the payload ranges at the path `box_types` below `parent`."""
    if not box_types:
        yield parent
        return
    for box_type, box in _walk_boxes(file, parent):
        if box_type == box_types[0] and box.stop <= parent.stop:
            yield from _find_boxes(file, box, *box_types[1:])


def _read_box(file: IO[bytes], parent: range, *box_types: bytes) -> bytes:
    """Return the start of the first payload at the path `box_types`, or b"" if there is none."""
    for box in _find_boxes(file, parent, *box_types):
        file.seek(box.start)
        return file.read(min(len(box), _SIGNATURE_BYTES))
    return b""
