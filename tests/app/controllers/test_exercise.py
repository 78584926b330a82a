from PySide6.QtCore import Qt

from gazecore import Profile


def test_exercise_adds_session_and_plots_its_error(returning):
    page = returning.open_page(returning.home.learn_page)
    returning.dwell_on(page.exercise_button)
    returning.run_stimuli()
    returning.wait_for_updates()
    saved = Profile.load(returning.state.saved_profile.path)
    assert saved.sessions[-1].frame_count > 50
    assert saved.use_sample_count == 0
    assert page.chart.curve.xData.tolist() == [saved.error_history[0].sample_count]


def test_escape_ends_exercise_without_update(returning):
    page = returning.open_page(returning.home.learn_page)
    returning.click_button(page.exercise_button)
    returning.run_for(0.5)
    returning.press_key(Qt.Key.Key_Escape)
    assert page.isVisible()
    assert returning.controllers.profiles.updates.pending_count == 0


def test_exercise_needs_saved_profile(calibrated):
    assert not calibrated.open_page(calibrated.home.learn_page).exercise_button.isEnabled()
