"""Types through the RemoteDesktop portal.

The portal takes keysyms, but Mutter drops one that the active layout lacks. On GNOME, such a
character is entered by its code point after Ctrl+Shift+U, or under another of the user's layouts.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from gazedemo.platform.input import xkb
from gazedemo.platform.input.driver import KeyCombination
from gazedemo.platform.input.portal import Portal, PortalError, unwrap_variants

type _Key = tuple[str, int]  # the suffix of the portal's Notify method, and the code to send
type _Chord = list[_Key]  # pressed in order, and released in reverse order
type _InputSource = tuple[str, str]  # such as ("xkb", "us+dvorak")

_INPUT_SOURCES_SCHEMA = "org.gnome.desktop.input-sources"
_EVDEV_OFFSET = 8  # an X keycode minus the evdev code
_NEXT_SOURCE_KEY = ("KeyboardKeycode", 374)  # KEY_KEYBOARD, which GNOME binds like Super+Space
_SWITCH_TIMEOUT_S = 3.0  # GNOME's switcher applies its selection after 1.5 s
_SWITCH_POLL_INTERVAL_S = 0.05
_COMMIT_DELAY_S = 0.2  # IBus commits a code point asynchronously, and later keys can overtake it


class PortalKeyboard:
    """Sends each key event as `send_event(method suffix, code, is_pressed)`."""

    def __init__(self, portal: Portal, send_event: Callable[[str, int, bool], object]) -> None:
        self._portal = portal
        self._send_event = send_event
        self._can_switch_source = True

    def tap_keys(self, keys: KeyCombination) -> bool:
        """Type `keys`, and return False if no layout can."""
        sources = self._read_input_sources()
        for index, source in enumerate(sources or [None]):
            chords = _plan_chords(keys, _compile_source(source))
            is_plain_layout = source is not None and source[0] == "xkb"
            if chords is None or (index > 0 and not is_plain_layout):
                continue
            if index > 0 and not self._switch_source(sources, index):
                return False
            self._send_chords(chords)
            return True
        return False

    def _read_input_sources(self) -> list[_InputSource]:
        """Return GNOME's input sources, most recently used first. Other desktops have none."""
        try:
            (schemas,) = self._portal.call_method("Settings.ReadAll", "as", [_INPUT_SOURCES_SCHEMA])
        except PortalError:
            return []
        settings: dict[str, Any] = unwrap_variants(schemas.get(_INPUT_SOURCES_SCHEMA, {}))
        sources = settings.get("sources", [])
        recent_sources = [source for source in settings.get("mru-sources", []) if source in sources]
        return list(dict.fromkeys(recent_sources + sources))

    def _switch_source(self, sources: list[_InputSource], index: int) -> bool:
        """Activate `sources[index]`. After one failure, the key is taken to be unbound."""
        if not self._can_switch_source:
            return False
        for _ in range(index):
            self._send_chord([_NEXT_SOURCE_KEY])
        deadline_s = time.monotonic() + _SWITCH_TIMEOUT_S
        while self._read_input_sources()[:1] != [sources[index]]:
            if time.monotonic() > deadline_s:
                self._can_switch_source = False
                return False
            time.sleep(_SWITCH_POLL_INTERVAL_S)
        return True

    def _send_chords(self, chords: list[_Chord]) -> None:
        for chord in chords:
            self._send_chord(chord)
        if len(chords) > 1:
            time.sleep(_COMMIT_DELAY_S)

    def _send_chord(self, chord: _Chord) -> None:
        for method, code in chord:
            self._send_event(method, code, True)
        for method, code in reversed(chord):
            self._send_event(method, code, False)


def _compile_source(source: _InputSource | None) -> xkb.Keymap | None:
    if source is None or source[0] != "xkb":
        return None
    return xkb.compile_keymap(*source[1].split("+", 1))


def _plan_chords(keys: KeyCombination, keymap: xkb.Keymap | None) -> list[_Chord] | None:
    """Return the chords for `keys`, or None if `keymap` cannot type them."""
    modifiers = _convert_to_keysyms(keys.modifiers)
    keysym = xkb.get_keysym(keys.key)
    stroke = keymap.find_stroke(keysym, is_text=False) if keymap else None
    if keymap and stroke and keymap.is_on_fourth_level(keysym):  # Mutter omits those modifiers
        return [modifiers + _convert_to_keycodes([*stroke.modifier_keycodes, stroke.keycode])]
    if keymap is None or stroke:
        return [modifiers + _convert_to_keysyms([keys.key])]
    if not keys.is_text:  # toolkits match a shortcut by its US position under a non-Latin layout
        keycode = xkb.find_us_keycode(keys.key)
        return [modifiers + _convert_to_keycodes([keycode])] if keycode else None
    hex_digits = f"{ord(keys.key):x}"
    if not all(keymap.find_stroke(xkb.get_keysym(key), is_text=False) for key in "u" + hex_digits):
        return None
    chords = [("ctrl", "shift", "u"), *((digit,) for digit in hex_digits), ("space",)]
    return [_convert_to_keysyms(chord) for chord in chords]


def _convert_to_keysyms(keys: Sequence[str]) -> _Chord:
    return [("KeyboardKeysym", xkb.get_keysym(key)) for key in keys]


def _convert_to_keycodes(x_keycodes: Sequence[int]) -> _Chord:
    return [("KeyboardKeycode", keycode - _EVDEV_OFFSET) for keycode in x_keycodes]
