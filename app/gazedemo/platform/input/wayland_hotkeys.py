"""Hotkeys through the GlobalShortcuts portal."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gazedemo.platform.input import xkb
from gazedemo.platform.input.driver import KeyCombination
from gazedemo.platform.input.portal import Options, Portal, PortalError, RequestDeniedError

logger = logging.getLogger(__name__)

_TRIGGER_MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "cmd": "LOGO"}


@dataclass(frozen=True)
class _Hotkey:
    keys: KeyCombination
    description: str
    callback: Callable[[], object]


class PortalHotkeys:
    """Binds all hotkeys in one request, because GNOME remembers only the latest set."""

    def __init__(self, portal: Portal) -> None:
        self._portal = portal
        self._hotkeys: dict[str, _Hotkey] = {}  # by trigger, which is also the shortcut's ID
        self._requested_triggers: set[str] = set()
        self._session_handle: str | None = None
        self._bind_lock = threading.Lock()
        portal.subscribe_signal("GlobalShortcuts.Activated", self._handle_activation)

    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        """Include `keys` in the next `bind_hotkeys`."""
        modifiers = [_TRIGGER_MODIFIERS[name] for name in keys.modifiers]
        trigger = "+".join([*modifiers, xkb.KEYSYM_NAMES.get(keys.key, keys.key)])
        self._hotkeys[trigger] = _Hotkey(keys, description, callback)

    def bind_hotkeys(self) -> list[KeyCombination]:
        """Wait for the desktop to bind any new hotkeys, and return those that it has refused."""
        with self._bind_lock:
            hotkeys = self._hotkeys.copy()
            if hotkeys.keys() == self._requested_triggers:
                return []
            self._requested_triggers = set(hotkeys)
            try:
                bound_triggers = self._replace_session(hotkeys)
            except PortalError as error:
                logger.info("cannot bind the hotkeys: %s", error)
                bound_triggers = set()
            return [hotkeys[trigger].keys for trigger in hotkeys if trigger not in bound_triggers]

    def _replace_session(self, hotkeys: dict[str, _Hotkey]) -> set[str]:
        """Bind `hotkeys` in a new session, because a session can bind only once."""
        portal = self._portal
        if self._session_handle:
            portal.close_session(self._session_handle)
        handle = portal.create_session("GlobalShortcuts")
        self._session_handle = handle
        shortcuts: list[tuple[str, Options]] = [
            (
                trigger,
                {"description": ("s", hotkey.description), "preferred_trigger": ("s", trigger)},
            )
            for trigger, hotkey in hotkeys.items()
        ]
        with suppress(RequestDeniedError):  # GNOME 48 reports a failure after a success too
            portal.run_request(
                "GlobalShortcuts.BindShortcuts", "oa(sa{sv})s", handle, shortcuts, ""
            )
        results = portal.run_request("GlobalShortcuts.ListShortcuts", "o", handle)
        return {trigger for trigger, _ in results.get("shortcuts", [])}

    def _handle_activation(self, body: tuple[Any, ...]) -> None:
        session_handle, trigger, *_ = body
        if session_handle == self._session_handle and trigger in self._hotkeys:
            self._hotkeys[trigger].callback()
