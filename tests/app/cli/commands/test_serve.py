"""`gazedemo serve` as a process, with clients on loopback."""

import re
import socket
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from gazecore import Profile
from gazecore.recording import Recording
from gazecore.streaming.lsl import create_source_id
from gazedemo.demo import SimulatedUser
from helpers.outputs import (
    FIRST_TARGET,
    SECOND_TARGET,
    OpenGazeClient,
    configure_local_lsl,
    join_column,
    read_csv_rows,
    render_segments,
    requires_posix,
    run_gazedemo,
    start_opengaze_server,
    start_server,
)
from helpers.samples import write_video

CALIBRATION_TARGETS = [(0.1, 0.1), (0.9, 0.9), (0.1, 0.9), (0.9, 0.1), (0.25, 0.6)]
DEMO_OPTIONS = ["--demo", "--screen-px", 1920, 1080]


@pytest.fixture(scope="module")
def profile_path(tmp_path_factory, profile):
    path = tmp_path_factory.mktemp("serve") / "me"
    profile.with_metadata(screen_origin_px=(-1920, 0)).save(path)
    return path


@pytest.fixture(scope="module")
def clip_options(profile_path, user):
    """Options that serve a fixation, a long blink, and another fixation."""
    segments = [(FIRST_TARGET, False, 25), (FIRST_TARGET, True, 8), (SECOND_TARGET, False, 12)]
    clip = write_video(profile_path.with_name("clip.avi"), render_segments(user, segments), fps=10)
    return ["--source", clip, "--profile", profile_path]


def wait_until(get_value, timeout_s=60):
    deadline_s = time.monotonic() + timeout_s
    while not (value := get_value()):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)
    return value


def test_blink_is_invalid_and_repeats_last_position(clip_options):
    with start_opengaze_server(*clip_options) as (process, port):
        sockets = psutil.Process(process.pid).net_connections("inet")
        with closing(OpenGazeClient(port)) as client:
            records = client.enable_records().read_remaining_messages()
        assert process.wait(30) == 0
    assert [entry.laddr.ip for entry in sockets] == ["127.0.0.1"]
    flags = join_column(records, "BPOGV")
    assert re.fullmatch("1+0{4,}1+", flags)
    positions = [(float(record["BPOGX"]), float(record["BPOGY"])) for record in records]
    assert len(set(positions[flags.index("0") - 1 : flags.rindex("0") + 1])) == 1
    assert positions[0] == pytest.approx(FIRST_TARGET, abs=0.06)
    assert positions[-1] == pytest.approx(SECOND_TARGET, abs=0.06)
    assert int(records[-1]["FPOGID"]) > int(records[0]["FPOGID"])


def test_optikey_receives_points_on_profile_screen(clip_options):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(60)
        with start_server(*clip_options, "--optikey", "--optikey-port", receiver.getsockname()[1]):
            point_px = [int(cell) for cell in receiver.recv(99).split()[2:]]
    assert point_px == pytest.approx([480 - 1920, 324], abs=120)


def test_lsl_inlet_receives_gaze(profile_path, tmp_path, monkeypatch):
    pylsl = configure_local_lsl(tmp_path, monkeypatch)
    with start_server("--demo", "--profile", profile_path, "--lsl"):
        source_id = create_source_id(SimulatedUser.name)
        inlet = pylsl.StreamInlet(
            pylsl.resolve_byprop("source_id", source_id, timeout=20)[0], recover=False
        )
        values, _ = inlet.pull_sample(20)
    assert values[2] > 10  # σ̂ in pixels, which is NaN without a point


