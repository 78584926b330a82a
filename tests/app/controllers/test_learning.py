import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest

from gazecore import Profile
from gazecore.calibration import create_target_grid, read_saved_profiles, update_saved_profile
from gazecore.errors import OutputError
from gazecore.streaming import OutputConfig
from gazedemo.learning import use_samples
from gazedemo.settings import Consent
from helpers.window_driver import SteppedUser, wait_until

CLICK_POSITIONS = create_target_grid(3)


def click_positions(driver, positions=CLICK_POSITIONS):
    """Fixate each of `positions`, in fractions of the screen, and report a click there."""
    for position in positions:
        desktop_position = driver.controllers.displays.display.map_to_desktop(position)
        QCursor.setPos(desktop_position.toPoint())
        driver.run_for(0.5)
        driver.controllers.learning.add_selection(desktop_position)


def load_saved_profile():
    (profile,) = read_saved_profiles()[0].values()
    return profile


def keep_calibration(driver):
    driver.calibrate()
    driver.click_button(driver.window.validation_view.keep_button)


def count_targets(profile):
    return len(np.unique(profile.targets_px, axis=0))


def raise_disk_full(*_):
    raise OutputError("cannot write the profile: no space left on device")


@pytest.fixture
def learning(returning):
    """A driver whose user has agreed to learning from use."""
    returning.click_button(returning.home.consent_bar.accept_button)
    return returning


@pytest.fixture
def drifted(returning):
    """A driver whose saved profile is 50 px off, so that a calibration improves it."""
    update_saved_profile(
        returning.state.saved_profile.path,
        lambda profile: replace(profile, targets_px=profile.targets_px + (0, 50)),
    )
    return returning


@pytest.fixture
def update_gate(monkeypatch):
    """An event that `add_samples` waits for."""
    gate = threading.Event()
    add_samples = Profile.add_samples

    def wait_and_add_samples(*arguments):
        gate.wait(60)
        return add_samples(*arguments)

    monkeypatch.setattr(Profile, "add_samples", wait_and_add_samples)
    yield gate
    gate.set()


def test_first_calibration_is_saved_with_validation_targets_before_consent_is_asked(launch):
    driver = launch()
    assert not driver.home.consent_bar.isVisible()
    keep_calibration(driver)
    driver.wait_for_updates()
    assert count_targets(load_saved_profile()) == 10
    assert driver.home.consent_bar.isVisible()


def test_second_calibration_is_added_to_saved_profile(drifted, window_profile):
    keep_calibration(drifted)
    drifted.wait_for_updates()
    saved = load_saved_profile()
    assert len(saved.sessions) == 2
    assert count_targets(saved) == count_targets(window_profile) + 10


def test_failed_merge_keeps_saved_profile_and_can_be_retried(drifted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Profile, "save", raise_disk_full)
        keep_calibration(drifted)
        drifted.wait_for_updates()
    assert "no space" in drifted.warning
    assert len(load_saved_profile().sessions) == 1
    drifted.click_button(drifted.panel.save_button)
    drifted.wait_for_updates()
    assert len(load_saved_profile().sessions) == 2


def test_nothing_is_learnt_without_consent(returning):
    click_positions(returning, CLICK_POSITIONS[:1])
    assert returning.controllers.learning.buffer.click_count == 0
    assert not returning.panel.learning_label.isVisible()


def test_consent_is_asked_once_and_answered_by_gaze(returning, launch):
    returning.dwell_on(returning.home.consent_bar.refuse_button)
    assert not returning.home.consent_bar.isVisible()
    driver = launch()
    assert driver.controllers.learning.consent is Consent.REFUSED
    assert not driver.home.consent_bar.isVisible()


def test_consent_does_not_extend_to_other_person(learning):
    assert learning.panel.learning_label.isVisible()
    learning.controllers.profiles.select_person("Guest")
    assert learning.controllers.learning.consent is Consent.UNASKED
    assert not learning.panel.learning_label.isVisible()


def test_only_highlighted_targets_are_samples(learning):
    buffer = learning.controllers.learning.buffer
    page = learning.home.click_page
    learning.dwell_on(page.grid.buttons[1])
    assert buffer.click_count == 0
    learning.dwell_on(page.grid.buttons[0])
    assert buffer.click_count == 1
    buttons = learning.open_page(learning.home.pointing_page).grid.buttons
    learning.dwell_on(next(button for button in buttons if button.is_highlighted))
    assert buffer.click_count == 2


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs xdotool")
def test_system_click_is_labelled_with_its_pixel(learning):
    pytest.importorskip("pynput", reason="needs the desktop extra")
    buffer = learning.controllers.learning.buffer
    learning.open_page(learning.home.learn_page)
    expected_targets_px = [[200 + 150 * index, 500] for index in range(4)]
    for click_count, (x, y) in enumerate(expected_targets_px, start=1):
        learning.run_for(0.5)
        subprocess.run(["xdotool", "mousemove", str(x), str(y), "click", "1"], check=True)
        wait_until(lambda count=click_count: buffer.click_count == count, timeout_s=10)
    targets_px = np.unique(buffer.take_batch(learning.state.profile.screen).targets_px, axis=0)
    assert targets_px == pytest.approx(np.array(expected_targets_px))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Wayland detection")
