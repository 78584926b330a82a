from dataclasses import replace

from PySide6.QtWidgets import QWidget

from gazecore.processing import Pipeline
from gazedemo import text
from gazedemo.state import InputMode
from helpers.window_driver import wait_until


def test_calibration_and_recentring_need_no_hands(launch):
    driver = launch()
    driver.form.method_box.setCurrentText("5 points")
    driver.close_eyes()
    driver.run_stimuli()
    driver.dwell_on(driver.window.validation_view.keep_button)
    driver.fixate_empty_area()
    driver.close_eyes()
    assert len(driver.collector.stimuli) == 1
    driver.run_stimuli()
    driver.dwell_on(driver.panel.calibrate_button)
    assert len(driver.collector.stimuli) == 10


def test_resting_blocks_every_button_but_wake(calibrated):
    page = calibrated.home.click_page
    calibrated.dwell_on(calibrated.panel.rest_button)
    calibrated.fixate_widget(page.grid.buttons[0])
    calibrated.run_for(2)
    assert not page.click_counts
    calibrated.dwell_on(calibrated.panel.rest_button)
    calibrated.dwell_on(page.grid.buttons[0])


def test_gesture_ends_resting_when_gate_is_closed(calibrated):
    calibrated.click_button(calibrated.panel.rest_button)
    calibrated.panel.threshold_slider.setValue(100)
    calibrated.close_eyes()
    assert calibrated.state.input_mode is InputMode.WINDOW
    assert not calibrated.panel.rest_button.isChecked()


def test_file_source_clicks_only_practice_targets(calibrated):
    layer = calibrated.window.gaze_layer
    assert calibrated.panel.calibrate_button in layer.buttons.values()
    calibrated.user.is_live = False
    calibrated.step_frame()
    assert set(layer.buttons.values()) == set(calibrated.home.click_page.grid.buttons)


def test_inactive_window_ignores_dwell_and_gesture(calibrated, qtbot):
    other_window = QWidget()
    qtbot.addWidget(other_window)
    other_window.show()
    other_window.activateWindow()
    wait_until(other_window.isActiveWindow)
    calibrated.fixate_widget(calibrated.home.click_page.grid.buttons[0])
    calibrated.run_for(2)
    calibrated.close_eyes()
    assert "background" in calibrated.hint
    assert not calibrated.home.click_page.click_counts
    assert calibrated.collector is None


def test_needed_recentring_is_offered_but_not_started(calibrated, monkeypatch):
    process_frame = Pipeline.process
    monkeypatch.setattr(
        Pipeline,
        "process",
        lambda *arguments: replace(process_frame(*arguments), needs_recentring=True),
    )
    calibrated.run_for(1)
    assert calibrated.hint == text.RECENTRING_NEEDED
    assert calibrated.collector is None
    calibrated.close_eyes()
    calibrated.run_stimuli()
    assert calibrated.state.profile.recentring_frame_count > 0
    calibrated.run_for(1)
    assert calibrated.collector is None


def test_pending_desktop_pointer_starts_without_window_focus(calibrated, monkeypatch):
    start_calls = []
    controllers = calibrated.controllers
    monkeypatch.setattr(controllers.desktop, "start_control", lambda: start_calls.append(True))
    controllers.router.set_window_state(is_active=False, is_minimised=False)
    controllers.router.is_desktop_pending = True
    calibrated.run_for(0.2)
    assert start_calls == [True]
