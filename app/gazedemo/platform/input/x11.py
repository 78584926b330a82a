"""Input on X11, through the XTEST extension."""

import select
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import override

from Xlib import X, error
from Xlib.display import Display as XDisplay

from gazecore.errors import MissingDependencyError
from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import Display
from gazedemo.platform.input import xkb
from gazedemo.platform.input.driver import InputDriver, KeyCombination, WarningCallback

_BUTTON_NUMBERS = {MouseButton.LEFT: 1, MouseButton.RIGHT: 3}
_WHEEL_UP_BUTTON = 4
_WHEEL_DOWN_BUTTON = 5
_MODIFIER_MASKS = {
    "ctrl": X.ControlMask,
    "alt": X.Mod1Mask,
    "shift": X.ShiftMask,
    "cmd": X.Mod4Mask,
}
_LOCK_MASKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)  # Caps Lock and Num Lock
# A client fetches the keymap when it handles an event, so a binding must outlast its last use.
_MIN_BINDING_AGE_S = 0.3


def open_x_connection() -> XDisplay:
    """Connect to the X server in `DISPLAY`."""
    try:
        return XDisplay()
    except (error.DisplayError, error.ConnectionClosedError, OSError) as cause:
        raise MissingDependencyError(
            "cannot connect to an X server: run gazedemo in a desktop session, with DISPLAY set"
        ) from cause


class X11Driver(InputDriver):
    """Positions are physical pixels of the root window."""

    def __init__(self, display: Display | None, on_warning: WarningCallback) -> None:
        super().__init__(display, on_warning)
        self.check_support()
        self._connection = open_x_connection()
        self._keymap_reader = xkb.X11KeymapReader()
        self._spare_keys = _SpareKeys(self._connection)
        self._hotkey_listeners: list[_HotkeyListener] = []

    @override
    @classmethod
    def check_support(cls) -> str:
        xkb.load_library()
        with closing(open_x_connection()) as connection:
            if not connection.has_extension("XTEST"):
                raise MissingDependencyError("the X server lacks the XTEST extension: enable it")
        return "X11, through XTEST"

    @override
    def get_position(self) -> tuple[float, float]:
        while self._connection.pending_events():  # every client receives each MappingNotify
            self._connection.next_event()
        pointer = self._connection.screen().root.query_pointer()
        return pointer.root_x, pointer.root_y

    @override
    def move_pointer(self, x: int, y: int) -> None:
        self._connection.xtest_fake_input(X.MotionNotify, x=x, y=y)
        self._connection.sync()

    @override
    def send_button(self, button: MouseButton, is_pressed: bool, click_number: int) -> None:
        event_type = X.ButtonPress if is_pressed else X.ButtonRelease
        self._send_events([(event_type, _BUTTON_NUMBERS[button])])

    @override
    def scroll_wheel(self, step_count: int) -> None:
        number = _WHEEL_UP_BUTTON if step_count > 0 else _WHEEL_DOWN_BUTTON
        self._send_events([(X.ButtonPress, number), (X.ButtonRelease, number)] * abs(step_count))

    @override
    def tap_keys(self, keys: KeyCombination) -> None:
        # The core keyboard has the keymap of the device that sent the last event, and XTEST's
        # can differ from the real keyboard's. No client receives the release of an unpressed key.
        self._send_events([(X.KeyRelease, self._connection.display.info.min_keycode)])
        stroke = self._find_stroke(keys)
        if stroke is None and self._spare_keys.bind_key(keys.key):
            stroke = self._find_stroke(keys)
        if stroke is None:
            self._on_warning(
                "A key was not typed: the keyboard layout lacks it, and has no spare key."
            )
            return
        self._spare_keys.record_use(stroke.keycode)
        lock_events = _create_chord_events(stroke.lock_keycodes)
        key_events = _create_chord_events((*stroke.modifier_keycodes, stroke.keycode))
        self._send_events(lock_events + key_events + lock_events)

    @override
    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        listener = _HotkeyListener(keys, callback)
        self._hotkey_listeners.append(listener)
        if not listener.is_registered:
            self._warn_hotkey_in_use(keys)

    @override
    def close(self) -> None:
        for listener in self._hotkey_listeners:
            listener.close()
        self._spare_keys.unbind_keys()
        self._keymap_reader.close()
        self._connection.close()

    def _find_stroke(self, keys: KeyCombination) -> xkb.KeyStroke | None:
        """Return the stroke of `keys.key`, with the keycodes of `keys.modifiers` added."""
        with self._keymap_reader.read_keymap() as keymap:
            stroke = keymap.find_stroke(xkb.get_keysym(keys.key), keys.is_text)
            modifier_strokes = [
                keymap.find_stroke(xkb.get_keysym(name), is_text=False) for name in keys.modifiers
            ]
        if stroke is None or None in modifier_strokes:
            return None
        keycodes = [modifier.keycode for modifier in modifier_strokes if modifier]
        modifier_keycodes = tuple(dict.fromkeys([*keycodes, *stroke.modifier_keycodes]))
        return xkb.KeyStroke(stroke.keycode, modifier_keycodes, stroke.lock_keycodes)

    def _send_events(self, events: Iterable[tuple[int, int]]) -> None:
        for event_type, detail in events:
            self._connection.xtest_fake_input(event_type, detail)
        self._connection.sync()


