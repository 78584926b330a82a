"""The user's settings: a typed schema, and a store that is backed by `settings.ini`.

settings = Settings()
settings.get(DWELL_DURATION_MS)  # 800
settings.set(SCREEN_WIDTH_MM.for_device("DP-1"), 597)
"""

import logging
import re
from abc import ABC, abstractmethod
from configparser import ConfigParser
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

from gazecore.calibration import (
    DEFAULT_CALIBRATION,
    CalibrationMethod,
    EyeSelection,
    RecordingProtocol,
)
from gazecore.errors import GazeError
from gazecore.geometry import (
    DEFAULT_THRESHOLD,
    FIELD_OF_VIEW_RANGE_DEG,
    Screen,
    sigma_to_degrees,
)
from gazecore.interaction.desktop import Trigger
from gazecore.storage import get_settings_path
from gazecore.text import ENGLISH, LANGUAGES
from gazedemo.settings_file import VERSION_KEY, Entry, SettingsFile

logger = logging.getLogger(__name__)

# `1.500` and `1,500` do not match: their value depends on the locale.
_INTEGER = re.compile(r"(?P<integer>[+-]?\d{1,9})(?:[.,]0{1,2})?")
_UNKNOWN = "unknown"


class Theme(StrEnum):
    """The window's colour scheme."""

    SYSTEM = "System"
    DARK = "Dark"
    LIGHT = "Light"


class SwitchKey(StrEnum):
    """The key that a switch sends. Other programs do not receive it, so none types text."""

    F7 = "F7"
    F8 = "F8"
    F9 = "F9"
    F10 = "F10"


class RecordingContents(StrEnum):
    """The images that a recording stores."""

    EYE_CROPS = "eye crops only"
    WHOLE_FRAMES = "whole frames"


class Consent(StrEnum):
    """A person's answer to a question that is asked once."""

    UNASKED = "ask"
    GIVEN = "yes"
    REFUSED = "no"


@dataclass(frozen=True)
class Setting[Value](ABC):
    """A key of the settings file, with its type and its default."""

    key: str
    default: Value

    @abstractmethod
    def parse_value(self, text: str) -> Value:
        """Return the value of `text`, or raise `ValueError` with the values that are allowed."""

    def format_value(self, value: Value) -> str:
        """Return the text that `parse_value` reads as `value`."""
        return str(value.value if isinstance(value, Enum) else value)


@dataclass(frozen=True)
class NameSetting(Setting[str]):
    """One line of free text."""

    def parse_value(self, text: str) -> str:
        if "\N{REPLACEMENT CHARACTER}" in text:
            raise ValueError("UTF-8 text")
        return text

    def format_value(self, value: str) -> str:
        return " ".join(value.splitlines()).replace("\N{REPLACEMENT CHARACTER}", "?")


@dataclass(frozen=True)
class BooleanSetting(Setting[bool]):
    """A flag, stored as 1 or 0."""

    def parse_value(self, text: str) -> bool:
        state = ConfigParser.BOOLEAN_STATES.get(text.strip().casefold())
        if state is None:
            raise ValueError("1 or 0")
        return state

    def format_value(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True)
class IntegerSetting(Setting[int]):
    """An integer from `minimum` to `maximum`."""

    minimum: int
    maximum: int

    def parse_value(self, text: str) -> int:
        return _parse_integer(text, self.minimum, self.maximum)


@dataclass(frozen=True)
class ChoiceSetting[Value](Setting[Value]):
    """One of `choices`, in any letter case."""

    choices: tuple[Value, ...]

    def parse_value(self, text: str) -> Value:
        for choice in self.choices:
            if self.format_value(choice).casefold() == " ".join(text.casefold().split()):
                return choice
        raise ValueError(f"one of {', '.join(map(self.format_value, self.choices))}")


@dataclass(frozen=True)
class ConsentSetting(ChoiceSetting[Consent]):
    """A `Consent` that is stored for each person."""

    def for_person(self, person: str) -> Self:
        """Return this setting of `person`."""
        return replace(self, key=_create_section_key(f"person {person}", self.key))


@dataclass(frozen=True)
class MeasurementSetting(Setting[int | None]):
    """An integer that is stored for each screen or each camera. None means unknown."""

    minimum: int
    maximum: int
    device_type: Literal["screen", "camera"]

    def for_device(self, device_name: str) -> Self:
        """Return this measurement of the screen or camera called `device_name`."""
        return replace(self, key=_create_section_key(f"{self.device_type} {device_name}", self.key))

    def parse_value(self, text: str) -> int | None:
        # Format 1 stored an unknown measurement as `minimum` - 1.
        if text.strip().casefold() in ("", _UNKNOWN, str(self.minimum - 1)):
            return None
        return _parse_integer(text, self.minimum, self.maximum)

    def format_value(self, value: int | None) -> str:
        return _UNKNOWN if value is None else str(value)


