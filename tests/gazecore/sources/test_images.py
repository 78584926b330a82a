import shutil
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import Base as ExifTag

from gazecore import SourceError, open_source
from gazecore.sources import list_images, read_image
from gazedemo.cli.main import main
from helpers.memory import limit_allocation

# QUADRANTS_BGR as a grid of 12 HEVC tiles, stored on its side with both `irot` and EXIF rotation.
TILED_HEIC_PATH = Path(__file__).parent / "data" / "tiled_rotated.heic"
QUADRANT_COLOURS_BGR = np.uint8([[(0, 0, 255), (0, 255, 0)], [(255, 0, 0), (255, 255, 255)]])
QUADRANTS_BGR = QUADRANT_COLOURS_BGR.repeat(96, axis=0).repeat(128, axis=1)
QUADRANTS = PIL.Image.fromarray(QUADRANTS_BGR[..., ::-1])


def compute_mean_error(path):
    (frame,) = open_source(path).frames()
    return np.abs(frame.image_bgr - QUADRANTS_BGR.astype(int)).mean()


@pytest.mark.parametrize("suffix", [".PNG", ".webp", ".tiff", ".bmp", ".ppm"])
def test_lossless_format_is_read_exactly(tmp_path, suffix):
    path = tmp_path / f"Müller 视线{suffix}"
    QUADRANTS.save(path, lossless=True)
    assert compute_mean_error(path) == 0


@pytest.mark.parametrize("suffix", [".png", ".avif"])
def test_alpha_channel_is_dropped(tmp_path, suffix):
    QUADRANTS.convert("RGBA").save(tmp_path / f"image{suffix}")
    assert compute_mean_error(tmp_path / f"image{suffix}") < 4


def test_16_bit_image_is_scaled(tmp_path):
    path = tmp_path / "image.png"
    path.write_bytes(cv2.imencode(".png", QUADRANTS_BGR.astype(np.uint16) * 257)[1])
    assert compute_mean_error(path) == 0


@pytest.mark.parametrize("suffix", [".jpg", ".jfif", ".avif"])
@pytest.mark.parametrize(
    ("orientation", "transposition"),
    [(6, PIL.Image.Transpose.ROTATE_90), (2, PIL.Image.Transpose.FLIP_LEFT_RIGHT)],
)
def test_orientation_metadata_is_applied(tmp_path, suffix, orientation, transposition):
    exif = PIL.Image.Exif()
    exif[ExifTag.Orientation] = orientation
    QUADRANTS.transpose(transposition).save(tmp_path / f"image{suffix}", exif=exif, quality=95)
    assert compute_mean_error(tmp_path / f"image{suffix}") < 4


@pytest.mark.parametrize("name", ["photo.HEIC", "photo.jpg"])
def test_tiled_heic_is_read_complete_and_upright(tmp_path, name):
    assert compute_mean_error(shutil.copy(TILED_HEIC_PATH, tmp_path / name)) < 4


def test_truncated_heic_is_reported(tmp_path):
    path = tmp_path / "photo.heic"
    path.write_bytes(TILED_HEIC_PATH.read_bytes()[:-200])
    with pytest.raises(SourceError, match=r"photo\.heic is damaged"):
        read_image(path)


@pytest.mark.parametrize("size_px", [(20_000, 10), (9_000, 9_000), (60_000, 60_000)])
def test_oversized_image_is_refused_before_decoding(tmp_path, size_px):
    data = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    data[16:24] = struct.pack(">2I", *size_px)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "large.png").write_bytes(data)
    with limit_allocation(), pytest.raises(SourceError, match="70 megapixels"):
        read_image(tmp_path / "large.png")


@pytest.mark.parametrize(
    "names",
    [
        ["1.jpg", "2.heic", "10.avif", "11.jfif"],
        ["frame1.png", "Frame2.png", "frame03.png", "frame10.png"],
        ["s2_9.jpg", "s2_10.jpg", "s10_1.jpg"],
        ["photo.jpg", "photo (2).jpg", "photo (10).jpg"],
    ],
)
def test_images_are_listed_in_natural_order(tmp_path, names):
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == names


def test_hidden_files_and_tables_are_ignored_without_warning(stills, caplog):
    (stills / "._00.jpg").write_bytes(b"AppleDouble metadata")
    frames = list(open_source(stills).frames())
    assert caplog.messages == []
    assert [frame.file_name for frame in frames] == [f"{index:02d}.jpg" for index in range(16)]
    assert {frame.video_t_s for frame in frames} == {None}


def test_skipped_images_are_named(tmp_path, caplog):
    (tmp_path / "1.DNG").touch()
    with pytest.raises(SourceError, match=r"holds no images.*1\.DNG"):
        list_images(tmp_path)
    QUADRANTS.save(tmp_path / "2", "JPEG")
    QUADRANTS.save(tmp_path / "3.png")
    assert list_images(tmp_path) == [tmp_path / "3.png"]
    assert caplog.messages[-1].endswith(": 1.DNG, 2")


def test_command_prints_skipped_images_on_one_line(tmp_path, capfd):
    QUADRANTS.save(tmp_path / "1.png")
    QUADRANTS.save(tmp_path / "2.gif")
    assert main(["track", str(tmp_path)]) == 0
    expected = f"gazedemo: warning: {tmp_path}: skipped images of an unsupported file type: 2.gif"
    assert expected in capfd.readouterr().err.splitlines()
