import pytest

from gazedemo import settings as schema
from gazedemo.gui.pages.settings import options
from gazedemo.gui.pages.settings.options import create_sections
from gazedemo.platform import autostart
from gazedemo.settings import Settings
from helpers.window_driver import wait_until

# Each of these is set once, belongs to a study, or is on the keyboard's own pages.
SETTINGS_WITHOUT_TILE = {
    schema.CAMERA,
    schema.SCREEN,
    schema.LANGUAGE,
    schema.VOICE,
    schema.SPEECH_RATE_WPM,
    schema.RECORDING_PROTOCOL,
    schema.RECORDING_CONTENTS,
    schema.ATTENTION_CHECKS,
    schema.POSE_PROMPTS,
    schema.LIGHT_PROMPTS,
}


@pytest.fixture(autouse=True)
def autostart_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(autostart, "user_config_path", tmp_path.joinpath)
    monkeypatch.setattr(options, "create_login_item", lambda: autostart.create_login_item("linux"))
    return tmp_path / "autostart"


@pytest.fixture
def page(calibrated):
    return calibrated.open_page(calibrated.home.settings_page)


def test_dwell_time_and_login_item_change_by_gaze_alone(calibrated, autostart_directory):
    page = calibrated.home.settings_page
    calibrated.dwell_on(calibrated.home.tabs.buttons[page])
    calibrated.dwell_on(page.option_buttons["Time to click"])
    calibrated.dwell_on(page.editor.value_buttons[400])
    assert calibrated.controllers.dwell.config.duration_s == 0.4
    calibrated.dwell_on(page.editor.done_button)
    assert page.option_buttons["Time to click"].detail == "0.4 s"
    calibrated.dwell_on(page.section_buttons["Desktop"])
    calibrated.dwell_on(page.option_buttons["Start at login"])
    calibrated.dwell_on(page.editor.value_buttons[True])
    assert (autostart_directory / "gazedemo.desktop").is_file()
    calibrated.open_page(calibrated.home.setup_page)
    assert calibrated.form.duration_box.value() == 400


def test_error_limit_selected_by_gaze_is_undone_without_confirmation(calibrated, page):
    editor = page.editor
    calibrated.click_button(page.option_buttons["Error limit"])
    calibrated.dwell_on(editor.value_buttons[300])
    assert calibrated.panel.threshold_slider.value() == 300
    assert editor.undo_timer.isActive()
    editor.undo_timer.start(1)
    wait_until(lambda: not editor.undo_timer.isActive())
    assert Settings().get(schema.THRESHOLD_CENTIDEGREES) == schema.THRESHOLD_CENTIDEGREES.default


def test_every_daily_setting_has_tile_with_valid_values(launch, monkeypatch):
    driver = launch()
    stored_settings = set()
    store_value = Settings.set

    def record_setting(settings, setting, value):
        stored_settings.add(setting)
        store_value(settings, setting, value)

    monkeypatch.setattr(Settings, "set", record_setting)
    monkeypatch.setattr(options.theme, "apply_theme", lambda _: None)  # restyling is slow
    driver.controllers.profiles.select_person("Ann")
    for section in create_sections(driver.controllers, Settings()):
        for option in section.options:
            assert option.get_value() in option.list_values()
            for value in option.list_values():
                option.set_value(value)
                assert option.get_value() == value
    assert stored_settings == set(schema.GLOBAL_SETTINGS) - SETTINGS_WITHOUT_TILE


def test_login_item_failure_is_shown(calibrated, page, autostart_directory):
    autostart_directory.write_text("not a directory")
    page.option_buttons["Start at login"].click()
    page.editor.value_buttons[True].click()
    assert "Cannot write" in calibrated.warning
    assert not page.editor.value_buttons[True].isChecked()
