from unittest.mock import create_autospec

import pytest

from gazecore.geometry import Rect
from gazecore.interaction.writing import KeyboardLayout, ProgramEditor
from gazecore.interaction.writing.fixation_tracker import FixationTracker
from gazedemo.platform.system_input import SystemInput


@pytest.mark.parametrize(("is_external", "expected_count"), [(True, 0), (False, 1)])
def test_character_becomes_sample_only_within_the_window(returning, is_external, expected_count):
    controllers = returning.controllers
    controllers.learning.set_enabled(True)
    editor = controllers.writing.store.document
    if is_external:
        editor = ProgramEditor(create_autospec(SystemInput, instance=True))
    layout = KeyboardLayout(Rect(0, 0, *controllers.displays.display.size_px))
    keyboard = controllers.writing.create_keyboard(layout, editor)

    def find_key(label):
        return [key for key in keyboard.keys if key.face.label.lower() == label][-1]

    keyboard.activate_key(find_key("menu"))
    keyboard.activate_key(find_key("spell"))
    tracker = FixationTracker()
    for _ in range(10):
        returning.step_frame()
        sample = returning.state.sample
        tracker.update(sample.filtered, sample.frame.t_s, True)
    keyboard.activate_key(find_key("q"), tracker.current)
    keyboard.confirm_input()
    assert controllers.learning.buffer.click_count == expected_count