def test_window_clicks_are_used_without_listener(returning, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    returning.click_button(returning.home.consent_bar.accept_button)
    page = returning.open_page(returning.home.learn_page)
    returning.run_for(0.3)
    QTest.mouseClick(returning.window.windowHandle(), Qt.MouseButton.LeftButton)
    assert returning.controllers.learning.buffer.click_count == 1
    assert "this window" in page.sources_label.text()


def test_click_on_other_screen_is_ignored(learning):
    learning.run_for(0.3)
    learning.controllers.learning.add_selection(QPointF(2000, 100))
    assert learning.controllers.learning.buffer.click_count == 0


def test_click_of_desktop_pointer_is_ignored(learning):
    learning.state.is_desktop_active = True
    click_positions(learning, CLICK_POSITIONS[:1])
    assert learning.controllers.learning.buffer.click_count == 0


def test_learning_pauses_while_serving(learning, tmp_path):
    learning.controllers.streaming.start_outputs(OutputConfig(recording_directory=tmp_path / "out"))
    assert not learning.state.is_learning
    learning.controllers.streaming.stop_outputs()
    assert learning.state.is_learning


def test_file_source_is_not_learnt_from(learning, launch):
    user = SteppedUser()
    user.is_live = False
    driver = launch(user=user)
    assert driver.state.profile is not None
    assert not driver.state.can_learn
    assert not driver.state.is_learning


def test_profile_from_argument_learns_only_if_it_is_saved(learning, launch):
    saved = load_saved_profile()
    other = saved.recentred([learning.state.sample.seen], (1226, 330))
    assert launch(saved).state.is_learning
    assert not launch(other).state.is_learning


def test_full_batch_is_saved_while_frames_continue(learning, update_gate, monkeypatch):
    monkeypatch.setattr(use_samples, "BATCH_CLICK_COUNT", len(CLICK_POSITIONS))
    click_positions(learning)
    learning.run_for(0.5)
    assert learning.controllers.profiles.updates.pending_count == 1
    update_gate.set()
    learning.wait_for_updates()
    assert load_saved_profile().use_sample_count > 0
    assert learning.state.profile.use_sample_count > 0


def test_pending_clicks_are_saved_on_exit(learning, launch):
    click_positions(learning)
    assert launch().state.profile.use_sample_count > 0


def test_batch_is_retried_after_full_disk(learning, launch, monkeypatch):
    click_positions(learning)
    with monkeypatch.context() as patch:
        patch.setattr(Profile, "save", raise_disk_full)
        learning.controllers.learning.submit_batch()
        learning.wait_for_updates()
    assert "no space" in learning.warning
    assert launch().state.profile.use_sample_count > 0


def test_update_does_not_restore_deleted_profile(learning, update_gate):
    path = learning.state.saved_profile.path
    click_positions(learning)
    learning.controllers.learning.submit_batch()
    learning.controllers.profiles.delete_profile(path)
    update_gate.set()
    learning.wait_for_updates()
    assert not path.exists()
    assert learning.state.profile is None


def test_update_does_not_replace_calibration_under_review(learning, update_gate):
    click_positions(learning)
    learning.controllers.learning.submit_batch()
    learning.calibrate()
    reviewed_profile = learning.state.profile
    update_gate.set()
    learning.wait_for_updates()
    assert learning.state.profile is reviewed_profile


def test_switch_and_forget_work_by_gaze(learning, window_profile):
    click_positions(learning)
    learning.controllers.learning.submit_batch()
    learning.wait_for_updates()
    page = learning.open_page(learning.home.learn_page)
    learning.dwell_on(page.switch_button)
    assert not learning.state.is_learning
    learning.dwell_on(page.forget_button)
    assert load_saved_profile().use_sample_count > 0
    learning.dwell_on(page.confirm_button)
    learning.wait_for_updates()
    assert len(load_saved_profile().views) == len(window_profile.views)
    assert learning.state.profile.use_sample_count == 0


def test_window_with_consent_bar_fits_small_screen(returning):
    assert returning.home.consent_bar.isVisible()
    assert returning.window.minimumSizeHint().height() <= 540
