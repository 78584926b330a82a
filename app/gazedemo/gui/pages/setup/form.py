"""The Set up form: camera, screen and person, with the exact values under Advanced."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QPushButton, QSpinBox, QWidget

from gazecore.calibration import EyeSelection
from gazecore.sources import Source
from gazecore.storage import get_profiles_directory
from gazedemo import settings as schema
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.gui.pages.setup.measurement_box import MeasurementBox
from gazedemo.gui.pages.setup.selectors import DisplayBox, PersonBox, SourceBox
from gazedemo.gui.settings_binding import (
    bind_integer,
    create_setting_check_box,
    create_setting_combo_box,
)
from gazedemo.gui.widgets import (
    STRETCH,
    confirm_action,
    connect_button,
    create_column,
    create_combo_box,
    create_form,
    create_label,
    create_row,
)

_MEASUREMENTS_HINT = (
    "Calibration fits what is unknown. Measure the camera's lens from the top left corner of the "
    "picture; above that corner is negative."
)
# The title, the unit and a typical value of each measurement.
_MEASUREMENT_FIELDS = {
    schema.SCREEN_WIDTH_MM: ("Screen width", " mm", 345),
    schema.SCREEN_HEIGHT_MM: ("Screen height", " mm", 195),
    schema.CAMERA_X_MM: ("Camera from the left", " mm", 170),
    schema.CAMERA_Y_MM: ("Camera from the top", " mm", -10),
    schema.FIELD_OF_VIEW_DEG: ("Diagonal field of view", "°", 70),
}


class SetupForm(QWidget):
    """Edits the settings, and selects the source, the display and the profile."""

    dwell_times_changed = Signal()

    def __init__(
        self,
        settings: schema.Settings,
        displays: DisplayController,
        tracking: TrackingController,
        profiles: ProfileController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._settings = settings
        self._displays = displays
        self._profiles = profiles
        self.source_box = SourceBox(tracking, notifier)
        self.display_box = DisplayBox(displays)
        self._create_profile_fields()
        self.advanced_section = self._create_advanced_section()
        self.advanced_button = QPushButton("Ad&vanced", autoDefault=True)
        self.advanced_button.setCheckable(True)
        self.advanced_button.setMinimumWidth(120)  # its caption is bold while checked
        self.advanced_button.toggled.connect(self.advanced_section.setVisible)
        self.problems_label = create_label("\n".join(map(str, settings.problems)), "notice")
        basic_form = create_form(
            ("Camera", self.source_box),
            ("Screen", self.display_box),
            ("Person", self.person_box),
            ("Profile", create_row(self.open_button, self.delete_button)),
            ("Eyes", self.eyes_box),
        )
        layout = create_column(
            self.problems_label,
            basic_form,
            create_row(self.advanced_button, STRETCH),
            self.advanced_section,
            STRETCH,
            margin_px=6,
        )
        self.setLayout(layout)
        self.advanced_section.hide()
        self.problems_label.setVisible(bool(settings.problems))

    def showEvent(self, event: QShowEvent) -> None:
        """Display the values that the Settings page may have changed."""
        settings = self._settings
        method = settings.get(schema.CALIBRATION_METHOD)
        self.method_box.setCurrentIndex(schema.CALIBRATION_METHOD.choices.index(method))
        self.head_movement_box.setChecked(settings.get(schema.HEAD_MOVEMENT))
        for setting, box in self._time_boxes.items():
            with QSignalBlocker(box):
                box.setValue(settings.get(setting))

    def show_selection(self, source: Source, eyes: EyeSelection) -> None:
        """Fill the lists, and select the values that are in use."""
        self.source_box.list_sources(source)
        self.display_box.list_displays()
        self.person_box.list_people()
        self.eyes_box.setCurrentText(text.EYE_SELECTION_CAPTIONS[eyes])
        self.delete_button.setEnabled(self._profiles.find_saved_path() is not None)
        for box in self.measurement_boxes.values():
            box.select_device(self._displays.display.name, source.name)

    def _create_profile_fields(self) -> None:
        self.person_box = PersonBox(self._profiles)
        self.open_button = connect_button(QPushButton("Open a file…"), self._open_profile)
        self.delete_button = connect_button(QPushButton("Delete…"), self._delete_profile)
        self.eyes_box = create_combo_box(text.EYE_SELECTION_CAPTIONS.values())
        self.eyes_box.setToolTip("With a squint or an artificial eye, choose the eye that fixates.")
        self.eyes_box.activated.connect(
            lambda index: self._profiles.select_eyes([*text.EYE_SELECTION_CAPTIONS][index])
        )

    def _create_advanced_section(self) -> QWidget:
        self.method_box = create_setting_combo_box(
            self._settings, schema.CALIBRATION_METHOD, text.CALIBRATION_METHOD_CAPTIONS
        )
        self.head_movement_box = create_setting_check_box(
            self._settings, schema.HEAD_MOVEMENT, "Head-movement step"
        )
        self.measurement_boxes = {
            setting: MeasurementBox(self._settings, setting, *field)
            for setting, field in _MEASUREMENT_FIELDS.items()
        }
        self._time_boxes: dict[schema.IntegerSetting, QSpinBox] = {}
        self.lock_on_box = self._create_time_box(schema.LOCK_ON_MS)
        self.duration_box = self._create_time_box(schema.DWELL_DURATION_MS)
        self.refractory_box = self._create_time_box(schema.REFRACTORY_MS)
        layout = create_form(
            "Calibration",
            ("Method", self.method_box),
            ("", self.head_movement_box),
            "Exact dwell times",
            ("Lock-on", self.lock_on_box),
            ("Dwell", self.duration_box),
            ("Pause after a click", self.refractory_box),
            "Measurements (optional)",
            *((box.accessibleName(), box) for box in self.measurement_boxes.values()),
        )
        layout.addRow(create_label(_MEASUREMENTS_HINT, "hint"))
        section = QWidget()
        section.setLayout(layout)
        return section

    def _create_time_box(self, setting: schema.IntegerSetting) -> QSpinBox:
        box = bind_integer(self._settings, setting, QSpinBox(singleStep=50, suffix=" ms"))
        box.valueChanged.connect(self.dwell_times_changed)
        self._time_boxes[setting] = box
        return box

    def _open_profile(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Open a profile", str(get_profiles_directory()))
        if path:
            self._profiles.open_profile(Path(path))

    def _delete_profile(self) -> None:
        path = self._profiles.find_saved_path()
        if path and confirm_action(self, f"Delete the profile “{path.stem}” for good?", "Delete"):
            self._profiles.delete_profile(path)
