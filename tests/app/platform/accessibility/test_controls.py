from PySide6.QtCore import QRect

from gazecore import Target
from gazedemo.platform.accessibility.controls import create_controls

SCREEN_RECT = QRect(-1000, 100, 1000, 800)


def test_bounds_are_clipped_and_converted_to_screen_pixels():
    controls = create_controls([("Save\n  as", QRect(-20, 110, 50, 24))], SCREEN_RECT, 2.0)
    assert controls == [Target("Save as", 1960, 20, 40, 48)]


def test_invisible_and_duplicate_controls_are_dropped():
    named_rects = [
        ("other screen", QRect(10, 110, 24, 24)),
        ("skip link", QRect(-500, 110, 1, 1)),
        ("outer", QRect(-500, 200, 24, 24)),
        ("inner", QRect(-500, 200, 24, 24)),
    ]
    assert [control.name for control in create_controls(named_rects, SCREEN_RECT, 1.0)] == ["inner"]
