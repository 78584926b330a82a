import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from gazecore.calibration import ArrowDirection, Prompt
from gazecore.recording import Recording, read_labelled_dataset
from gazecore.storage import get_recordings_directory
from gazedemo.cli.main import main
from helpers.samples import CALIBRATION_POINTS, write_recording
from helpers.window_driver import wait_until


def open_only_recording():
    (directory,) = get_recordings_directory().iterdir()
    return Recording(directory)


def list_events(recording):
    return [event[1:] for event in recording.read_events()]


def start_recording(driver, protocol="grid", contents="eye crops only"):
    page = driver.open_page(driver.home.record_page)
    page.protocol_box.setCurrentText(protocol)
    page.contents_box.setCurrentText(contents)
    driver.click_button(page.start_button)
    driver.click_button(page.consent_view.agree_box)
    driver.click_button(page.consent_view.begin_button)
    return page


def click_in_next_dialog(caption):
    def click_button():
        dialog = QApplication.activeModalWidget()
        next(button for button in dialog.buttons() if caption in button.text()).click()

    QTimer.singleShot(0, click_button)


@pytest.fixture
def mislabelled_directory(tracker, user):
    """A recording in which the seventh target was not fixated."""
    positions = [*CALIBRATION_POINTS]
    positions[6] = CALIBRATION_POINTS[15]
    return write_recording(
        get_recordings_directory() / "r", tracker, user, False, positions
    ).directory


def test_gaze_cannot_give_consent(calibrated):
    page = calibrated.open_page(calibrated.home.record_page)
    calibrated.click_button(page.start_button)
    calibrated.fixate_widget(page.consent_view.agree_box)
    calibrated.run_for(3)
    assert not page.consent_view.begin_button.isEnabled()
    assert not get_recordings_directory().exists()


@pytest.mark.parametrize(
    ("protocol", "contents", "image_shape"),
    [
        ("grid", "whole frames", (480, 640, 3)),
        ("random points", "eye crops only", (40, 128, 3)),
        ("pursuit", "eye crops only", (40, 128, 3)),
    ],
)
def test_protocol_gives_recording_that_calibrates(
    launch, tmp_path, protocol, contents, image_shape
):
    driver = launch()
    driver.home.record_page.participant_edit.setText("=P/01")
    page = start_recording(driver, protocol, contents)
    driver.run_for(4)
    driver.press_key(Qt.Key.Key_M)
    driver.run_stimuli()

    recording = open_only_recording()
    assert len(recording.times_s) == driver.frame_count
    assert next(recording.frames()).image_bgr.shape == image_shape
    assert recording.header.participant == "=P/01"
    assert recording.header.screen.size_px == (1366, 768)
    assert recording.header.consent == page.consent_view.terms_label.text()
    times_s = {event[1:]: event.t_s for event in recording.read_events()}
    assert times_s["marker", ""] == pytest.approx(3.9)
    assert {("attention check", "passed"), ("finished", "")} <= times_s.keys()
    assert page.recording_list.table.topLevelItem(0).text(2) == str(driver.frame_count)
    assert main(["calibrate", str(recording.directory), "-o", str(tmp_path / "profile")]) == 0


def test_recording_shows_indicator_and_selected_prompts(launch):
    driver = launch()
    driver.home.record_page.pose_box.setChecked(True)
    driver.home.record_page.light_box.setChecked(True)
    start_recording(driver)
    prompts = {prompt for stimulus in driver.collector.stimuli for prompt in stimulus.prompts}
    assert {Prompt.TURN_LEFT, Prompt.CHANGE_LIGHT} <= prompts
    image = driver.window.stimulus_view.grab().toImage()
    assert "#ff5c5c" in {image.pixelColor(x, 13).name() for x in range(image.width())}


def test_wrong_arrow_key_fails_attention_check(launch):
    driver = launch()
    start_recording(driver)
    driver.run_until(lambda: driver.collector.current_stimulus.arrow_direction)
    is_left = driver.collector.current_stimulus.arrow_direction is ArrowDirection.LEFT
    driver.press_key(Qt.Key.Key_Right if is_left else Qt.Key.Key_Left)
    driver.press_key(Qt.Key.Key_Escape)
    events = list_events(open_only_recording())
    assert ("attention check", "failed") in events
    assert events[-1] == ("stopped", "")


def test_write_error_stops_recording_and_keeps_earlier_frames(launch):
    driver = launch()
    page = start_recording(driver)
    driver.run_for(2)
    (open_only_recording().directory / "images" / "000020.png").mkdir()
    driver.run_for(0.2)
    assert "What came before is kept" in driver.warning
    assert page.isVisible()
    assert len(list(open_only_recording().frames())) == 20


def test_review_excludes_outlier_reversibly(launch, mislabelled_directory):
    driver = launch()
    page = driver.open_page(driver.home.record_page)
    view = page.review_view
    samples_bytes = (mislabelled_directory / "samples.csv").read_bytes()
    driver.click_button(page.recording_list.review_button)
    assert view.progress_bar.isVisible()
    wait_until(view.exclude_all_button.isEnabled)
    assert view.outlier_list.count() == 1
    driver.click_button(view.exclude_all_button)
    assert len(read_labelled_dataset(mislabelled_directory).frame_indices) == 45
    assert (mislabelled_directory / "samples.csv").read_bytes() == samples_bytes
    view.outlier_list.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert len(read_labelled_dataset(mislabelled_directory).frame_indices) == 48
    driver.click_button(view.back_button)
    assert page.recording_list.isVisible()


def test_recording_is_replayed_and_deleted_after_confirmation(calibrated, mislabelled_directory):
    recording_list = calibrated.open_page(calibrated.home.record_page).recording_list
    calibrated.user.stop()
    calibrated.click_button(recording_list.replay_button)
    wait_until(lambda: calibrated.state.sample)
    assert calibrated.state.sample.frame.views is not None
    assert calibrated.state.sample.filtered is not None
    calibrated.controllers.tracking.stop_source()

    click_in_next_dialog("Cancel")
    calibrated.click_button(recording_list.delete_button)
    assert mislabelled_directory.exists()
    click_in_next_dialog("Delete")
    calibrated.click_button(recording_list.delete_button)
    assert not mislabelled_directory.exists()
