import math

import pytest
from PySide6.QtCore import Qt

from gazecore import Profile
from gazecore.calibration import CalibrationGrade, read_saved_profiles
from gazedemo import text
from gazedemo.controllers import calibration
from helpers.window_driver import SteppedUser, wait_until


def list_saved_names():
    return [path.stem for path in read_saved_profiles()[0]]


def measure_error_px(driver):
    button = driver.home.click_page.grid.buttons[3]
    driver.fixate_widget(button)
    driver.run_for(0.6)
    point = driver.get_gaze_point(button)
    return math.dist((point.x, point.y), button.rect().center().toTuple())


def redirect_gaze(user, map_position):
    """Make `user` fixate `map_position(position)` in place of `position`."""
    render_frame = user.render_frame
    user.render_frame = lambda position, *rest: render_frame(map_position(position), *rest)


@pytest.mark.parametrize(
    ("method", "target_count", "head_movement"),
    [("5 points", 5, False), ("9 points", 9, True), ("smooth pursuit", 0, False)],
)
def test_method_validates_well_and_saves_only_on_request(
    launch, method, target_count, head_movement
):
    driver = launch()
    view = driver.window.validation_view
    driver.form.head_movement_box.setChecked(head_movement)
    result = driver.calibrate(method)
    assert driver.window.isFullScreen()
    assert view.grade_label.text().startswith("Good")
    assert len(view.error_map.target_buttons) == target_count + 5
    has_movement_samples = len(result.profile.views) > 6 * target_count
    assert has_movement_samples == (head_movement or target_count == 0)
    assert list_saved_names() == []
    driver.click_button(view.keep_button)
    assert list_saved_names() == ["Demo"]
    assert measure_error_px(driver) < 60


def test_unfixated_target_is_repeated(launch):
    driver = launch()
    stimulus_counts = []
    driver.controllers.stimuli.started.connect(
        lambda collector: stimulus_counts.append(len(collector.stimuli))
    )

    def invert_fifth_target(position):
        is_fifth = driver.collector and len(driver.collector.trials) == 4
        return (1 - position[0], 1 - position[1]) if is_fifth else position

    redirect_gaze(driver.user, invert_fifth_target)
    result = driver.calibrate("16 points")
    assert stimulus_counts == [21, 1]
    assert result.grade is CalibrationGrade.GOOD
    assert result.targets[4].error_deg < 3


def test_clicked_target_is_repeated_and_discard_restores_profile(calibrated, window_profile):
    view = calibrated.window.validation_view
    calibrated.calibrate()
    calibrated.click_button(view.error_map.target_buttons[7])
    assert [stimulus.position for stimulus in calibrated.collector.stimuli] == [(0.5, 0.3)]
    calibrated.run_stimuli()
    calibrated.click_button(view.discard_button)
    assert calibrated.state.profile is window_profile
    assert list_saved_names() == []


def test_escape_cancels_and_leaves_full_screen(launch):
    driver = launch()
    normal_size = driver.window.size()
    driver.click_button(driver.panel.calibrate_button)
    driver.run_for(1)
    driver.press_key(Qt.Key.Key_Escape)
    assert driver.home.setup_page.isVisible()
    assert not driver.window.isFullScreen()
    wait_until(lambda: driver.window.size() == normal_size)
    assert driver.state.profile is None


def test_gaze_that_ignores_targets_gives_reason_and_no_profile(launch):
    driver = launch()
    redirect_gaze(driver.user, lambda _: (0.5, 0.5))
    driver.form.method_box.setCurrentText("5 points")
    driver.click_button(driver.panel.calibrate_button)
    driver.run_stimuli()
    assert "did not follow the targets" in driver.warning
    assert driver.state.profile is None
    assert not driver.window.isFullScreen()


def test_returning_user_recentres_after_camera_shift(launch):
    driver = launch()
    driver.calibrate("9 points")
    driver.click_button(driver.window.validation_view.keep_button)
    driver.wait_for_updates()
    user = SteppedUser()
    redirect_gaze(user, lambda position: (position[0] + 0.1, position[1] + 0.1))
    driver = launch(user=user)
    driver.run_for(0.3)
    assert driver.collector is None
    calibration_frame_count = len(driver.state.profile.views)
    driver.click_button(driver.panel.recentre_button)
    assert len(driver.collector.stimuli) == 1
    driver.run_stimuli()
    driver.wait_for_updates()
    assert measure_error_px(driver) < 60
    assert len(Profile.load(driver.state.saved_profile.path).views) > calibration_frame_count


def test_rejected_recentring_keeps_profile_and_next_gesture_calibrates(calibrated, window_profile):
    redirect_gaze(
        calibrated.user, lambda position: (0.62, 0.62) if position == (0.5, 0.5) else position
    )
    calibrated.click_button(calibrated.panel.recentre_button)
    calibrated.run_stimuli()
    assert calibrated.state.profile is window_profile
    assert "disagree" in calibrated.warning
    calibrated.close_eyes()
    assert len(calibrated.collector.stimuli) == 21


def test_unanswered_review_discards_poor_calibration(calibrated, window_profile, monkeypatch):
    def invert_validation_targets(position):
        is_validation = calibrated.collector and len(calibrated.collector.trials) >= 5
        return (1 - position[0], 1 - position[1]) if is_validation else position

    redirect_gaze(calibrated.user, invert_validation_targets)
    monkeypatch.setattr(calibration, "REVIEW_TIMEOUT_S", 0.5)
    calibrated.form.method_box.setCurrentText("5 points")
    calibrated.click_button(calibrated.panel.calibrate_button)
    calibrated.run_stimuli()
    wait_until(calibrated.home.isVisible, timeout_s=5)
    assert calibrated.warning == text.POOR_CALIBRATION_DISCARDED
    assert calibrated.state.profile is window_profile


def test_review_without_frames_closes_and_calibration_can_be_saved_later(launch, monkeypatch):
    driver = launch()
    driver.calibrate()
    monkeypatch.setattr(calibration, "STALL_TIMEOUT_S", 0.1)
    driver.press_key(Qt.Key.Key_Shift)  # restarts the timers
    wait_until(driver.home.isVisible, timeout_s=5)
    assert not driver.window.isFullScreen()
    assert driver.warning == text.CALIBRATION_UNSAVED
    assert list_saved_names() == []
    driver.click_button(driver.panel.save_button)
    assert list_saved_names() == ["Demo"]
    assert not driver.panel.save_button.isVisible()
