"""A kill or a full disk loses no acknowledged frame, and never damages a saved profile."""

import os
import random
import signal
import sys
import time
from functools import partial
from itertools import count

import numpy as np
import pytest

from gazecore import Frame, Profile, Sample
from gazecore.errors import OutputError
from gazecore.recording import Recording, RecordingHeader, RecordingWriter, is_recording
from helpers.samples import SCREEN, run_in_child

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and RLIMIT_FSIZE")

PROFILE_NAME = "saved.gazeprofile"


def write_until_stopped(directory, profile, observation, acknowledge_frame):
    writer = RecordingWriter(directory, RecordingHeader(SCREEN, False, "2027-01-01"))
    for index in count():
        frame = Frame(index, index / 30, observation.views.crops[0])
        writer.add_sample(Sample(frame, observation), (5, 5))
        writer.add_event("marker", f'"{index}", again')
        acknowledge_frame()
        if index % 8 == 7:
            profile.save(directory.parent / PROFILE_NAME)


def assert_files_intact(directory, acknowledged_count, profile):
    if acknowledged_count or is_recording(directory):
        recording = Recording(directory)
        assert len(recording.times_s) >= acknowledged_count
        assert len(recording.read_events()) >= acknowledged_count
    if acknowledged_count:
        assert all(frame.views for frame in recording.frames())
    saved_profile = Profile.load(directory.parent / PROFILE_NAME)
    assert np.array_equal(saved_profile.targets_px, profile.targets_px)


def test_sigkill_loses_no_acknowledged_frame(tmp_path, profile, grid_observations):
    profile.save(tmp_path / PROFILE_NAME)
    rng = random.Random(0)
    for trial_index in range(60):
        directory = tmp_path / str(trial_index)
        read_descriptor, write_descriptor = os.pipe()
        acknowledge_frame = partial(os.write, write_descriptor, b".")
        pid = run_in_child(
            write_until_stopped, directory, profile, grid_observations[0], acknowledge_frame
        )
        os.close(write_descriptor)
        with os.fdopen(read_descriptor, "rb") as pipe:
            # Even trials are killed after the first frame, and odd ones possibly during start-up.
            acknowledgements = b""
            if trial_index % 2 == 0:
                acknowledgements = pipe.read(1)
                assert acknowledgements
            time.sleep(rng.uniform(0.005, 0.08))
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            acknowledgements += pipe.read()
        assert_files_intact(directory, len(acknowledgements), profile)


@pytest.mark.parametrize("limit_bytes", [100, 3000, 9000, 40_000])
def test_full_disk_loses_no_acknowledged_frame(tmp_path, profile, grid_observations, limit_bytes):
    directory = tmp_path / "recording"

    def write_until_full():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes))
        frame_counter = count()
        try:
            write_until_stopped(directory, profile, grid_observations[0], frame_counter.__next__)
        except OutputError:
            os._exit(next(frame_counter))

    profile.save(tmp_path / PROFILE_NAME)
    _, wait_status = os.waitpid(run_in_child(write_until_full), 0)
    assert_files_intact(directory, os.waitstatus_to_exitcode(wait_status), profile)
    assert list(tmp_path.rglob(".*.part")) == []
