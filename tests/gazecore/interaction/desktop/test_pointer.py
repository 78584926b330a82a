from gazecore.interaction.desktop import DesktopAction, Pointer
from helpers.control_driver import ControlDriver, RecordingBackend


def test_first_position_after_none_is_not_manual_motion():
    backend = RecordingBackend()
    backend.position = None
    pointer = Pointer(backend)
    assert not pointer.detect_manual_motion()
    backend.position = (500, 500)
    assert not pointer.detect_manual_motion()
    assert pointer.is_available


def test_lock_screen_cancels_action_and_control_resumes():
    driver = ControlDriver()
    driver.select_button(DesktopAction.LEFT_CLICK)
    position = driver.backend.position
    driver.backend.position = None
    driver.fixate_position((700, 400), 5)
    assert driver.state.action is None
    assert driver.backend.position is None
    assert driver.events == []

    driver.backend.position = position
    driver.fixate_position((700, 400), 0.2)
    assert driver.backend.position == (700, 400)
