import threading

import pytest

from gazecore.sources import camera, camera_backend
from gazedemo import text
from gazedemo.controllers import stimulus
from helpers.samples import FakeCapture, generate_noisy_images
from helpers.window_driver import wait_until


def start_calibration(driver):
    driver.click_button(driver.panel.calibrate_button)


def start_recentring(driver):
    driver.click_button(driver.panel.recentre_button)


def start_recording(driver):
    driver.controllers.recording.start_recording("P01", "I agree.")


STARTERS = [start_calibration, start_recentring, start_recording]


@pytest.mark.parametrize("start_stimuli", STARTERS)
def test_stimuli_close_with_reason_without_usable_eyes(launch, window_profile, start_stimuli):
    driver = launch(window_profile)
    start_stimuli(driver)
    assert driver.window.isFullScreen()
    driver.user.eyes_closed = True
    driver.run_until(driver.home.isVisible, timeout_s=10.5)
    assert not driver.window.isFullScreen()
    assert "eyes" in driver.warning


@pytest.mark.parametrize("start_stimuli", STARTERS)
def test_stimuli_close_with_reason_without_frames(
    launch, window_profile, monkeypatch, start_stimuli
):
    monkeypatch.setattr(stimulus, "STALL_TIMEOUT_S", 0.1)
    driver = launch(window_profile)
    start_stimuli(driver)
    wait_until(driver.home.isVisible, timeout_s=5)
    assert not driver.window.isFullScreen()
    assert driver.warning == text.NO_FRAMES_TIMEOUT


def test_calibration_closes_when_camera_read_blocks(open_window, user, monkeypatch):
    block_requested = threading.Event()
    test_finished = threading.Event()

    def generate_images():
        for image in generate_noisy_images(user.render_frame((0.5, 0.5))):
            if block_requested.is_set():
                test_finished.wait()
                return
            yield image

    monkeypatch.setattr(camera_backend, "open_capture", lambda *_: FakeCapture(generate_images()))
    window = open_window(camera.Camera(99))
    try:
        wait_until(lambda: window.state.sample)
        window.home.panel.calibrate_button.click()
        assert window.stimulus_view.isVisible()
        block_requested.set()
        wait_until(window.home.isVisible, timeout_s=20)
    finally:
        test_finished.set()
    assert not window.isFullScreen()
    assert "not responding" in window.home.panel.warning_label.text()