PERSON = NameSetting("person", "")
CAMERA = NameSetting("camera", "")
SCREEN = NameSetting("screen", "")
THEME = ChoiceSetting("theme", Theme.SYSTEM, tuple(Theme))
SOUNDS = BooleanSetting("sounds", True)
EYES = ChoiceSetting("eyes", EyeSelection.BOTH, tuple(EyeSelection))
CALIBRATION_METHOD = ChoiceSetting("calibration", DEFAULT_CALIBRATION, tuple(CalibrationMethod))
HEAD_MOVEMENT = BooleanSetting("head_movement", False)
THRESHOLD_CENTIDEGREES = IntegerSetting(
    "threshold_centidegrees", round(100 * sigma_to_degrees(DEFAULT_THRESHOLD)), 100, 1200
)
DWELL_DURATION_MS = IntegerSetting("duration_ms", 800, 200, 5000)
LOCK_ON_MS = IntegerSetting("lock_on_ms", 200, 0, 2000)
REFRACTORY_MS = IntegerSetting("refractory_ms", 400, 0, 5000)
LANGUAGE = ChoiceSetting("language", ENGLISH.code, tuple(LANGUAGES))
VOICE = NameSetting("voice", "")
SPEECH_RATE_WPM = IntegerSetting("speech_rate_wpm", 175, 75, 400)
RECORDING_PROTOCOL = ChoiceSetting(
    "protocol", RecordingProtocol.RANDOM_POINTS, tuple(RecordingProtocol)
)
RECORDING_CONTENTS = ChoiceSetting(
    "recording_contents", RecordingContents.EYE_CROPS, tuple(RecordingContents)
)
ATTENTION_CHECKS = BooleanSetting("attention_checks", True)
POSE_PROMPTS = BooleanSetting("pose_prompts", False)
LIGHT_PROMPTS = BooleanSetting("light_prompts", False)
SNAP_TO_CONTROLS = BooleanSetting("snap_to_controls", True)
REPEAT_CLICK = BooleanSetting("repeat_click", False)
CLICK_TRIGGER = ChoiceSetting("click_trigger", Trigger.DWELL, tuple(Trigger))
SWITCH_KEY = ChoiceSetting("switch_key", SwitchKey.F8, tuple(SwitchKey))
MIN_BLINK_MS = IntegerSetting("min_blink_ms", 500, 300, 1200)
HEAD_POINTING = BooleanSetting("head_pointing", False)
HEAD_GAIN_PERCENT = IntegerSetting("head_gain_percent", 100, 25, 400)
LEARN_FROM_USE = ConsentSetting("learn_from_use", Consent.UNASKED, tuple(Consent))

SCREEN_WIDTH_MM = MeasurementSetting("width_mm", None, 100, 3000, "screen")
SCREEN_HEIGHT_MM = MeasurementSetting("height_mm", None, 60, 3000, "screen")
CAMERA_X_MM = MeasurementSetting("camera_x_mm", None, -500, 3000, "screen")
CAMERA_Y_MM = MeasurementSetting("camera_y_mm", None, -500, 3000, "screen")
FIELD_OF_VIEW_DEG = MeasurementSetting(
    "field_of_view_deg", None, *FIELD_OF_VIEW_RANGE_DEG, "camera"
)

MEASUREMENTS = (SCREEN_WIDTH_MM, SCREEN_HEIGHT_MM, CAMERA_X_MM, CAMERA_Y_MM, FIELD_OF_VIEW_DEG)
GLOBAL_SETTINGS: tuple[Setting[Any], ...] = (
    PERSON,
    CAMERA,
    SCREEN,
    THEME,
    SOUNDS,
    EYES,
    CALIBRATION_METHOD,
    HEAD_MOVEMENT,
    THRESHOLD_CENTIDEGREES,
    DWELL_DURATION_MS,
    LOCK_ON_MS,
    REFRACTORY_MS,
    LANGUAGE,
    VOICE,
    SPEECH_RATE_WPM,
    RECORDING_PROTOCOL,
    RECORDING_CONTENTS,
    ATTENTION_CHECKS,
    POSE_PROMPTS,
    LIGHT_PROMPTS,
    SNAP_TO_CONTROLS,
    REPEAT_CLICK,
    CLICK_TRIGGER,
    SWITCH_KEY,
    MIN_BLINK_MS,
    HEAD_POINTING,
    HEAD_GAIN_PERCENT,
)
_NAME_KEYS = {setting.key for setting in GLOBAL_SETTINGS if isinstance(setting, NameSetting)}
_VERSION = IntegerSetting(VERSION_KEY, 1, 1, 999)


