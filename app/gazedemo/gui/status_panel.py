"""The side panel: preview, status, threshold, and the buttons that every page has."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QPushButton, QSlider, QWidget

from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazedemo import text
from gazedemo.gui import advice
from gazedemo.gui.icons import Icon
from gazedemo.gui.settings_binding import bind_integer
from gazedemo.gui.widgets import (
    STRETCH,
    CameraPreview,
    QualityChecklist,
    TileButton,
    create_column,
    create_label,
    create_row,
)
from gazedemo.settings import THRESHOLD_CENTIDEGREES, Settings
from gazedemo.state import AppState, DemoCondition, GestureCommand

_WIDTH_PX = 280
_MARGIN_PX = 14
_CONTENT_WIDTH_PX = _WIDTH_PX - 2 * _MARGIN_PX
_PANEL_HEIGHT_RANGE_PX = (640, 1080)
_BUTTON_HEIGHT_RANGE_PX = (44, 124)  # over that range
_SAVE_BUTTON_HEIGHT_PX = 68
_STATUS_DURATION_MS = 6000
_FIRST_CONDITION_KEY_NUMBER = 5  # F5
_CONDITION_CAPTIONS = {
    DemoCondition.BLINK: "Blink",
    DemoCondition.GLARE: "Glare",
    DemoCondition.DIM_LIGHT: "Dim light",
    DemoCondition.HEAD_MOVEMENT: "Move head",
}


class StatusPanel(QFrame):
    """Displays the tracker's status and messages. The main window connects its buttons."""

    condition_toggled = Signal(DemoCondition, bool)

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setFixedWidth(_WIDTH_PX)
        self._settings = settings
        self.checklist = QualityChecklist(font_size_px=13)
        self.preview = CameraPreview()
        self.preview.setMaximumHeight(_CONTENT_WIDTH_PX * 3 // 4)
        self._create_labels()
        self._create_buttons()
        self._create_demo_controls()
        self._create_threshold_slider(settings)
        layout = create_column(
            self.preview,
            self.recording_label,
            self.learning_label,
            self.headline_label,
            self.hint_label,
            self.gesture_label,
            self.status_label,
            self.warning_label,
            self.demo_button,
            self.retry_button,
            create_row(self.save_button, self.new_person_button),
            self.checklist,
            STRETCH,
            self._demo_controls,
            self._threshold_label,
            self.threshold_slider,
            create_row(self.calibrate_button, self.recentre_button),
            create_row(self.desktop_button, self.rest_button),
            margin_px=_MARGIN_PX,
        )
        layout.setStretchFactor(self.preview, 30)
        layout.setStretchFactor(self.checklist, 15)
        layout.setSpacing(7)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Size the buttons from the height alone, because a message must not move a target."""
        height_px = np.interp(self.height(), _PANEL_HEIGHT_RANGE_PX, _BUTTON_HEIGHT_RANGE_PX)
        for button in (
            self.calibrate_button,
            self.recentre_button,
            self.desktop_button,
            self.rest_button,
        ):
            button.setFixedHeight(round(height_px))

    def show_advice(self, hint: str, gesture_command: GestureCommand | None) -> None:
        """Display `hint`, and what closing the eyes does unless `hint` already says so."""
        self.hint_label.setText(hint)
        is_redundant = hint in (text.RESTING, text.RECENTRING_NEEDED)
        self.gesture_label.setText("" if is_redundant else advice.describe_gesture(gesture_command))

    def show_threshold(self) -> None:
        """Display the stored threshold."""
        centidegrees = self._settings.get(THRESHOLD_CENTIDEGREES)
        self._threshold_label.setText(f"Click only under {centidegrees / 100:.1f}° of error")
        with QSignalBlocker(self.threshold_slider):
            self.threshold_slider.setValue(centidegrees)

    def show_save_buttons(self, is_unsaved: bool, has_saved_profile: bool) -> None:
        """Offer to save, and ask who the person is if that would change a saved profile."""
        self.save_button.setText("Same person" if has_saved_profile else "Save the cali&bration")
        self.save_button.set_detail("Update profile" if has_saved_profile else "")
        self.save_button.setVisible(is_unsaved)
        self.new_person_button.setVisible(is_unsaved and has_saved_profile)

    def show_warning(self, message: str) -> None:
        """Show `message` until the next call. An empty one hides the label."""
        self.warning_label.setText(message)
        self.warning_label.setVisible(bool(message))

    def show_status(self, message: str) -> None:
        """Show `message` for a few seconds."""
        self.status_label.setText(message)
        self.status_label.show()
        self._status_timer.start()

    def show_state(self, state: AppState) -> None:
        """Enable and show the buttons that apply to `state`."""
        has_profile = state.profile is not None
        self.calibrate_button.setObjectName("" if has_profile else "main")
        self.calibrate_button.style().polish(self.calibrate_button)
        self.calibrate_button.setEnabled(state.is_running)
        self.recentre_button.setEnabled(state.is_running and has_profile)
        self.rest_button.setEnabled(has_profile)
        self.rest_button.setChecked(state.is_resting)
        self.demo_button.setVisible(not state.is_running)
        self.retry_button.setVisible(not state.is_running)
        self.learning_label.setVisible(state.is_learning)
        self.desktop_button.setEnabled(state.is_running and has_profile and state.source.is_live)

    def show_demo_conditions(self, conditions: set[DemoCondition] | None) -> None:
        """Tick the enabled `conditions`. None hides the demo's controls."""
        self._demo_controls.setVisible(conditions is not None)
        for condition, box in self.condition_boxes.items():
            box.setChecked(condition in (conditions or ()))

    def _create_labels(self) -> None:
        self.recording_label = create_label(text.RECORDING_INDICATOR, "notice")
        self.recording_label.hide()
        self.learning_label = create_label(text.LEARNING_INDICATOR, "hint")
        self.learning_label.hide()
        # Without fixed sizes, each new text would lay out the whole window again.
        self.headline_label = create_label(style="lead")
        self.headline_label.setFixedSize(_CONTENT_WIDTH_PX, 22)
        self.hint_label = create_label()
        self.hint_label.setFixedSize(_CONTENT_WIDTH_PX, 48)
        self.hint_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.gesture_label = create_label(style="hint")
        self.gesture_label.setFixedSize(_CONTENT_WIDTH_PX, 32)
        self.gesture_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.warning_label = create_label(style="notice")
        self.status_label = create_label()
        self.status_label.hide()
        self._status_timer = QTimer(self, singleShot=True, interval=_STATUS_DURATION_MS)
        self._status_timer.timeout.connect(self.status_label.hide)

    def _create_buttons(self) -> None:
        self.demo_button = QPushButton("Try the &demo")
        self.retry_button = QPushButton("Try a&gain")
        self.save_button = TileButton("", Icon.PERSON)
        self.new_person_button = TileButton("Someone else", Icon.NEW_PERSON)
        self.new_person_button.set_detail("Save as new")
        self.calibrate_button = TileButton("&Calibrate", Icon.GRID)
        self.recentre_button = TileButton("R&ecentre", Icon.CROSSHAIR)
        self.desktop_button = TileButton("Desktop", Icon.DESKTOP)
        self.rest_button = TileButton("&Rest", Icon.PAUSE)
        for button in (self.save_button, self.new_person_button):
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
            button.setFixedHeight(_SAVE_BUTTON_HEIGHT_PX)
        for button in (self.calibrate_button, self.recentre_button, self.desktop_button):
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
        self.rest_button.setCheckable(True)
        self.rest_button.toggled.connect(self._update_rest_caption)

    def _create_demo_controls(self) -> None:
        self._demo_controls = QWidget()
        self.condition_boxes: dict[DemoCondition, QCheckBox] = {}
        layout = QGridLayout(self._demo_controls)
        layout.setContentsMargins(0, 0, 0, 6)
        hint_label = create_label("The simulated user looks at your mouse pointer.", "hint")
        layout.addWidget(hint_label, 0, 0, 1, 2)
        for index, (condition, caption) in enumerate(_CONDITION_CAPTIONS.items()):
            key_name = f"F{_FIRST_CONDITION_KEY_NUMBER + index}"
            box = QCheckBox(f"{caption} ({key_name})")
            box.setShortcut(key_name)
            box.toggled.connect(partial(self.condition_toggled.emit, condition))
            layout.addWidget(box, 1 + index // 2, index % 2)
            self.condition_boxes[condition] = box

    def _create_threshold_slider(self, settings: Settings) -> None:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setSingleStep(10)
        slider.setPageStep(100)
        slider.setAccessibleName("Largest expected error that may click")
        self.threshold_slider = bind_integer(settings, THRESHOLD_CENTIDEGREES, slider)
        self._threshold_label = create_label()

    def _update_rest_caption(self, is_resting: bool) -> None:
        self.rest_button.setText("Wake (Alt+&R)" if is_resting else "&Rest")
        self.rest_button.set_icon(Icon.EYE if is_resting else Icon.PAUSE)
