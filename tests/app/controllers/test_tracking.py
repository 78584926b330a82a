from dataclasses import replace
from itertools import chain, islice, repeat

import cv2
import pytest

from gazecore import Screen, open_source
from gazecore.calibration import Setup
from gazecore.sources import camera, camera_backend
from gazedemo.platform.display import list_displays
from helpers.samples import FakeCapture, generate_noisy_images, write_video
from helpers.window_driver import wait_until


def test_missing_camera_offers_demo(open_window):
    window = open_window(camera.Camera(99))
    panel = window.home.panel
    wait_until(panel.demo_button.isVisible)
    assert "Cannot open camera 99" in panel.warning_label.text()
    assert not panel.calibrate_button.isEnabled()
    panel.demo_button.click()
    wait_until(lambda: panel.headline_label.text() == "Face found")
    assert "simulated user" in window.windowTitle()


def test_video_plays_clicks_and_ends(open_window, tmp_path, user, window_profile):
    path = write_video(tmp_path / "clip.avi", [user.render_frame((0.15, 0.35))] * 50, fps=10)
    home = open_window(open_source(path), window_profile).home
    wait_until(home.panel.retry_button.isVisible)
    assert home.click_page.click_counts == {(True, True): 1}
    assert home.panel.warning_label.text() == "The last frame has been shown."


def test_unplugged_camera_is_reported_and_resumes_on_return(
    open_window, user, window_profile, monkeypatch
):
    connections = [
        islice(generate_noisy_images(user.render_frame((0.15, 0.35))), 20),
        [],
        generate_noisy_images(user.render_frame((0.5, 0.5))),
    ]
    captures = chain(map(FakeCapture, connections), repeat(FakeCapture([])))
    monkeypatch.setattr(camera_backend, "open_capture", lambda *_: next(captures))
    window = open_window(camera.Camera(99), window_profile)
    panel = window.home.panel
    wait_until(lambda: "not plugged in" in panel.warning_label.text())
    assert window.state.sample is None
    wait_until(lambda: window.state.sample is not None)
    assert window.controllers.stimuli.collector is None
    assert panel.warning_label.text() == ""
    assert not window.home.click_page.click_counts


@pytest.mark.parametrize(
    ("changes", "frame_size_px", "expected_hint"),
    [
        ({"camera_name": "Other"}, (640, 480), "another camera"),
        ({"screen_name": "Other"}, (640, 480), "another screen"),
        ({"screen": Screen(1440, 1080)}, (640, 480), "another screen or resolution"),
        ({}, (640, 360), "aspect ratio has changed"),
    ],
)
def test_mismatch_is_named_and_blocks_clicks(
    launch, window_profile, changes, frame_size_px, expected_hint
):
    driver = launch(replace(window_profile, **changes))
    driver.user.transform_image = lambda image: image[: frame_size_px[1], : frame_size_px[0]]
    driver.fixate_widget(driver.home.click_page.grid.buttons[0])
    driver.run_for(2)
    assert driver.state.sample.seen is not None
    assert expected_hint in driver.hint
    assert not driver.home.click_page.click_counts


def test_other_resolution_with_same_aspect_ratio_clicks(calibrated):
    page = calibrated.home.click_page
    calibrated.user.transform_image = lambda image: cv2.resize(image, (960, 720))
    calibrated.dwell_on(page.grid.buttons[0])
    assert page.click_counts == {(True, True): 1}


def test_profile_survives_change_of_display_scaling(launch, window_profile):
    screen_name = list_displays()[0].name
    width_px, height_px = window_profile.screen.size_px
    saved = replace(window_profile, screen_name=screen_name).scale_to_screen(
        Setup((1.6 * width_px, 1.6 * height_px), screen_name)
    )
    assert saved.screen.width_px == 1.6 * width_px
    driver = launch(saved)
    driver.dwell_on(driver.home.click_page.grid.buttons[0])
    assert driver.home.click_page.click_counts == {(True, True): 1}


def test_threshold_slider_sets_pipeline_gate(calibrated):
    assert calibrated.state.sample.is_confident
    calibrated.panel.threshold_slider.setValue(100)
    calibrated.step_frame()
    assert not calibrated.state.sample.is_confident


def test_sample_expires_and_resets_dwell_without_frames(calibrated):
    layer = calibrated.window.gaze_layer
    calibrated.fixate_widget(calibrated.home.click_page.grid.buttons[0])
    calibrated.run_until(lambda: layer.selection.dwell.progress > 0, timeout_s=1)
    calibrated.controllers.tracking.expiry_timer.start(10)
    wait_until(lambda: calibrated.state.sample is None, timeout_s=5)
    assert layer.selection.dwell.progress == 0
    assert calibrated.panel.headline_label.text() == "Waiting for frames…"
