from PySide6.QtCore import Qt

from gazecore.calibration import read_saved_profiles, save_profile


def save_first_profile(driver, profile):
    """Return the path and the contents of a saved profile with the default name."""
    path = save_profile(driver.controllers.profiles.add_metadata(profile))
    return path, path.read_bytes()


def list_saved_people():
    return sorted(profile.person for profile in read_saved_profiles()[0].values())


def test_second_person_with_default_name_gets_own_profile(launch, window_profile):
    driver = launch()
    path, original_bytes = save_first_profile(driver, window_profile)
    view = driver.window.validation_view
    driver.calibrate()
    assert "corner features of the room" in view.details_label.text()
    assert view.keep_button.text().startswith("Same person")
    driver.press_key(Qt.Key.Key_Return)
    assert view.isVisible()
    driver.fixate_widget(view.error_map)
    driver.run_for(0.6)
    driver.dwell_on(view.new_person_button)
    driver.wait_for_updates()
    assert path.read_bytes() == original_bytes
    assert list_saved_people() == ["Me", "Me 2"]
    assert launch().state.profile.person == "Me 2"


def test_panel_asks_for_person_before_saving_undecided_calibration(launch, window_profile):
    driver = launch()
    path, original_bytes = save_first_profile(driver, window_profile)
    profiles = driver.controllers.profiles
    driver.state.is_profile_unsaved = True
    profiles.apply_profile(profiles.add_metadata(window_profile))
    assert driver.panel.save_button.text() == "Same person"
    driver.click_button(driver.panel.new_person_button)
    assert path.read_bytes() == original_bytes
    assert list_saved_people() == ["Me", "Me 2"]
