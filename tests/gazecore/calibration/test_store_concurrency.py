"""The profile store under concurrent and killed processes."""

import os
import signal
import sys
import time
from itertools import count

import pytest

from gazecore import Profile
from gazecore.calibration import read_saved_profiles, save_profile
from gazecore.storage import get_profiles_directory
from helpers.samples import run_in_child

requires_fork = pytest.mark.skipif(sys.platform != "linux", reason="needs fork")


def save_profiles(profile, people):
    for person in people:
        save_profile(profile.with_metadata(person=person))


@requires_fork
def test_concurrent_processes_keep_all_profiles(profile):
    names = ["a/b", "a:b", "a?b", "a*b", "../=1+1", "NUL"]  # the first four share a file stem
    pids = [
        run_in_child(save_profiles, profile, 3 * people)
        for people in (names[::2], names[1::2], names)
    ]
    assert [os.waitpid(pid, 0)[1] for pid in pids] == [0, 0, 0]
    profiles, errors = read_saved_profiles()
    assert errors == []
    assert sorted(saved.person for saved in profiles.values()) == sorted(names)
    for path in (*profiles, get_profiles_directory()):
        assert path.stat().st_mode & 0o077 == 0


@requires_fork
def test_profile_is_complete_once_its_path_exists(profile):
    pid = run_in_child(save_profiles, profile, map(str, count()))
    try:
        for number in range(10):
            path = get_profiles_directory() / f"{number}.gazeprofile"
            deadline_s = time.monotonic() + 30
            while not path.exists():
                assert time.monotonic() < deadline_s
            assert Profile.load(path).person == str(number)
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    save_profiles(profile, ["after SIGKILL"])
    profiles, _ = read_saved_profiles()
    assert set(profiles) == set(get_profiles_directory().glob("*.gazeprofile"))


def test_empty_profile_file_is_reported(profile):
    save_profile(profile).write_bytes(b"")
    _, (error,) = read_saved_profiles()
    assert "is damaged" in str(error)