@dataclass(frozen=True)
class SettingsProblem:
    """A part of the settings file that was not applied as written. `str()` gives the message."""

    path: Path
    line_number: int | None  # None if the whole file is unreadable
    key: str
    description: str

    def __str__(self) -> str:
        location = f", line {self.line_number}" if self.line_number else ""
        return f"{self.path}{location}: {self.description}"


class Settings:
    """The values in the settings file at `path`, by default the user's.

    An invalid line stays in the file, is listed in `problems` for the caller to display, and
    leaves the default in effect. Only a file from a newer release raises (`FormatVersionError`).
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or get_settings_path()
        self.problems: list[SettingsProblem] = []
        self._values: dict[str, Any] = {}
        try:
            entries = SettingsFile.read(self.path, _NAME_KEYS).parse_entries()
        except OSError as error:
            cause = f"cannot be read ({error.strerror}); using the default settings"
            self.problems.append(SettingsProblem(self.path, None, "", cause))
            entries = []
        for entry in entries:
            if description := self._apply_entry(entry):
                problem = SettingsProblem(self.path, entry.line_number, entry.key, description)
                self.problems.append(problem)

    def get[Value](self, setting: Setting[Value]) -> Value:
        """Return the value of `setting`, or its default."""
        return self._values.get(setting.key, setting.default)

    def set[Value](self, setting: Setting[Value], value: Value) -> None:
        """Change and save `setting`. If the file is unwritable, `value` lasts until exit.

        Raises `ValueError` if `setting` does not allow `value`.
        """
        text = setting.format_value(value)
        self._values[setting.key] = setting.parse_value(text)
        try:
            # Read the file again, because another process may have changed another key.
            settings_file = SettingsFile.read(self.path, _NAME_KEYS)
            settings_file.assign_value(setting.key, text)
            settings_file.write(self.path)
        except (GazeError, OSError) as error:
            logger.warning("%s was not saved: %s", setting.key, error)

    def create_screen(
        self, size_px: tuple[float, float], screen_name: str, camera_name: str
    ) -> Screen:
        """Return a `Screen` of `size_px` with the stored measurements of these two devices."""

        def get_pair(*measurements: MeasurementSetting) -> tuple[float, float] | None:
            first, second = (self.get(setting.for_device(screen_name)) for setting in measurements)
            return None if first is None or second is None else (first, second)

        return Screen(
            *size_px,
            size_mm=get_pair(SCREEN_WIDTH_MM, SCREEN_HEIGHT_MM),
            camera_mm=get_pair(CAMERA_X_MM, CAMERA_Y_MM),
            field_of_view_deg=self.get(FIELD_OF_VIEW_DEG.for_device(camera_name)),
        )

    def _apply_entry(self, entry: Entry) -> str | None:
        """Store the value of `entry` if it is valid. Return a description of any problem."""
        if entry.value is None:
            # Any other line without `=` is a title or a section header.
            key = re.split(r"\s*:|\s+[-\d]", entry.key)[0]
            return f"{key} needs '=' before its value" if _find_setting(key) else None
        setting = _find_setting(entry.key)
        if setting is None:
            return f"{entry.key[:80]!r} is not a setting"
        previous_value = self._values.get(entry.key, setting.default)
        try:
            value = setting.parse_value(entry.value)
        except ValueError as error:
            return (
                f"{entry.key} must be {error}, not {entry.value[:40]!r}; "
                f"using {setting.format_value(previous_value) or 'the default'}"
            )
        is_conflicting = entry.key in self._values and value != previous_value
        self._values[entry.key] = value
        if is_conflicting:
            return f"{entry.key} is set more than once; using {setting.format_value(value)}"
        if entry.is_ambiguous:
            return (
                f"{entry.key} is read as {value!r}, as names in format 1 have no quotes or comments"
            )
        return None


def _create_section_key(section: str, key: str) -> str:
    return f"{quote(section, safe=' ', errors='replace')}/{key}".casefold()


def _find_setting(key: str) -> Setting[Any] | None:
    section, separator, name = key.rpartition("/")
    if not separator:
        candidates = (*GLOBAL_SETTINGS, _VERSION)
    elif section.startswith("person "):
        candidates = (LEARN_FROM_USE,)
    else:
        candidates = tuple(
            setting for setting in MEASUREMENTS if section.startswith(f"{setting.device_type} ")
        )
    return next((setting for setting in candidates if setting.key == name), None)


def _parse_integer(text: str, minimum: int, maximum: int) -> int:
    match = _INTEGER.fullmatch(text.strip())
    if not match or not minimum <= int(match["integer"]) <= maximum:
        raise ValueError(f"an integer from {minimum} to {maximum}")
    return int(match["integer"])
