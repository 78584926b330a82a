from dataclasses import replace

import pytest

from gazecore import Profile, ProfileError
from gazecore.calibration import (
    delete_saved_profile,
    find_profile,
    list_profile_backups,
    read_saved_profiles,
    save_profile,
)
from gazecore.calibration.sessions import Session


def test_save_replaces_profile_of_same_person_and_devices(profile):
    profile = profile.with_metadata(person="Ann", camera_name="Lid", screen_name="DP-1")
    first_path = save_profile(profile)
    assert save_profile(profile) == first_path


@pytest.mark.parametrize(
    "metadata", [{"person": "ann"}, {"camera_name": "Desk"}, {"screen_name": "DP-2"}]
)
def test_save_keeps_profile_with_other_metadata(profile, metadata):
    profile = profile.with_metadata(person="Ann", camera_name="Lid", screen_name="DP-1")
    paths = {save_profile(profile, "Ann"), save_profile(profile.with_metadata(**metadata), "Ann")}
    assert len(paths) == 2
    assert set(read_saved_profiles()[0]) == paths


def test_save_keeps_other_anonymous_profile(profile):
    first_path = save_profile(profile)
    assert save_profile(profile) != first_path


def test_save_keeps_unreadable_file_of_same_name(profile):
    path = save_profile(profile.with_metadata(person="Ann"))
    path.write_bytes(b"from a newer release")
    save_profile(profile.with_metadata(person="Ann"))
    assert path.read_bytes() == b"from a newer release"


def test_find_profile_prefers_file_to_saved_name(profile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved_path = save_profile(profile.with_metadata(person="Ann"))
    assert find_profile("Ann") == saved_path
    profile.save(tmp_path / "Ann")
    assert find_profile("Ann").resolve() == (tmp_path / "Ann").resolve()


def test_find_profile_rejects_unknown_name():
    with pytest.raises(ProfileError, match="no profile Ann"):
        find_profile("Ann")


def test_replaced_learnt_profile_is_backed_up_until_deletion(profile):
    named = profile.with_metadata(person="Ann")
    path = save_profile(replace(named, sessions=(Session(8), Session(8))))
    save_profile(named)
    save_profile(named)
    (backup_path,) = list_profile_backups(path)
    assert len(Profile.load(backup_path).sessions) == 2
    delete_saved_profile(path)
    assert not backup_path.exists()
