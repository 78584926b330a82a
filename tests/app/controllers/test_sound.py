from gazecore.interaction import ClosurePhase
from gazedemo.controllers.sound import PHASE_FREQUENCIES_HZ


def test_tones_mark_start_and_end_of_gesture_interval(calibrated):
    armed_tones, expired_tones = PHASE_FREQUENCIES_HZ.values()
    calibrated.user.eyes_closed = True
    calibrated.run_for(1.8)
    assert calibrated.played_tones == []
    calibrated.run_for(0.5)
    assert calibrated.played_tones == [armed_tones]
    calibrated.close_eyes(4)
    assert calibrated.played_tones == [armed_tones, expired_tones]
    assert calibrated.collector is None


def test_sounds_can_be_switched_off(launch):
    driver = launch()
    page = driver.home.settings_page
    page.option_buttons["Sounds"].click()
    page.editor.value_buttons[False].click()
    driver.controllers.router.closure_phase_changed.emit(ClosurePhase.ARMED)
    assert driver.played_tones == []
