"""Creates widgets that show a setting, and store it whenever the user changes it."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QSpinBox

from gazedemo.gui.widgets import create_combo_box
from gazedemo.settings import BooleanSetting, ChoiceSetting, IntegerSetting, Settings


def create_setting_check_box(
    settings: Settings, setting: BooleanSetting, caption: str
) -> QCheckBox:
    """Return a check box for `setting`."""
    box = QCheckBox(caption)
    box.setChecked(settings.get(setting))
    box.toggled.connect(partial(settings.set, setting))
    return box


def create_setting_combo_box[Value](
    settings: Settings, setting: ChoiceSetting[Value], captions: Mapping[Value, str] | None = None
) -> QComboBox:
    """Return a combo box of the choices of `setting`, by default with their stored names."""
    box = create_combo_box(
        captions[choice] if captions else str(choice) for choice in setting.choices
    )
    box.setCurrentIndex(setting.choices.index(settings.get(setting)))
    box.currentIndexChanged.connect(lambda index: settings.set(setting, setting.choices[index]))
    return box


def bind_integer[Widget: (QSlider, QSpinBox)](
    settings: Settings, setting: IntegerSetting, widget: Widget
) -> Widget:
    """Give `widget` the range and the value of `setting`, and return it."""
    widget.setRange(setting.minimum, setting.maximum)
    widget.setValue(settings.get(setting))
    widget.valueChanged.connect(partial(settings.set, setting))
    return widget
