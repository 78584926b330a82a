"""Finds the keys that produce a keysym, with libxkbcommon, which Qt needs on Linux too."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_uint16, c_uint32, c_void_p
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from gazecore.errors import MissingDependencyError
from gazedemo.platform.input.driver import FUNCTION_KEY_NAMES

KEYSYM_NAMES = {
    "ctrl": "Control_L",
    "alt": "Alt_L",
    "shift": "Shift_L",
    "cmd": "Super_L",
    "enter": "Return",
    "space": "space",
    "backspace": "BackSpace",
    "delete": "Delete",
    "tab": "Tab",
    "esc": "Escape",
    "left": "Left",
    "right": "Right",
    "up": "Up",
    "down": "Down",
    "home": "Home",
    "end": "End",
    "page_up": "Prior",
    "page_down": "Next",
    **{name: name.upper() for name in FUNCTION_KEY_NAMES},
}
_KEYCODES = range(9, 256)
_CAPS_LOCK_MASK = 0x02
_SHIFT = (0x01, 0xFFE1)  # the modifier's mask, and the keysym of its key
_ALT_GR = (0x80, 0xFE03)
_LEVEL_MODIFIERS = ((), (_SHIFT,), (_ALT_GR,), (_SHIFT, _ALT_GR))
_CAPS_LOCK_KEYSYM = 0xFFE5
_STATE_MODS_LOCKED = 1 << 2
_STATE_LAYOUT_EFFECTIVE = 1 << 7
_SIGNATURES: dict[str, list[Any]] = {  # the return type, and then the argument types
    "xcb_connect": [c_void_p, c_char_p, c_void_p],
    "xcb_disconnect": [None, c_void_p],
    "xkb_context_new": [c_void_p, c_int],
    "xkb_keymap_new_from_names": [c_void_p, c_void_p, c_void_p, c_int],
    "xkb_keymap_unref": [None, c_void_p],
    "xkb_keysym_from_name": [c_uint32, c_char_p, c_int],
    "xkb_state_key_get_one_sym": [c_uint32, c_void_p, c_uint32],
    "xkb_state_new": [c_void_p, c_void_p],
    "xkb_state_serialize_layout": [c_uint32, c_void_p, c_int],
    "xkb_state_serialize_mods": [c_uint32, c_void_p, c_int],
    "xkb_state_unref": [None, c_void_p],
    "xkb_state_update_mask": [c_int, c_void_p, *[c_uint32] * 6],
    "xkb_utf32_to_keysym": [c_uint32, c_uint32],
    "xkb_x11_get_core_keyboard_device_id": [c_int, c_void_p],
    "xkb_x11_keymap_new_from_device": [c_void_p, c_void_p, c_void_p, c_int, c_int],
    "xkb_x11_setup_xkb_extension": [c_int, c_void_p, c_uint16, c_uint16, c_int, *[c_void_p] * 4],
    "xkb_x11_state_new_from_device": [c_void_p, c_void_p, c_void_p, c_int],
}


@dataclass(frozen=True)
class KeyStroke:
    """The X keycodes that produce a keysym."""

    keycode: int
    modifier_keycodes: tuple[int, ...] = ()  # held around `keycode`
    lock_keycodes: tuple[int, ...] = ()  # tapped before and after, to invert Caps Lock


class Keymap:
    """A keyboard's symbols, under its active layout and its locked modifiers."""

    def __init__(self, state: int) -> None:
        self._library = load_library()
        self._state = state
        self._locked_mask = self._library.xkb_state_serialize_mods(state, _STATE_MODS_LOCKED)
        self._layout = self._library.xkb_state_serialize_layout(state, _STATE_LAYOUT_EFFECTIVE)

    def find_stroke(self, keysym: int, is_text: bool) -> KeyStroke | None:
        """Return the stroke for `keysym`, if any. Caps Lock is compensated only if `is_text`."""
        unlocked_mask = self._locked_mask & ~_CAPS_LOCK_MASK
        base_mask = self._locked_mask if is_text else unlocked_mask
        for locked_mask, modifiers in product((base_mask, unlocked_mask), _LEVEL_MODIFIERS):
            held_mask = sum(mask for mask, _ in modifiers)
            keycode = self._find_keycode(keysym, locked_mask | held_mask)
            if keycode is None:
                continue
            lock_keysyms = [_CAPS_LOCK_KEYSYM] if locked_mask != base_mask else []
            lock_keycodes = self._find_keycodes(lock_keysyms)
            modifier_keycodes = self._find_keycodes([keysym for _, keysym in modifiers])
            if modifier_keycodes is not None and lock_keycodes is not None:
                return KeyStroke(keycode, modifier_keycodes, lock_keycodes)
        return None

    def is_on_fourth_level(self, keysym: int) -> bool:
        """Return whether the lowest keycode with `keysym` needs both Shift and AltGr for it."""
        *lower_keycodes, fourth_keycode = (
            self._find_keycode(keysym, sum(mask for mask, _ in modifiers))
            for modifiers in _LEVEL_MODIFIERS
        )
        return fourth_keycode is not None and all(
            keycode is None or keycode > fourth_keycode for keycode in lower_keycodes
        )

    def _find_keycodes(self, keysyms: list[int]) -> tuple[int, ...] | None:
        keycodes = tuple(filter(None, (self._find_keycode(keysym, 0) for keysym in keysyms)))
        return keycodes if len(keycodes) == len(keysyms) else None

    def _find_keycode(self, keysym: int, modifier_mask: int) -> int | None:
        self._library.xkb_state_update_mask(self._state, modifier_mask, 0, 0, 0, 0, self._layout)
        get_keysym = self._library.xkb_state_key_get_one_sym
        return next((code for code in _KEYCODES if get_keysym(self._state, code) == keysym), None)


