"""The settings that a daily user changes, each with a few values that gaze can select."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gazecore.interaction.desktop import Trigger
from gazedemo import settings as schema
from gazedemo import text
from gazedemo.controllers.group import ControllerGroup
from gazedemo.gui import theme
from gazedemo.gui.icons import Icon
from gazedemo.platform.autostart import create_login_item

_SWITCH_CAPTIONS = {True: "On", False: "Off"}
_TRIGGER_CAPTIONS = {
    Trigger.DWELL: "Keep looking",
    Trigger.SWITCH: "A switch or key",
    Trigger.BLINK: "A long blink",
}


@dataclass(frozen=True)
class Option[Value]:
    """One tile of the Settings page. `set_value` may raise `GazeError`."""

    title: str
    icon: Icon
    description: str
    list_values: Callable[[], list[Value]]
    format_value: Callable[[Value], str]
    get_value: Callable[[], Value]
    set_value: Callable[[Value], None]
    can_block_gaze: bool = False  # whether a value may leave the gaze unable to undo it


@dataclass(frozen=True)
class Section:
    """A group of options under one button."""

    title: str
    icon: Icon
    options: list[Option[Any]]


def create_sections(controllers: ControllerGroup, settings: schema.Settings) -> list[Section]:
    """Return every option of the Settings page."""
    return [
        Section("Clicking", Icon.POINTER, _create_clicking_options(controllers, settings)),
        Section("Desktop", Icon.DESKTOP, _create_desktop_options(settings)),
        Section("Profile", Icon.PERSON, _create_profile_options(controllers, settings)),
        Section("General", Icon.SLIDERS, _create_general_options(settings)),
    ]


def _create_stored_option[Value](
    settings: schema.Settings,
    setting: schema.Setting[Value],
    title: str,
    icon: Icon,
    description: str,
    values: Mapping[Value, str] | list[Value],
    format_value: Callable[[Value], str] = str,
    *,
    on_change: Callable[[], None] = lambda: None,
    can_block_gaze: bool = False,
) -> Option[Value]:
    """Return an option for `setting`. If `values` is a mapping, it also gives the captions."""

    def set_value(value: Value) -> None:
        settings.set(setting, value)
        on_change()

    return Option(
        title,
        icon,
        description,
        lambda: list(values),
        values.__getitem__ if isinstance(values, Mapping) else format_value,
        partial(settings.get, setting),
        set_value,
        can_block_gaze,
    )


def _format_duration(duration_ms: int) -> str:
    return f"{duration_ms / 1000:g} s"


def _create_clicking_options(
    controllers: ControllerGroup, settings: schema.Settings
) -> list[Option[Any]]:
    create_option = partial(
        _create_stored_option, settings, on_change=controllers.dwell.apply_settings
    )
    return [
        create_option(
            schema.DWELL_DURATION_MS,
            "Time to click",
            Icon.CLOCK,
            "How long the ring takes to fill. Shorter is faster, and longer makes fewer mistakes.",
            [400, 500, 600, 800, 1000, 1200, 1500, 2000],
            _format_duration,
        ),
        create_option(
            schema.LOCK_ON_MS,
            "Delay before the ring",
            Icon.HOURGLASS,
            "How long you can look at a button before its ring starts.",
            [100, 200, 400, 600],
            _format_duration,
        ),
        create_option(
            schema.REFRACTORY_MS,
            "Pause after a click",
            Icon.PAUSE,
            "How long nothing can be clicked after a click.",
            [200, 400, 800, 1500],
            _format_duration,
        ),
        create_option(
            schema.THRESHOLD_CENTIDEGREES,
            "Error limit",
            Icon.GAUGE,
            "Nothing is clicked while the expected error is over this limit.",
            [300, 400, schema.THRESHOLD_CENTIDEGREES.default, 700, 900, 1200],
            lambda centidegrees: f"{centidegrees / 100:.1f}°",
            can_block_gaze=True,
        ),
    ]


def _create_desktop_options(settings: schema.Settings) -> list[Option[Any]]:
    create_option = partial(_create_stored_option, settings)
    login_item = create_login_item()
    return [
        Option(
            "Start at login",
            Icon.POWER,
            "Start gazedemo when you log in, and control the desktop as soon as it sees you.",
            lambda: list(_SWITCH_CAPTIONS),
            _SWITCH_CAPTIONS.__getitem__,
            login_item.is_enabled,
            login_item.set_enabled,
        ),
        create_option(
            schema.SNAP_TO_CONTROLS,
            "Snap to controls",
            Icon.MAGNET,
            "Click the button or link that you look at, without magnifying the screen.",
            _SWITCH_CAPTIONS,
        ),
        create_option(
            schema.REPEAT_CLICK,
            "Repeat the left click",
            Icon.REPEAT,
            "Click again and again without choosing Click on the toolbar each time.",
            _SWITCH_CAPTIONS,
        ),
        create_option(
            schema.CLICK_TRIGGER,
            "Click by",
            Icon.POINTER,
            "What confirms a position on the desktop.",
            _TRIGGER_CAPTIONS,
        ),
        create_option(
            schema.SWITCH_KEY,
            "Switch key",
            Icon.SWITCH,
            "The key that your switch sends, if you click by a switch or key.",
            list(schema.SWITCH_KEY.choices),
        ),
        create_option(
            schema.MIN_BLINK_MS,
            "Blink length",
            Icon.CLOSED_EYE,
            "The shortest blink that clicks, if you click by a long blink.",
            [400, 500, 700, 1000],
            _format_duration,
        ),
        create_option(
            schema.HEAD_POINTING,
            "Point with the head",
            Icon.HEAD_MOVEMENT,
            "Your gaze moves the pointer roughly, and a small head movement moves it exactly.",
            _SWITCH_CAPTIONS,
        ),
        create_option(
            schema.HEAD_GAIN_PERCENT,
            "Head speed",
            Icon.GAUGE,
            "How far a head movement moves the pointer, if you point with the head.",
            [50, 75, 100, 150, 200, 300],
            "{}%".format,
        ),
    ]


def _create_profile_options(
    controllers: ControllerGroup, settings: schema.Settings
) -> list[Option[Any]]:
    state = controllers.state
    profiles = controllers.profiles
    return [
        Option(
            "Person",
            Icon.PERSON,
            "Whose profile is in use. To add a person, calibrate and choose “Someone else”.",
            lambda: sorted(profiles.list_people()),
            str,
            lambda: state.person,
            profiles.select_person,
            can_block_gaze=True,
        ),
        Option(
            "Eyes",
            Icon.EYE,
            "With a squint or an artificial eye, choose the eye that you look with.",
            lambda: list(text.EYE_SELECTION_CAPTIONS),
            text.EYE_SELECTION_CAPTIONS.__getitem__,
            lambda: state.eyes,
            profiles.select_eyes,
            can_block_gaze=True,
        ),
        _create_stored_option(
            settings,
            schema.CALIBRATION_METHOD,
            "Calibration",
            Icon.GRID,
            "More points take longer, and are more accurate. Smooth pursuit is one moving target.",
            text.CALIBRATION_METHOD_CAPTIONS,
        ),
        _create_stored_option(
            settings,
            schema.HEAD_MOVEMENT,
            "Head-movement step",
            Icon.HEAD_MOVEMENT,
            "Add a step to each calibration in which you move your head. Use it if you move often.",
            _SWITCH_CAPTIONS,
        ),
    ]


def _create_general_options(settings: schema.Settings) -> list[Option[Any]]:
    return [
        _create_stored_option(
            settings,
            schema.SOUNDS,
            "Sounds",
            Icon.SOUND,
            "A rising tone tells you when your eyes have been closed for long enough.",
            _SWITCH_CAPTIONS,
        ),
        _create_stored_option(
            settings,
            schema.THEME,
            "Theme",
            Icon.THEME,
            "The colours of this window. The voice and the language are on the keyboard.",
            list(schema.THEME.choices),
            on_change=lambda: theme.apply_theme(settings.get(schema.THEME)),
        ),
    ]