@requires_posix
def test_recording_exports_confidence_of_served_threshold(profile_path, tmp_path):
    options = ["--demo", "--profile", profile_path, "--threshold", 0.1, "--record", tmp_path / "r"]
    with (
        start_opengaze_server(*options) as (process, port),
        closing(OpenGazeClient(port)) as client,
    ):
        client.enable_records()
        records = [client.read_message("REC") for _ in range(5)]
        process.terminate()
        assert process.wait(30) == 0
    assert join_column(records, "BPOGV") == "00000"
    assert run_gazedemo("export", tmp_path / "r", "-o", tmp_path / "gaze.csv") == 0
    assert {row["confident"] for row in read_csv_rows(tmp_path / "gaze.csv")} == {"0"}


def test_mismatch_is_reported_once(profile_path, tmp_path, user, capfd):
    clip = write_video(
        tmp_path / "narrow.avi", [user.render_frame(FIRST_TARGET)[:, 80:-80].copy()] * 5, fps=10
    )
    options = ["--source", clip, "--profile", profile_path, "--opengaze", "--opengaze-port", 0]
    assert run_gazedemo("serve", *options) == 0
    assert capfd.readouterr().err.count("another shape") == 1


# PyGaze closes its socket while its own thread is reading from it.
@pytest.mark.filterwarnings("ignore:Exception in thread PyGaze")
@requires_posix
def test_pygaze_calibrates_marks_and_reads_despite_failed_save(tmp_path):
    opengaze = pytest.importorskip("pygaze._eyetracker.opengaze")
    marker = '=trial 1 "cats" & dogs'
    saved_path = tmp_path / "profiles" / "me"
    saved_path.parent.mkdir()
    options = [*DEMO_OPTIONS, "--record", tmp_path / "r", "--save-profile", saved_path]
    with start_opengaze_server(*options) as (process, port):
        saved_path.parent.rmdir()
        tracker = opengaze.OpenGazeTracker(port=port, logfile=str(tmp_path / "log.tsv"))
        try:
            assert tracker.calibrate_delay(0.1)
            assert tracker.calibrate_timeout(0.9)
            tracker.calibrate_clear()
            assert all(tracker.calibrate_addpoint(*target) for target in CALIBRATION_TARGETS)
            assert tracker.get_calibration_points() == CALIBRATION_TARGETS
            tracker.calibrate_start(True)
            for target in CALIBRATION_TARGETS:
                assert tracker.wait_for_calibration_point_start()[1] == target
            result = wait_until(tracker.get_calibration_result)
            tracker.start_recording()
            tracker.log(marker)
            time.sleep(1)  # for the filter to settle
            position = tracker.sample()
            error_px, valid_count = tracker.calibrate_result_summary()
        finally:
            tracker.close()
        saved_path.parent.mkdir()
        process.terminate()
        assert "saving is retried on exit" in process.stderr.read()
    assert process.returncode == 0
    assert [point["LV"] for point in result] == [True] * 5
    assert int(valid_count) == 5
    assert 0 < float(error_px) < 250
    assert position == pytest.approx(CALIBRATION_TARGETS[-1], abs=0.06)
    assert len(np.unique(Profile.load(saved_path).targets_px, axis=0)) == 5
    assert marker in (tmp_path / "log.tsv").read_text()
    assert Recording(tmp_path / "r").read_events()[0].detail == marker
    assert run_gazedemo("export", tmp_path / "r", "-o", tmp_path / "gaze.csv") == 0


def test_save_profile_rejects_existing_profile(clip_options, tmp_path, profile, capfd):
    profile.save(tmp_path / "other")
    options = ["--opengaze", "--opengaze-port", 0, "--save-profile", tmp_path / "other"]
    assert run_gazedemo("serve", *clip_options, *options) == 1
    assert "--force" in capfd.readouterr().err


def test_port_in_use_is_named(clip_options, capfd):
    with socket.create_server(("127.0.0.1", 0)) as other_server:
        port = other_server.getsockname()[1]
        assert run_gazedemo("serve", *clip_options, "--opengaze", "--opengaze-port", port) == 1
    assert f"cannot listen on 127.0.0.1:{port}" in capfd.readouterr().err
