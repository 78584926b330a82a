import socket

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gazecore import open_source
from gazecore.streaming import OutputConfig
from gazedemo import text
from gazedemo.controllers import streaming
from gazedemo.state import InputMode
from helpers.window_driver import wait_until


@pytest.fixture
def serving(calibrated):
    calibrated.controllers.streaming.start_outputs(OutputConfig(opengaze_port=0))
    return calibrated


@pytest.fixture
def start_remote_calibration(serving):
    """A function that makes a client request server-drawn targets of 30 s each."""
    config = serving.controllers.streaming.outputs.config
    with socket.create_connection((config.opengaze_host, config.opengaze_port)) as client:

        def send_commands():
            client.sendall(
                b'<SET ID="CALIBRATE_TIMEOUT" VALUE="30" />\r\n'
                b'<SET ID="CALIBRATE_SHOW" STATE="1" />\r\n'
                b'<SET ID="CALIBRATE_START" STATE="1" />\r\n'
            )
            wait_until(serving.window.remote_target.isVisible)

        yield send_commands


def test_outputs_stop_when_source_changes(serving, stills):
    assert serving.controllers.streaming.outputs is not None
    serving.user.stop()
    serving.controllers.tracking.start_source(open_source(stills))
    assert serving.controllers.streaming.outputs is None
    assert "source has changed" in serving.warning


def test_client_profile_is_applied_with_metadata(serving, window_profile):
    controller = serving.controllers.streaming
    controller.move_target((0.1, 0.9), draw=True)
    assert serving.user.gaze_position == (0.1, 0.9)
    assert serving.state.input_mode is InputMode.REMOTE_CALIBRATION
    controller.use_profile(window_profile)
    controller.move_target(None, draw=False)
    assert serving.state.profile.camera_name == serving.user.name
    assert serving.state.input_mode is InputMode.WINDOW
    assert not serving.window.remote_target.isVisible()


def test_gesture_closes_remote_target(serving, start_remote_calibration):
    start_remote_calibration()
    serving.close_eyes()
    assert not serving.window.remote_target.isVisible()
    assert serving.state.input_mode is InputMode.WINDOW
    assert serving.warning == text.REMOTE_CALIBRATION_DISMISSED


def test_remote_target_closes_without_frames(serving, start_remote_calibration, monkeypatch):
    monkeypatch.setattr(streaming, "STALL_TIMEOUT_S", 0.5)
    start_remote_calibration()
    wait_until(serving.window.remote_target.isHidden, timeout_s=5)


def test_dismissed_calibration_stays_hidden_and_keeps_profile(serving, window_profile):
    controller = serving.controllers.streaming
    controller.move_target((0.1, 0.1), draw=True)
    QTest.keyClick(serving.window.remote_target, Qt.Key.Key_Escape)
    controller.move_target((0.9, 0.1), draw=True)
    assert not serving.window.remote_target.isVisible()
    controller.use_profile(window_profile)
    assert serving.state.profile is window_profile
    controller.move_target(None, draw=False)
    controller.move_target((0.1, 0.1), draw=True)
    assert serving.window.remote_target.isVisible()
