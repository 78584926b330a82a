from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QScrollBar,
    QSpinBox,
    QWidget,
)

from gazebench.long_run import replay_frames
from helpers.window_driver import wait_until

CONTROL_TYPES = (QAbstractButton, QAbstractSlider, QAbstractItemView, QComboBox, QSpinBox)


def find_active_controls(window):
    return {
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, CONTROL_TYPES) and not isinstance(widget, QScrollBar | QHeaderView)
        if widget.isVisible() and widget.isEnabled()
    }


def test_every_control_has_accessible_name_and_tab_stop(calibrated):
    window = calibrated.window
    tab_buttons = calibrated.home.tabs.buttons
    for number, page in enumerate(tab_buttons, start=1):
        calibrated.press_key(
            getattr(Qt.Key, f"Key_{number % 10}"), Qt.KeyboardModifier.ControlModifier
        )
        wait_until(page.isVisible)
        controls = find_active_controls(window) - set(tab_buttons.values())
        focused_widgets = set()
        for _ in range(70):
            calibrated.press_key(Qt.Key.Key_Tab)
            focused_widgets.add(QApplication.focusWidget())
        assert controls <= focused_widgets
        for control in controls:
            assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        assert window.minimumSizeHint().boundedTo(QSize(960, 540)) == window.minimumSizeHint()


def test_memory_is_constant_over_long_run(qtbot, tracker, window_profile):
    first_half, second_half = replay_frames(
        tracker, window_profile, frame_count=1200, interval_count=2
    )
    assert second_half.memory_mb - first_half.memory_mb < 15
