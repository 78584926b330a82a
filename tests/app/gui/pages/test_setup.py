import pytest
from PySide6.QtTest import QTest

from gazecore import GazeError, Screen
from gazecore.estimation import QualityIssue
from gazecore.storage import get_settings_path
from gazedemo import text
from gazedemo.gui import theme
from gazedemo.settings import Theme
from gazedemo.state import DemoCondition
from helpers.cameras import install_devices
from helpers.samples import STORED_DIRECTORY


def write_settings(data):
    get_settings_path().parent.mkdir(exist_ok=True)
    get_settings_path().write_bytes(data)


@pytest.mark.parametrize(
    ("condition", "issue"),
    [(DemoCondition.GLARE, QualityIssue.GLARE), (DemoCondition.DIM_LIGHT, QualityIssue.TOO_DARK)],
)
def test_advice_names_quality_issue(launch, condition, issue):
    driver = launch()
    label = driver.home.setup_page.advice_label
    driver.run_for(0.5)
    assert label.text() == text.IMAGE_IS_GOOD
    driver.panel.condition_boxes[condition].click()
    driver.run_for(0.5)
    assert text.format_quality_issue(issue) in label.text()


def test_camera_is_selected_and_stored_by_name(open_window, monkeypatch):
    names = {90: "Lid", 91: "Desk", 92: "Desk"}
    install_devices(monkeypatch, names)
    window = open_window()
    box = window.home.setup_page.form.source_box
    assert [box.itemText(index) for index in range(3)] == ["Lid", "Desk", "Desk (2)"]
    box.setCurrentIndex(1)
    box.activated.emit(1)
    window.close()
    del names[90]
    assert open_window().state.source.name == "Desk"


def test_entered_measurements_reach_profile(launch):
    driver = launch()
    boxes = driver.form.measurement_boxes.values()
    assert not any(box.isVisible() for box in boxes)
    driver.click_button(driver.form.advanced_button)
    assert all(box.accessibleName().endswith(("(mm)", "(°)")) for box in boxes)
    for box, value in zip(boxes, (400, 225, 200, -10, 72), strict=True):
        box.selectAll()
        QTest.keyClicks(box, f"{value}\t")
    assert driver.calibrate().profile.screen == Screen(1366, 768, (400, 225), (200, -10), 72)


def test_settings_persist_across_launches(launch):
    driver = launch()
    page = driver.home.settings_page
    page.option_buttons["Theme"].click()
    page.editor.value_buttons[Theme.LIGHT].click()
    driver.form.duration_box.setValue(1500)
    driver.panel.threshold_slider.setValue(300)
    assert driver.controllers.dwell.config.duration_s == 1.5
    theme.apply_theme(Theme.DARK)
    driver = launch()
    assert driver.window.grab().toImage().pixelColor(4, 200).name() == theme.LIGHT.background
    assert driver.controllers.dwell.config.duration_s == 1.5
    assert driver.controllers.dwell.config.threshold == pytest.approx(0.037, abs=1e-3)


def test_format_1_settings_reach_window(launch):
    write_settings((STORED_DIRECTORY / "1" / "settings.ini").read_bytes())
    driver = launch()
    assert driver.form.person_box.currentText() == "Demo 视线"
    assert driver.controllers.dwell.config.duration_s == 1.5
    assert driver.controllers.displays.create_screen().field_of_view_deg == 78
    assert theme.colours == theme.LIGHT


def test_invalid_setting_is_shown_and_default_applies(launch):
    write_settings(b"duration_ms=soon\ncalibration=17 points\n")
    driver = launch()
    assert driver.controllers.dwell.config.duration_s == 0.8
    assert "duration_ms" in driver.warning
    assert "17 points" in driver.form.problems_label.text()


def test_newer_settings_format_is_refused(launch):
    write_settings(b"version=99\n")
    with pytest.raises(GazeError, match="settings format 99"):
        launch()
