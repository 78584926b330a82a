import pytest

from gazecore import Profile
from gazecore.errors import OutputError
from gazedemo.cli.profile_saver import ProfileSaver


@pytest.fixture
def existing_path(tmp_path, profile):
    profile.with_metadata(person="Ada", screen_name="Desk").save(tmp_path / "ada")
    return tmp_path / "ada"


def test_existing_profile_is_replaced_only_with_force(existing_path, profile):
    with pytest.raises(OutputError, match="--force"):
        ProfileSaver(existing_path, None, [], force=False)
    ProfileSaver(existing_path, None, [], force=True).save_profile(profile)
    assert Profile.load(existing_path).person == ""


def test_loaded_profile_is_updated_and_keeps_its_names(existing_path, profile):
    saver = ProfileSaver(existing_path, existing_path, [], force=False)
    saver.save_profile(profile.with_metadata(camera_name="Lid"))
    saved = Profile.load(existing_path)
    assert saved.camera_name == "Lid"
    assert saved.person == "Ada"
    assert saved.screen_name == "Desk"


def test_second_calibration_replaces_first(tmp_path, profile):
    saver = ProfileSaver(tmp_path / "me", None, [], force=False)
    for camera_name in ("first", "second"):
        saver.save_profile(profile.with_metadata(camera_name=camera_name))
    assert Profile.load(tmp_path / "me").camera_name == "second"


def test_profile_created_during_run_is_not_replaced(tmp_path, existing_path, profile):
    saver = ProfileSaver(tmp_path / "me", None, [], force=False)
    existing_path.rename(tmp_path / "me")
    with pytest.raises(OutputError, match="exists"):
        saver.save_profile(profile)
    assert Profile.load(tmp_path / "me").person == "Ada"
