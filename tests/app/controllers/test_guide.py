import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gazecore.calibration import read_saved_profiles, save_profile
from gazecore.sources import Camera
from gazedemo.controllers import guide
from gazedemo.gui.calibration.stimulus_view import format_target_count
from gazedemo.state import GuideStep
from helpers.window_driver import SteppedUser, wait_until


@pytest.fixture
def short_countdowns(monkeypatch):
    monkeypatch.setattr(guide, "CAMERA_DURATION_S", 0.3)
    monkeypatch.setattr(guide, "POSITION_DURATION_S", 0.3)
    monkeypatch.setattr(guide, "POSITION_WITH_ISSUES_DURATION_S", 1.5)


def test_new_user_reaches_first_click_without_hands_and_is_not_guided_again(launch):
    driver = launch(is_guided=True)
    driver.form.method_box.setCurrentText("5 points")
    view = driver.window.guide_view
    assert view.isVisible()
    driver.run_until(lambda: driver.state.guide_step is GuideStep.POSITION, timeout_s=5)
    assert "10 targets" in view.instruction_label.text()
    driver.run_until(lambda: driver.collector, timeout_s=7)
    assert format_target_count(driver.collector) == "Target 1 of 10"
    driver.run_stimuli()
    driver.dwell_on(driver.window.validation_view.keep_button)
    driver.dwell_on(view.click_button)
    assert driver.home.click_page.isVisible()
    assert len(read_saved_profiles()[0]) == 1
    assert launch(is_guided=True).home.isVisible()


def test_countdown_needs_face_and_outlasts_quality_issue(launch, short_countdowns):
    user = SteppedUser()
    user.transform_image = lambda image: image * 0 + 128
    driver = launch(user=user, is_guided=True)
    driver.run_for(0.6)
    assert driver.state.guide_step is GuideStep.CAMERA
    assert "Sit in front of the camera" in driver.window.guide_view.advice_label.text()
    user.transform_image = lambda image: image
    user.glare = True
    driver.run_for(1.2)
    assert driver.state.guide_step is GuideStep.POSITION
    assert "Glare" in driver.window.guide_view.advice_label.text()
    driver.run_until(lambda: driver.collector, timeout_s=1.5)


def test_cancelled_calibration_restarts_only_on_request(launch, short_countdowns):
    driver = launch(is_guided=True)
    driver.run_until(lambda: driver.collector, timeout_s=2)
    driver.press_key(Qt.Key.Key_Escape)
    driver.run_for(0.6)
    assert driver.state.guide_step is GuideStep.POSITION
    assert "close your eyes" in driver.window.guide_view.advice_label.text()
    driver.close_eyes(2.3)
    assert driver.state.guide_step is GuideStep.CALIBRATION
    driver.press_key(Qt.Key.Key_Escape)
    driver.press_key(Qt.Key.Key_Escape)
    assert driver.home.setup_page.isVisible()


@pytest.mark.parametrize(
    ("camera_name", "is_guided"), [("Other camera", False), (SteppedUser.name, True)]
)
def test_profile_of_other_camera_suppresses_guide_unless_simulated(
    window_profile, open_window, camera_name, is_guided
):
    save_profile(window_profile.with_metadata(person="Me", camera_name=camera_name))
    assert open_window(Camera(99), is_guided=True).guide_view.isVisible() == is_guided


def test_name_with_saved_profile_ends_guide(launch, window_profile):
    driver = launch(is_guided=True)
    profile = driver.controllers.profiles.add_metadata(window_profile)
    save_profile(profile.with_metadata(person="Ann"))
    box = driver.window.guide_view.person_box
    box.setCurrentText("Ann")
    QTest.keyClick(box.lineEdit(), Qt.Key.Key_Return)
    assert driver.home.isVisible()


def test_missing_camera_offers_demo(open_window):
    window = open_window(Camera(99), is_guided=True)
    view = window.guide_view
    wait_until(view.demo_button.isVisible)
    assert "Cannot open camera 99" in view.warning_label.text()
    view.demo_button.click()
    wait_until(lambda: window.state.sample)
    assert view.next_button.isEnabled()
