import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gazecore import Profile
from gazecore.calibration import EyeSelection, read_saved_profiles, save_profile
from gazecore.calibration.solver import CalibrationFit
from gazecore.storage import get_profiles_directory
from helpers.window_driver import SteppedUser, wait_until


@pytest.fixture
def fit_threads(monkeypatch):
    """The name of the thread of each calibration fit."""
    names = []
    initialise = CalibrationFit.__init__

    def record_thread(*arguments):
        names.append(threading.current_thread().name)
        initialise(*arguments)

    monkeypatch.setattr(CalibrationFit, "__init__", record_thread)
    return names


def save_current_profile(driver, profile):
    profiles = driver.controllers.profiles
    profiles.apply_profile(profiles.add_metadata(profile))
    profiles.save_active_profile()
    return profiles.find_saved_path()


def select_eyes(driver, caption):
    box = driver.form.eyes_box
    box.setCurrentText(caption)
    box.activated.emit(box.currentIndex())


def enter_person(driver, name):
    driver.form.person_box.setCurrentText(name)
    QTest.keyClick(driver.form.person_box.lineEdit(), Qt.Key.Key_Return)


def test_person_name_is_not_a_path(launch, window_profile):
    driver = launch()
    enter_person(driver, "../Zoë: <b>")
    path = save_current_profile(driver, window_profile)
    assert path.parent == get_profiles_directory()
    assert Profile.load(path).person == "../Zoë: <b>"


def test_profile_of_other_camera_is_neither_loaded_nor_replaced(launch, window_profile):
    save_current_profile(launch(), window_profile)
    user = SteppedUser()
    user.name = "Other camera"
    driver = launch(user=user)
    assert driver.state.profile is None
    assert "another camera or screen" in driver.warning
    save_current_profile(driver, window_profile)
    assert {path.stem for path in read_saved_profiles()[0]} == {"Demo", "Demo 2"}


def test_recalibration_of_opened_profile_keeps_default_persons_file(launch, window_profile):
    path = save_current_profile(launch(), window_profile)
    original_bytes = path.read_bytes()
    driver = launch(window_profile.with_metadata(person="Guest"))
    driver.calibrate()
    driver.click_button(driver.window.validation_view.keep_button)
    assert path.read_bytes() == original_bytes
    assert {profile.person for profile in read_saved_profiles()[0].values()} == {"Me", "Guest"}


def test_failed_save_is_reported_and_can_be_retried(launch, window_profile):
    driver = launch()
    get_profiles_directory().parent.mkdir(exist_ok=True)
    get_profiles_directory().write_text("not a directory")
    save_current_profile(driver, window_profile)
    assert "Cannot write" in driver.warning
    assert driver.state.profile is not None
    get_profiles_directory().unlink()
    driver.click_button(driver.panel.save_button)
    assert len(read_saved_profiles()[0]) == 1


def test_eye_selection_applies_at_once_and_is_saved(calibrated, window_profile, fit_threads):
    path = save_current_profile(calibrated, window_profile)
    select_eyes(calibrated, "Left eye only")
    wait_until(lambda: calibrated.state.profile.eyes is EyeSelection.LEFT)
    calibrated.step_frame()
    assert calibrated.state.sample.profile.eyes is EyeSelection.LEFT
    calibrated.wait_for_updates()
    assert Profile.load(path).eyes is EyeSelection.LEFT
    assert len(fit_threads) == 1
    assert fit_threads[0] not in ("gaze inference", "MainThread")


def test_calibration_uses_selected_eye_and_is_fitted_once(launch, fit_threads):
    driver = launch()
    select_eyes(driver, "Right eye only")
    driver.calibrate()
    driver.run_for(0.2)
    assert driver.state.sample.profile.eyes is EyeSelection.RIGHT
    assert fit_threads
    assert "gaze inference" not in fit_threads


def test_eye_selection_follows_person(launch, window_profile):
    driver = launch()
    profile = driver.controllers.profiles.add_metadata(window_profile)
    save_profile(replace(profile, person="Ann", eyes=EyeSelection.LEFT))
    enter_person(driver, "Ann")
    assert driver.form.eyes_box.currentText() == "Left eye only"
    enter_person(driver, "Bob")
    assert driver.form.eyes_box.currentText() == "Both"
