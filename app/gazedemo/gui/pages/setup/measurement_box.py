"""A spin box for an optional measurement of a screen or a camera."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from gazedemo.settings import MeasurementSetting, Settings


class MeasurementBox(QSpinBox):
    """Edits `setting` for one device at a time. Its minimum value stands for unknown."""

    def __init__(
        self,
        settings: Settings,
        setting: MeasurementSetting,
        title: str,
        unit: str,
        typical_value: int,
    ) -> None:
        super().__init__(minimum=setting.minimum - 1, maximum=setting.maximum, suffix=unit)
        self._settings = settings
        self._setting = setting
        self._typical_value = typical_value
        self._device_name = ""
        self.setSpecialValueText("unknown")
        self.setAccessibleName(f"{title} ({unit.strip()})")
        self.valueChanged.connect(self._store_value)

    def select_device(self, screen_name: str, camera_name: str) -> None:
        """Show the stored value of whichever of the two devices the measurement belongs to."""
        self._device_name = camera_name if self._setting.device_type == "camera" else screen_name
        value = self._settings.get(self._setting.for_device(self._device_name))
        with QSignalBlocker(self):
            self.setValue(self.minimum() if value is None else value)

    def fixup(self, text: str) -> str:
        """Make the value unknown when its digits are deleted."""
        return text if any(map(str.isdigit, text)) else self.specialValueText()

    def stepBy(self, steps: int) -> None:
        if self.value() == self.minimum() and steps > 0:
            self.setValue(self._typical_value)
        else:
            super().stepBy(steps)

    def _store_value(self, value: int) -> None:
        setting = self._setting.for_device(self._device_name)
        self._settings.set(setting, None if value == self.minimum() else value)
