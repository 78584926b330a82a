"""Fakes of PyObjC's Quartz, AppKit and HIServices, after Apple's headers."""

import importlib
import sys
import threading
from types import SimpleNamespace

from helpers.fake_desktop import RUSSIAN_LAYOUT, US_LAYOUT

FRENCH_LAYOUT = "fr"
_CHARACTERS = {  # by keycode
    US_LAYOUT: {0: "a", 6: "z", 13: "w", 35: "p", 49: " "},
    FRENCH_LAYOUT: {0: "q", 6: "w", 13: "z", 35: "p", 49: " "},
    RUSSIAN_LAYOUT: {0: "ф", 6: "я", 13: "ц", 35: "з", 49: " "},
}
_KEY_NAMES = {36: "enter", 51: "backspace", 100: "f8", 123: "left"}
_MODIFIER_KEYCODES = (55, 56, 58, 59)
_MODIFIER_FLAGS = {"shift": 0x20000, "ctrl": 0x40000, "alt": 0x80000, "cmd": 0x100000}
_BUTTON_EVENTS = {1: ("left", True), 2: ("left", False), 3: ("right", True), 4: ("right", False)}
_KEY_DOWN = 10
_KEY_UP = 11
_SCROLL_WHEEL = 22
_POINTS_PER_LINE = 10


