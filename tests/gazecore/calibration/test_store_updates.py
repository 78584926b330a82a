import pytest

from gazecore import Profile
from gazecore.calibration import (
    EyeSelection,
    delete_saved_profile,
    save_profile,
    update_saved_profile,
)
from gazecore.errors import ProfileError


@pytest.fixture
def path(profile):
    return save_profile(profile.with_metadata(person="Ann"))


def test_update_saves_transformed_profile(path):
    update_saved_profile(path, lambda saved: saved.with_eyes(EyeSelection.LEFT))
    assert Profile.load(path).eyes is EyeSelection.LEFT


def test_refused_update_leaves_file_unchanged(path):
    original_bytes = path.read_bytes()
    assert update_saved_profile(path, lambda _: None) is None
    assert path.read_bytes() == original_bytes


def test_update_does_not_overwrite_newer_profile(path):
    def save_newer_profile(saved):
        save_profile(saved.with_eyes(EyeSelection.RIGHT))
        return saved

    with pytest.raises(ProfileError, match="replaced or deleted"):
        update_saved_profile(path, save_newer_profile)
    assert Profile.load(path).eyes is EyeSelection.RIGHT


def test_update_does_not_restore_deleted_profile(path):
    def delete_profile(saved):
        delete_saved_profile(path)
        return saved

    with pytest.raises(ProfileError, match="replaced or deleted"):
        update_saved_profile(path, delete_profile)
    assert not path.exists()