class X11KeymapReader:
    """Reads the keymap of the X server in `DISPLAY`."""

    def __init__(self) -> None:
        self._library = load_library()
        self._connection = self._library.xcb_connect(None, None)
        if not self._library.xkb_x11_setup_xkb_extension(self._connection, 1, 0, 0, *[None] * 4):
            self.close()
            raise MissingDependencyError("the X server lacks the XKEYBOARD extension: enable it")

    @contextmanager
    def read_keymap(self) -> Iterator[Keymap]:
        """Yield the current keymap, as the program with the focus interprets it."""
        library = self._library
        device_id = library.xkb_x11_get_core_keyboard_device_id(self._connection)
        keymap = library.xkb_x11_keymap_new_from_device(
            _get_context(), self._connection, device_id, 0
        )
        if not keymap:
            raise MissingDependencyError("cannot read the keymap of the X server")
        state = library.xkb_x11_state_new_from_device(keymap, self._connection, device_id)
        try:
            yield Keymap(state)
        finally:
            library.xkb_state_unref(state)
            library.xkb_keymap_unref(keymap)

    def close(self) -> None:
        """Disconnect from the X server."""
        self._library.xcb_disconnect(self._connection)


@cache
def compile_keymap(layout: str, variant: str = "") -> Keymap | None:
    """Return the keymap of an XKB layout, or None if no such layout is installed."""
    library = load_library()
    rule_names = (c_char_p * 5)(None, None, layout.encode(), variant.encode(), b"")
    keymap = library.xkb_keymap_new_from_names(_get_context(), rule_names, 0)
    return Keymap(library.xkb_state_new(keymap)) if keymap else None


def find_us_keycode(key: str) -> int | None:
    """Return the X keycode of `key` on a US keyboard, for shortcuts under non-Latin layouts."""
    keymap = compile_keymap("us")
    stroke = keymap.find_stroke(get_keysym(key), is_text=False) if keymap else None
    return stroke.keycode if stroke else None


def get_keysym(key: str) -> int:
    """Return the keysym of a character, a key name or a modifier name."""
    if len(key) == 1:
        return load_library().xkb_utf32_to_keysym(ord(key))
    return load_library().xkb_keysym_from_name(KEYSYM_NAMES[key].encode(), 0)


@cache
def load_library() -> ctypes.CDLL:
    """Return libxkbcommon-x11, whose handle also resolves libxkbcommon's and libxcb's symbols."""
    try:
        library = ctypes.CDLL("libxkbcommon-x11.so.0")
    except OSError as error:
        raise MissingDependencyError(
            f"{error}; on Debian or Ubuntu: apt install libxkbcommon-x11-0"
        ) from error
    for name, (return_type, *argument_types) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype = return_type
        function.argtypes = argument_types
    return library


@cache
def _get_context() -> int:
    return load_library().xkb_context_new(0)