def _create_chord_events(keycodes: tuple[int, ...]) -> list[tuple[int, int]]:
    presses = [(X.KeyPress, keycode) for keycode in keycodes]
    return presses + [(X.KeyRelease, keycode) for keycode in reversed(keycodes)]


class _SpareKeys:
    """Binds characters that the layout lacks to keycodes that have no symbols."""

    def __init__(self, connection: XDisplay) -> None:
        self._connection = connection
        self._bound_keysyms: dict[int, int] = {}  # by keycode
        self._last_use_s: dict[int, float] = {}

    def bind_key(self, key: str) -> bool:
        """Bind `key` to the least recently used spare keycode, and return whether there is one."""
        keycodes = self._list_spare_keycodes()
        if not keycodes:
            return False
        keycode = min(keycodes, key=lambda keycode: self._last_use_s.get(keycode, 0.0))
        has_case_pair = len(key) == 1 and key.swapcase().swapcase() == key
        levels = (key.lower(), key.upper()) if has_case_pair else (key, key)
        self._set_keysyms(keycode, [xkb.get_keysym(level) for level in levels])
        self._bound_keysyms[keycode] = xkb.get_keysym(levels[0])
        return True

    def record_use(self, keycode: int) -> None:
        """Note that `keycode` is being sent."""
        self._last_use_s[keycode] = time.monotonic()

    def unbind_keys(self) -> None:
        """Remove the bindings, except those that a change of layout has replaced."""
        for keycode in self._bound_keysyms.keys() & self._list_spare_keycodes():
            self._set_keysyms(keycode, [X.NoSymbol, X.NoSymbol])

    def _list_spare_keycodes(self) -> list[int]:
        info = self._connection.display.info
        keycodes = range(info.min_keycode + 1, info.max_keycode + 1)
        rows = self._connection.get_keyboard_mapping(keycodes.start, len(keycodes))
        return [
            keycode
            for keycode, keysyms in zip(keycodes, rows, strict=True)
            if not any(keysyms) or keysyms[0] == self._bound_keysyms.get(keycode)
        ]

    def _set_keysyms(self, keycode: int, keysyms: list[int]) -> None:
        age_s = time.monotonic() - self._last_use_s.get(keycode, 0.0)
        time.sleep(max(_MIN_BINDING_AGE_S - age_s, 0))
        self._connection.change_keyboard_mapping(keycode, [keysyms])
        self._connection.sync()


class _HotkeyListener:
    """Grabs a key combination, and waits for it on its own connection and thread."""

    def __init__(self, keys: KeyCombination, callback: Callable[[], object]) -> None:
        self._callback = callback
        self._connection = open_x_connection()
        self.is_registered = self._grab_keys(keys)
        self._stop_reader, self._stop_writer = socket.socketpair()
        self._thread = threading.Thread(target=self._receive_events, name="hotkey", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop the thread, and release the grab."""
        self._stop_writer.close()
        self._thread.join()
        self._stop_reader.close()
        self._connection.screen().root.ungrab_key(X.AnyKey, X.AnyModifier)
        self._connection.sync()
        self._connection.close()

    def _grab_keys(self, keys: KeyCombination) -> bool:
        keycode = self._connection.keysym_to_keycode(xkb.get_keysym(keys.key))
        keycode = keycode or xkb.find_us_keycode(keys.key)
        if not keycode:
            return False
        mask = sum(_MODIFIER_MASKS[name] for name in keys.modifiers)
        conflict = error.CatchError(error.BadAccess)
        for lock_mask in _LOCK_MASKS:
            self._connection.screen().root.grab_key(
                keycode, mask | lock_mask, False, X.GrabModeAsync, X.GrabModeAsync, conflict
            )
        self._connection.sync()
        return conflict.get_error() is None

    def _receive_events(self) -> None:
        press_time_ms = None
        release_time_ms = None
        while True:
            while self._connection.pending_events():
                event = self._connection.next_event()
                if event.type == X.KeyRelease and event.time != press_time_ms:
                    release_time_ms = event.time
                elif event.type == X.KeyPress:
                    press_time_ms = event.time
                    if event.time != release_time_ms:  # auto-repeat sends both at one time
                        self._callback()
            readable, _, _ = select.select([self._connection, self._stop_reader], [], [])
            if self._stop_reader in readable:
                return
