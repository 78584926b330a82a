import json
import zipfile

import numpy as np
import pytest

from gazecore import GazeError, ModelError, Profile, ProfileError, SourceError, Tracker
from gazecore.errors import FormatVersionError
from gazecore.estimation import NormalisedEyes
from gazecore.storage import ArchiveFormat
from helpers.memory import limit_allocation
from helpers.samples import STORED_DIRECTORY

FORMAT = ArchiveFormat("profile", 1, ProfileError, max_megabytes=1)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "archive.npz"
    arrays = {"points": np.ones((3, 2)), "invalid": [np.nan], "text": ["a"]}
    FORMAT.write(path, {"person": "Zoë"}, arrays)
    return path


def test_contents_are_available_after_file_is_deleted(path):
    archive = FORMAT.read(path)
    path.unlink()
    assert archive.header == {"person": "Zoë"}
    assert archive.get_array("points", (None, 2)).sum() == 6


def test_only_selected_arrays_are_decoded(path):
    assert list(FORMAT.read(path, lambda name: name == "points").arrays) == ["points"]


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("absent", None, "absent is missing"),
        ("invalid", None, "finite numbers"),
        ("text", None, "finite numbers"),
        ("points", (3,), r"shape \(3, 2\); expected \(3,\)"),
    ],
)
def test_invalid_array_is_named(path, name, shape, message):
    with pytest.raises(ProfileError, match=f"damaged.*{message}"):
        FORMAT.read(path).get_array(name, shape)


def test_header_field_of_wrong_type_is_named(path):
    with pytest.raises(ProfileError, match="person must be of type int"):
        FORMAT.read(path).get_field("person", int)


@pytest.mark.parametrize("header", ["[]", "{", '{"format": "gazedemo profile", "version": "1"}'])
def test_malformed_header_is_reported(path, header):
    np.savez(path, header=header)
    with pytest.raises(ProfileError, match="damaged"):
        FORMAT.read(path)
    assert not FORMAT.matches_file(path)


@pytest.mark.parametrize("error_type", [ProfileError, ModelError, SourceError])
def test_newer_version_raises_version_error_of_file_kind(path, error_type):
    ArchiveFormat("profile", 2, error_type, 1).write(path, {}, {})
    with pytest.raises(error_type, match=r"format 2.*upgrade") as caught:
        ArchiveFormat("profile", 1, error_type, 1).read(path)
    assert isinstance(caught.value, FormatVersionError)


def test_programming_error_in_loader_is_not_reported_as_damage(monkeypatch):
    monkeypatch.delattr(NormalisedEyes, "from_geometry")
    with pytest.raises(AttributeError):
        Profile.load(STORED_DIRECTORY / "1" / "profile.gazeprofile")


def test_oversized_archive_is_refused_before_decoding(tmp_path, profile):
    path = tmp_path / "profile"
    profile.save(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding.npy", bytes(100 * 2**20))
    with limit_allocation(), pytest.raises(ProfileError, match="over 16 MB"):
        Profile.load(path)


@pytest.mark.parametrize(("kind", "load"), [("profile", Profile.load), ("model", Tracker)])
def test_pickled_array_is_never_executed(tmp_path, path, kind, load):
    marker_path = tmp_path / "executed"

    class Payload:
        def __reduce__(self):
            return marker_path.touch, ()

    header = json.dumps({"format": f"gazedemo {kind}", "version": 1})
    arrays = dict.fromkeys(("targets_px", "feature_weights"), np.array([Payload()]))
    np.savez(path, header=header, **arrays)
    with pytest.raises(GazeError, match="damaged"):
        load(path)
    assert not marker_path.exists()
