"""Input on macOS, through Quartz events. Every call stays on the main thread."""

from collections.abc import Callable
from typing import Any, override

import AppKit
import HIServices
import Quartz

from gazecore.errors import MissingDependencyError
from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import Display
from gazedemo.platform.input.driver import (
    FUNCTION_KEY_NAMES,
    InputDriver,
    KeyCombination,
    WarningCallback,
)

_LINES_PER_STEP = 3  # one wheel notch on Windows and Linux
_FUNCTION_KEYCODES = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)
_KEYCODES = {
    "enter": 36,
    "tab": 48,
    "space": 49,
    "backspace": 51,
    "esc": 53,
    "cmd": 55,
    "shift": 56,
    "alt": 58,
    "ctrl": 59,
    "home": 115,
    "page_up": 116,
    "delete": 117,
    "end": 119,
    "page_down": 121,
    "left": 123,
    "right": 124,
    "down": 125,
    "up": 126,
    **dict(zip(FUNCTION_KEY_NAMES, _FUNCTION_KEYCODES, strict=True)),
}
_US_CHARACTERS = "asdfhgzxcv§bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm.\t `"  # indexed by keycode
_MODIFIER_FLAGS = {"shift": 1 << 17, "ctrl": 1 << 18, "alt": 1 << 19, "cmd": 1 << 20}
_BUTTON_EVENT_TYPES = {
    (MouseButton.LEFT, True): Quartz.kCGEventLeftMouseDown,
    (MouseButton.LEFT, False): Quartz.kCGEventLeftMouseUp,
    (MouseButton.RIGHT, True): Quartz.kCGEventRightMouseDown,
    (MouseButton.RIGHT, False): Quartz.kCGEventRightMouseUp,
}


