"""A client of the XDG desktop portals, on the D-Bus session bus."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, Message, message_bus, new_method_call
from jeepney.io.common import RouterClosed
from jeepney.io.threading import DBusRouter, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from gazecore.errors import GazeError, MissingDependencyError
from gazedemo.platform.desktop_entry import write_desktop_entry

type Options = dict[str, tuple[str, Any]]  # each value is a D-Bus signature and its data

_BUS_NAME = "org.freedesktop.portal.Desktop"
_OBJECT_PATH = "/org/freedesktop/portal/desktop"
_INTERFACE_PREFIX = "org.freedesktop.portal."
_APPLICATION_ID = "local.gazedemo.DesktopControl"  # GNOME requires a reverse-DNS name
_MISSING_ENTRY_MESSAGE = "App info not found"  # the ID must name a desktop entry
_ENTRY_RESCAN_DELAY_S = 0.5
_LOGICAL_LAYOUT = 1  # the mode in which Mutter lays out monitors in scaled pixels
_CALL_TIMEOUT_S = 10.0  # the first call may have to start the portal


class PortalError(MissingDependencyError):
    """A portal is absent, or has rejected a call."""


class RequestDeniedError(PortalError):
    """The user has cancelled a portal's dialog, or the desktop has refused the request."""


class Portal:
    """One connection. Closing it ends its sessions, and dismisses their dialogs."""

    def __init__(self) -> None:
        try:
            self._connection = open_dbus_connection("SESSION", enable_fds=True)
        except (KeyError, OSError, RuntimeError, ValueError) as error:
            raise PortalError(
                "cannot connect to the D-Bus session bus: run gazedemo in a desktop session"
            ) from error
        self._router = DBusRouter(self._connection)
        self._call_lock = threading.Lock()  # the router must not close during a call
        self._closed: Future[Any] = Future()

    def register_application(self) -> None:
        """Give the connection an application ID, without which GNOME grants no hotkey.

        This must be the first call. Portals before 1.20 lack it, and derive an ID themselves.
        """
        address = DBusAddress(_OBJECT_PATH, _BUS_NAME, "org.freedesktop.host.portal.Registry")
        message = new_method_call(address, "Register", "sa{sv}", (_APPLICATION_ID, {}))
        try:
            self._send_call(message)
        except PortalError as error:
            if _MISSING_ENTRY_MESSAGE not in str(error):
                return
            with suppress(GazeError):
                write_desktop_entry(_APPLICATION_ID, is_in_menu=False)
                time.sleep(_ENTRY_RESCAN_DELAY_S)
                self._send_call(message)

    def get_version(self, interface: str) -> int:
        """Return the version of the portal `interface`, or 0 if the desktop lacks it."""
        address = DBusAddress(_OBJECT_PATH, _BUS_NAME, "org.freedesktop.DBus.Properties")
        message = new_method_call(address, "Get", "ss", (_INTERFACE_PREFIX + interface, "version"))
        try:
            ((_, version),) = self._send_call(message)
        except PortalError:
            return 0
        return version

    def read_mutter_scale(self, position: tuple[int, int]) -> float:
        """Return the physical pixels in a layout pixel of GNOME's monitor at `position`, else 1."""
        name = "org.gnome.Mutter.DisplayConfig"
        address = DBusAddress("/org/gnome/Mutter/DisplayConfig", name, name)
        try:
            _, _, monitors, properties = self._send_call(
                new_method_call(address, "GetCurrentState")
            )
        except PortalError:
            return 1.0
        if unwrap_variants(properties).get("layout-mode", _LOGICAL_LAYOUT) != _LOGICAL_LAYOUT:
            return 1.0
        return next((scale for x, y, scale, *_ in monitors if (x, y) == position), 1.0)

    def call_method(self, name: str, signature: str, *arguments: object) -> tuple[Any, ...]:
        """Call `name`, such as "Settings.Read", and return the reply."""
        interface, method = name.split(".")
        address = DBusAddress(_OBJECT_PATH, _BUS_NAME, _INTERFACE_PREFIX + interface)
        return self._send_call(new_method_call(address, method, signature, arguments))

    def run_request(
        self, name: str, signature: str, *arguments: object, **options: tuple[str, Any]
    ) -> dict[str, Any]:
        """Call a method that may show a dialog, and wait for its results.

        `signature` describes `arguments`, and omits the final dictionary of `options`.
        """
        token = _create_token()
        sender = self._router.unique_name.removeprefix(":").replace(".", "_")
        response: Future[Any] = Future()
        path = f"{_OBJECT_PATH}/request/{sender}/{token}"
        self.subscribe_signal("Request.Response", response.set_result, path)
        options["handle_token"] = ("s", token)
        self.call_method(name, signature + "a{sv}", *arguments, options)
        wait([response, self._closed], return_when=FIRST_COMPLETED)
        status, results = response.result() if response.done() else (1, {})
        if status != 0:
            raise RequestDeniedError(f"{name} ended with response {status}")
        return unwrap_variants(results)

    def create_session(self, interface: str) -> str:
        """Return the handle of a new session of the portal `interface`."""
        token = ("s", _create_token())
        return self.run_request(f"{interface}.CreateSession", "", session_handle_token=token)[
            "session_handle"
        ]

    def close_session(self, handle: str) -> None:
        """End the session `handle`, unless the desktop has ended it already."""
        address = DBusAddress(handle, _BUS_NAME, _INTERFACE_PREFIX + "Session")
        with suppress(PortalError):
            self._send_call(new_method_call(address, "Close"))

    def subscribe_signal(
        self, name: str, callback: Callable[[Any], object], path: str = _OBJECT_PATH
    ) -> None:
        """Call `callback` with the body of each signal `name`, on the connection's thread."""
        interface, member = name.split(".")
        rule = MatchRule(
            type="signal", interface=_INTERFACE_PREFIX + interface, member=member, path=path
        )
        queue = SimpleNamespace(put_nowait=lambda message: callback(message.body))
        self._router.filter(rule, queue=queue)
        self._send_call(message_bus.AddMatch(rule))

    def close(self) -> None:
        """Disconnect, and fail the pending requests."""
        self._closed.set_result(None)
        with self._call_lock:
            self._router.close()
            self._connection.close()

    def _send_call(self, message: Message) -> tuple[Any, ...]:
        try:
            with self._call_lock:
                return unwrap_msg(self._router.send_and_get_reply(message, timeout=_CALL_TIMEOUT_S))
        except (DBusErrorResponse, OSError, RouterClosed) as error:
            raise PortalError(f"a call to the desktop portal failed: {error!r}") from error


def unwrap_variants(options: Options) -> dict[str, Any]:
    """Return `options` without the signatures of its values."""
    return {name: value for name, (_, value) in options.items()}


def _create_token() -> str:
    return f"gazedemo_{secrets.token_hex(8)}"
