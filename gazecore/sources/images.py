"""Image files, and directories of them."""

import io
import logging
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from natsort import natsorted, ns
from pi_heif import register_heif_opener

from gazecore.arrays import Image
from gazecore.errors import SourceError
from gazecore.sources.frame import Frame
from gazecore.storage import DECODE_ERRORS, MAX_MEGAPIXELS, check_image_size, suppress_native_stderr

logger = logging.getLogger(__name__)

# The keys are Pillow's format names.
_SUFFIXES_BY_FORMAT = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".jif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "PPM": (".pgm", ".ppm", ".pnm"),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
}
_FORMATS = tuple(_SUFFIXES_BY_FORMAT)
_PILLOW_DECODED_FORMATS = ("AVIF", "HEIF")  # OpenCV decodes the others
IMAGE_SUFFIXES = frozenset().union(*_SUFFIXES_BY_FORMAT.values())
_UNSUPPORTED_SUFFIXES = frozenset(
    {".apng", ".avifs", ".bpg", ".dcm", ".dds", ".exr", ".gif", ".hdr", ".heics", ".ico", ".j2k"}
    | {".jp2", ".jpf", ".jpx", ".jxl", ".jxr", ".pam", ".pcx", ".pfm", ".psd", ".qoi", ".svg"}
    | {".tga", ".xcf"}
    | {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".raw", ".rw2", ".srw"}
)
_MAX_FILE_BYTES = 512 * 2**20
_MAX_LISTED_NAME_COUNT = 20

register_heif_opener()


@dataclass
class ImageSequence:
    """A source of unrelated stills, which are timestamped 1 s apart."""

    paths: Sequence[Path]
    name: str
    is_live = False

    def frames(self) -> Generator[Frame]:
        """Yield one frame for each path."""
        for index, path in enumerate(self.paths):
            yield Frame(index, float(index), read_image(path), path.name)


def list_images(directory: Path) -> list[Path]:
    """Return the images in `directory` in natural order, in which `2.jpg` precedes `10.jpg`.

    Hidden files are ignored. Image files of other types are named in a logged warning.
    """
    try:
        paths = sorted(
            path for path in directory.iterdir() if not (path.name.startswith(".") or path.is_dir())
        )
    except OSError as error:
        raise SourceError(f"cannot read {directory}: {error.strerror}") from error
    paths = natsorted(paths, key=lambda path: path.stem, alg=ns.IGNORECASE)
    image_paths = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]
    skipped_names = [path.name for path in paths if _is_unsupported_image(path)]
    if len(skipped_names) > _MAX_LISTED_NAME_COUNT:
        unlisted_count = len(skipped_names) - _MAX_LISTED_NAME_COUNT
        skipped_names[_MAX_LISTED_NAME_COUNT:] = [f"and {unlisted_count} more"]
    skipped_message = f"skipped images of an unsupported file type: {', '.join(skipped_names)}"
    if not image_paths:
        message = f"{directory} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))})"
        raise SourceError(f"{message}; {skipped_message}" if skipped_names else message)
    if skipped_names:
        logger.warning("%s: %s", directory, skipped_message)
    return image_paths


def read_image(path: Path) -> Image:
    """Return the image at `path` as 8-bit BGR, with its orientation metadata applied."""
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SourceError(f"{path} is over {_MAX_FILE_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from error
    damaged_message = f"{path} is damaged or is not an image"
    try:
        with suppress_native_stderr():
            image = _decode_image(data, str(path))
    except PIL.Image.DecompressionBombError as error:
        raise SourceError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels") from error
    except (cv2.error, *DECODE_ERRORS) as error:
        raise SourceError(damaged_message) from error
    if image is None:
        raise SourceError(damaged_message)
    return np.asarray(image, np.uint8)


def _decode_image(data: bytes, name: str) -> cv2.typing.MatLike | None:
    # Pillow reads only the header here, so an oversized image is refused before it is allocated.
    image = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
    check_image_size(name, *image.size, SourceError)
    if image.format not in _PILLOW_DECODED_FORMATS:
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    upright_rgb = PIL.ImageOps.exif_transpose(image).convert("RGB")
    return cv2.cvtColor(np.asarray(upright_rgb), cv2.COLOR_RGB2BGR)


def _is_unsupported_image(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES or not path.is_file():
        return False
    if suffix in _UNSUPPORTED_SUFFIXES:
        return True
    try:
        with PIL.Image.open(path, formats=_FORMATS):  # an image with a wrong suffix, or none
            return True
    except PIL.Image.DecompressionBombError:
        return True
    except DECODE_ERRORS:
        return False
