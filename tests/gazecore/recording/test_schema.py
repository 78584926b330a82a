import json

import pytest

from gazecore import SourceError
from gazecore.recording import HEADER_FILE_NAME, RecordingHeader
from helpers.outputs import CROP_HEADER


@pytest.fixture
def header_path(tmp_path):
    CROP_HEADER.write(tmp_path)
    return tmp_path / HEADER_FILE_NAME


def test_header_has_documented_keys(header_path):
    assert set(json.loads(header_path.read_bytes())) == {
        *("format", "version", "screen", "whole_frames", "started"),
        *("participant", "consent", "camera_name", "screen_name"),
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 3}, r"recording format 3.*upgrade"),
        ({"screen": None}, "damaged"),
        ({"screen": {"width_px": -1, "height_px": 1}}, "damaged"),
    ],
)
def test_invalid_or_newer_header_is_rejected(header_path, fields, message):
    header_path.write_text(json.dumps(json.loads(header_path.read_bytes()) | fields))
    with pytest.raises(SourceError, match=message):
        RecordingHeader.read(header_path.parent)