class MacosDriver(InputDriver):
    """Positions are points. The constructor prompts for each missing permission."""

    def __init__(self, display: Display | None, on_warning: WarningCallback) -> None:
        super().__init__(display, on_warning)
        HIServices.AXIsProcessTrustedWithOptions({HIServices.kAXTrustedCheckOptionPrompt: True})
        Quartz.CGRequestScreenCaptureAccess()
        self.check_support()
        self._is_left_pressed = False
        self._monitors: list[object] = []
        # App Nap would throttle the timers of the minimised application.
        self._activity = AppKit.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
            AppKit.NSActivityUserInitiatedAllowingIdleSystemSleep, "Gaze control of the desktop"
        )

    @override
    @classmethod
    def check_support(cls) -> str:
        # Without these permissions, events are dropped and screenshots show only the wallpaper.
        permissions = {
            "Accessibility": HIServices.AXIsProcessTrusted(),
            "Screen Recording": Quartz.CGPreflightScreenCaptureAccess(),
        }
        if missing_names := [name for name, is_granted in permissions.items() if not is_granted]:
            raise MissingDependencyError(
                f"allow {' and '.join(missing_names)} for gazedemo, or for the terminal that runs "
                "it, in System Settings, Privacy & Security, and then restart it"
            )
        return "macOS, with the Accessibility and Screen Recording permissions"

    @override
    def get_position(self) -> tuple[float, float] | None:
        session = Quartz.CGSessionCopyCurrentDictionary()
        if session is None or session.get("CGSSessionScreenIsLocked"):
            return None
        return _read_location()

    @override
    def move_pointer(self, x: int, y: int) -> None:
        is_dragging = self._is_left_pressed
        event_type = Quartz.kCGEventLeftMouseDragged if is_dragging else Quartz.kCGEventMouseMoved
        _post_event(Quartz.CGEventCreateMouseEvent(None, event_type, (x, y), 0))

    @override
    def send_button(self, button: MouseButton, is_pressed: bool, click_number: int) -> None:
        self._is_left_pressed = is_pressed and button is MouseButton.LEFT
        event_type = _BUTTON_EVENT_TYPES[button, is_pressed]
        button_number = 0 if button is MouseButton.LEFT else 1
        event = Quartz.CGEventCreateMouseEvent(None, event_type, _read_location(), button_number)
        Quartz.CGEventSetIntegerValueField(event, Quartz.kCGMouseEventClickState, click_number)
        _post_event(event)

    @override
    def scroll_wheel(self, step_count: int) -> None:
        line_count = step_count * _LINES_PER_STEP
        _post_event(
            Quartz.CGEventCreateScrollWheelEvent(None, Quartz.kCGScrollEventUnitLine, 1, line_count)
        )

    @override
    def tap_keys(self, keys: KeyCombination) -> None:
        if keys.is_text:
            _post_text(keys.key)
            return
        keycode = _find_keycode(keys.key)
        if keycode is None:
            self._on_warning("A shortcut was not sent, because the keyboard layout lacks its key.")
            return
        modifiers = dict.fromkeys(
            [*keys.modifiers, "shift"] if keys.key.isupper() else keys.modifiers
        )
        flags = 0
        for name in modifiers:
            flags |= _MODIFIER_FLAGS[name]
            _post_key(_KEYCODES[name], True, flags)
        _post_key(keycode, True, flags)
        _post_key(keycode, False, flags)
        for name in reversed(modifiers):
            flags &= ~_MODIFIER_FLAGS[name]
            _post_key(_KEYCODES[name], False, flags)

    @override
    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        expected_flags = sum(_MODIFIER_FLAGS[name] for name in keys.modifiers)

        def handle_global_event(event: Any) -> None:
            flags = event.modifierFlags() & sum(_MODIFIER_FLAGS.values())
            is_candidate = flags == expected_flags and not event.isARepeat()
            if is_candidate and event.keyCode() == _find_keycode(keys.key):
                callback()

        def handle_local_event(event: Any) -> Any:
            handle_global_event(event)
            return event

        # A global monitor receives only the events of other applications.
        events = AppKit.NSEvent
        mask = AppKit.NSEventMaskKeyDown
        self._monitors += [
            events.addGlobalMonitorForEventsMatchingMask_handler_(mask, handle_global_event),
            events.addLocalMonitorForEventsMatchingMask_handler_(mask, handle_local_event),
        ]

    @override
    def close(self) -> None:
        for monitor in self._monitors:
            AppKit.NSEvent.removeMonitor_(monitor)
        AppKit.NSProcessInfo.processInfo().endActivity_(self._activity)


def _read_location() -> tuple[float, float]:
    location = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
    return location.x, location.y


def _find_keycode(key: str) -> int | None:
    """Return the keycode of `key` in the current layout, or else on a US keyboard."""
    if key in _KEYCODES:
        return _KEYCODES[key]
    for keycode in range(len(_US_CHARACTERS)):
        event = AppKit.NSEvent.eventWithCGEvent_(_create_key_event(keycode, True, flags=0))
        if event.charactersIgnoringModifiers() == key.lower():
            return keycode
    us_keycode = _US_CHARACTERS.find(key.lower())
    return us_keycode if us_keycode >= 0 else None


def _post_text(text: str) -> None:
    code_unit_count = len(text.encode("utf-16-le")) // 2
    for is_pressed in (True, False):
        event = _create_key_event(0, is_pressed, flags=0)
        Quartz.CGEventKeyboardSetUnicodeString(event, code_unit_count, text)
        _post_event(event)


def _post_key(keycode: int, is_pressed: bool, flags: int) -> None:
    _post_event(_create_key_event(keycode, is_pressed, flags))


def _create_key_event(keycode: int, is_pressed: bool, flags: int) -> object:
    event = Quartz.CGEventCreateKeyboardEvent(None, keycode, is_pressed)
    Quartz.CGEventSetFlags(event, flags)
    return event


def _post_event(event: object) -> None:
    Quartz.CGEventPost(Quartz.kCGHIDEventTap, event)