class FakeMacos:
    """All three frameworks in one object. Input calls assert that they run on the main thread."""

    kCGEventLeftMouseDown = 1
    kCGEventLeftMouseUp = 2
    kCGEventRightMouseDown = 3
    kCGEventRightMouseUp = 4
    kCGEventMouseMoved = 5
    kCGEventLeftMouseDragged = 6
    kCGHIDEventTap = 0
    kCGMouseEventClickState = 1
    kCGScrollEventUnitLine = 1
    kCGAssistiveTechHighWindowLevelKey = 20
    kAXTrustedCheckOptionPrompt = "AXTrustedCheckOptionPrompt"
    NSActivityUserInitiatedAllowingIdleSystemSleep = 0x00EFFFFF
    NSEventMaskKeyDown = 1 << _KEY_DOWN
    NSWindowCollectionBehaviorCanJoinAllSpaces = 1 << 0
    NSWindowCollectionBehaviorStationary = 1 << 4
    NSWindowCollectionBehaviorIgnoresCycle = 1 << 6
    NSWindowCollectionBehaviorFullScreenAuxiliary = 1 << 8

    def __init__(self, desktop):
        self.desktop = desktop
        self.permissions = {"Accessibility", "Screen Recording"}
        self.prompts = []
        self.activities = []
        self.monitors = []  # (is_global, handler)
        self.posted_events = []
        self.is_application_active = False
        self.window_level = 8  # NSModalPanelWindowLevel, which Qt gives a topmost window
        self.collection_behaviour = 1 << 1  # MoveToActiveSpace
        self.NSEvent = self
        self.NSProcessInfo = SimpleNamespace(processInfo=lambda: self)

    def import_module(self, monkeypatch, name):
        """Import the gazedemo module `name` against these fakes."""
        for framework in ("AppKit", "HIServices", "Quartz", "objc"):
            monkeypatch.setitem(sys.modules, framework, self)
        return importlib.reload(importlib.import_module(name))

    def AXIsProcessTrusted(self):
        return "Accessibility" in self.permissions

    def AXIsProcessTrustedWithOptions(self, options):
        if options[self.kAXTrustedCheckOptionPrompt] and not self.AXIsProcessTrusted():
            self.prompts.append("Accessibility")

    def CGPreflightScreenCaptureAccess(self):
        return "Screen Recording" in self.permissions

    def CGRequestScreenCaptureAccess(self):
        if not self.CGPreflightScreenCaptureAccess():
            self.prompts.append("Screen Recording")

    def CGSessionCopyCurrentDictionary(self):
        return {"CGSSessionScreenIsLocked": True} if self.desktop.is_locked else {}

    def beginActivityWithOptions_reason_(self, options, reason):
        self.activities.append(options)
        return options

    def endActivity_(self, activity):
        self.activities.remove(activity)

    def CGEventCreate(self, source):
        return SimpleNamespace(position=self.desktop.position)

    def CGEventGetLocation(self, event):
        return SimpleNamespace(x=event.position[0], y=event.position[1])

    def CGEventCreateMouseEvent(self, source, event_type, position, button):
        return SimpleNamespace(type=event_type, position=position, fields={})

    def CGEventSetIntegerValueField(self, event, field, value):
        event.fields[field] = value

    def CGEventCreateScrollWheelEvent(self, source, unit, wheel_count, amount):
        line_count = amount if unit == self.kCGScrollEventUnitLine else amount / _POINTS_PER_LINE
        return SimpleNamespace(type=_SCROLL_WHEEL, line_count=line_count)

    def CGEventCreateKeyboardEvent(self, source, keycode, is_pressed):
        assert threading.current_thread() is threading.main_thread()
        text = _CHARACTERS[self.desktop.layout].get(keycode, "")
        event_type = _KEY_DOWN if is_pressed else _KEY_UP
        return SimpleNamespace(type=event_type, keycode=keycode, flags=0, text=text)

    def CGEventSetFlags(self, event, flags):
        event.flags = flags

    def CGEventKeyboardSetUnicodeString(self, event, code_unit_count, text):
        event.text = text.encode("utf-16-le")[: 2 * code_unit_count].decode("utf-16-le")

    def CGEventPost(self, tap, event):
        self.posted_events.append(event)
        if event.type == _SCROLL_WHEEL:
            self.desktop.scrolled_line_count += event.line_count
        elif event.type == _KEY_UP:
            self.desktop.held_keys.remove(event.keycode)
        elif event.type == _KEY_DOWN:
            self._press_key(event)
        else:
            self.desktop.position = event.position
            if event.type in _BUTTON_EVENTS:
                self.desktop.receive_button(*_BUTTON_EVENTS[event.type])

    def eventWithCGEvent_(self, event):
        return SimpleNamespace(
            charactersIgnoringModifiers=lambda: event.text,
            keyCode=lambda: event.keycode,
            modifierFlags=lambda: event.flags | 0x100,  # the low bits depend on the device
            isARepeat=lambda: False,
        )

    def addGlobalMonitorForEventsMatchingMask_handler_(self, mask, handler):
        self.monitors.append((True, handler))
        return self.monitors[-1]

    def addLocalMonitorForEventsMatchingMask_handler_(self, mask, handler):
        self.monitors.append((False, handler))
        return self.monitors[-1]

    def removeMonitor_(self, monitor):
        self.monitors.remove(monitor)

    def CGWindowLevelForKey(self, key):
        return {self.kCGAssistiveTechHighWindowLevelKey: 1500}[key]

    def objc_object(self, c_void_p):
        window = SimpleNamespace(
            level=lambda: self.window_level,
            setLevel_=lambda level: setattr(self, "window_level", level),
            setCollectionBehavior_=lambda flags: setattr(self, "collection_behaviour", flags),
        )
        return SimpleNamespace(window=lambda: window)

    def _press_key(self, event):
        desktop = self.desktop
        desktop.held_keys.add(event.keycode)
        if event.keycode in _MODIFIER_KEYCODES:
            return
        for is_global, handler in self.monitors:
            if is_global != self.is_application_active:
                handler(self.eventWithCGEvent_(event))
        modifiers = [name for name, flag in _MODIFIER_FLAGS.items() if event.flags & flag]
        if event.keycode in _KEY_NAMES:
            desktop.receive_shortcut(_KEY_NAMES[event.keycode], modifiers)
        elif modifiers:  # a non-Latin layout has Latin letters under the shortcut modifiers
            latin_layout = US_LAYOUT if desktop.layout == RUSSIAN_LAYOUT else desktop.layout
            desktop.receive_shortcut(_CHARACTERS[latin_layout][event.keycode], modifiers)
        else:
            desktop.text += event.text
