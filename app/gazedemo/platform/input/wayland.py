"""Input on Wayland, through the RemoteDesktop, ScreenCast and GlobalShortcuts portals."""

import logging
import math
import shutil
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import override
from uuid import UUID

from PySide6.QtGui import QImage, QScreen

from gazecore.errors import GazeError, MissingDependencyError
from gazecore.geometry import Rect
from gazecore.interaction.desktop import MouseButton
from gazecore.storage import atomic_write, get_data_directory, make_directory
from gazedemo.platform.display import Display, list_displays
from gazedemo.platform.input import xkb
from gazedemo.platform.input.driver import InputDriver, KeyCombination, WarningCallback
from gazedemo.platform.input.portal import (
    Options,
    Portal,
    PortalError,
    RequestDeniedError,
    unwrap_variants,
)
from gazedemo.platform.input.wayland_hotkeys import PortalHotkeys
from gazedemo.platform.input.wayland_keys import PortalKeyboard

logger = logging.getLogger(__name__)

_KEYBOARD_AND_POINTER = 0b11
_MONITOR_SOURCE = 1
_PERSIST_UNTIL_REVOKED = 2
_MIN_PERSISTENT_VERSION = 2  # of the RemoteDesktop portal
_MIN_RELATIVE_MOTION_PX = 0.1
_VERTICAL_AXIS = 0
_BUTTON_CODES = {MouseButton.LEFT: 0x110, MouseButton.RIGHT: 0x111}  # evdev's
_RESTORE_TIMEOUT_S = 5
_CAPTURE_TIMEOUT_S = 8
_ENCODING_PIPELINE = "videoconvert ! video/x-raw,format=RGB ! pngenc compression-level=0 ! fdsink"
_GSTREAMER_ELEMENTS = ("pipewiresrc", "videoconvert", "pngenc")
_GSTREAMER_REMEDY = (
    "the magnifier needs GStreamer on Wayland; on Debian or Ubuntu: "
    "apt install gstreamer1.0-tools gstreamer1.0-pipewire gstreamer1.0-plugins-good"
)
_PORTAL_REMEDY = (
    "this Wayland desktop has no RemoteDesktop portal: install xdg-desktop-portal with "
    "xdg-desktop-portal-gnome or xdg-desktop-portal-kde, or log in to an X11 session"
)
_DENIAL_REMEDY = (
    "the desktop did not grant remote control: start again, allow remote interaction, and share "
    "the calibrated monitor"
)


@dataclass(frozen=True)
class _Session:
    """A started RemoteDesktop session, with the ScreenCast stream of the controlled monitor."""

    handle: str
    node_id: int
    size: tuple[int, int]  # in the compositor's logical pixels
    motion_scale: float  # the units of an absolute motion in one logical pixel


class WaylandDriver(InputDriver):
    """Controls `display` alone. A position is its origin plus an offset in its physical pixels.

    The consent dialog does not block: `get_position` returns None until it is answered, and raises
    `PortalError` after a denial, or once the desktop has ended the session.
    """

    can_read_position = False

    def __init__(self, display: Display | None, on_warning: WarningCallback) -> None:
        super().__init__(display, on_warning)
        displays = list_displays()
        display = display or displays[0]
        self._screen_rect = Rect(*display.origin, *display.size_px)
        self._screen_count = len(displays)
        self._position: tuple[float, float] = display.origin
        self._has_ended = False
        self._portal = Portal()
        try:
            self._portal.register_application()
            _check_requirements(self._portal)
        except GazeError:
            self._portal.close()
            raise
        self._hotkeys = PortalHotkeys(self._portal)
        self._keyboard = PortalKeyboard(self._portal, self._send_key_event)
        self._restore_token = _pop_restore_token()
        self._session = _run_in_thread(self._start_session)

    @override
    @classmethod
    def check_support(cls) -> str:
        with closing(Portal()) as portal:
            _check_requirements(portal)
            can_persist = portal.get_version("RemoteDesktop") >= _MIN_PERSISTENT_VERSION
            has_shortcuts = portal.get_version("GlobalShortcuts") > 0
        for element in _GSTREAMER_ELEMENTS:
            if subprocess.run(["gst-inspect-1.0", "--exists", element]).returncode:
                raise MissingDependencyError(_GSTREAMER_REMEDY)
        notes = ["Wayland, through the RemoteDesktop portal"]
        if not can_persist:
            notes.append("it asks at each start, until you upgrade to xdg-desktop-portal 1.18")
        if not has_shortcuts:
            notes.append("hotkeys need the GlobalShortcuts portal of GNOME 48 or KDE Plasma 6")
        return "; ".join(notes)

    @override
    def get_position(self) -> tuple[float, float] | None:
        if not self._session.done():
            return None
        self._session.result()
        if self._has_ended:
            raise PortalError("the desktop has ended remote control: start it again")
        return self._position

    @override
    def move_pointer(self, x: int, y: int) -> None:
        if session := self._get_active_session():
            self._position = (x, y)
            rect = self._screen_rect
            width, height = session.size
            logical_x = min(max((x - rect.left) * width / rect.width, 0.0), width - 1.0)
            logical_y = min(max((y - rect.top) * height / rect.height, 0.0), height - 1.0)
            # Mutter takes physical pixels, but the portal rejects a position beyond the logical
            # size. On a scaled monitor, a relative motion covers the remainder.
            scale = session.motion_scale
            stream_x = min(logical_x * scale, width - 1.0)
            stream_y = min(logical_y * scale, height - 1.0)
            self._notify("PointerMotionAbsolute", "udd", session.node_id, stream_x, stream_y)
            remainder = (logical_x - stream_x / scale, logical_y - stream_y / scale)
            if max(remainder) > _MIN_RELATIVE_MOTION_PX:
                self._notify("PointerMotion", "dd", *remainder)

    @override
    def send_button(self, button: MouseButton, is_pressed: bool, click_number: int) -> None:
        self._notify("PointerButton", "iu", _BUTTON_CODES[button], int(is_pressed))

    @override
    def scroll_wheel(self, step_count: int) -> None:
        self._notify("PointerAxisDiscrete", "ui", _VERTICAL_AXIS, -step_count)

    @override
    def tap_keys(self, keys: KeyCombination) -> None:
        if not self._keyboard.tap_keys(keys):
            self._on_warning("A key was not typed: switch to a keyboard layout that has it.")

    @override
    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        self._hotkeys.add_hotkey(keys, description, callback)
        _run_in_thread(self._bind_hotkeys)

    @override
    def capture_screen(self, screen: QScreen) -> Future[QImage]:
        return _run_in_thread(self._read_frame)

    @override
    def close(self) -> None:
        self._has_ended = True
        if self._restore_token:  # it is spent, so the grant is lost unless its successor arrives
            wait([self._session], _RESTORE_TIMEOUT_S)
        self._portal.close()

    def _get_active_session(self) -> _Session | None:
        if self._has_ended or not self._session.done() or self._session.exception():
            return None
        return self._session.result()

    def _send_key_event(self, event_name: str, code: int, is_pressed: bool) -> None:
        self._notify(event_name, "iu", code, int(is_pressed))

    def _notify(self, event_name: str, signature: str, *arguments: object) -> None:
        """Send one event, and wait for the reply: the portal may reorder concurrent calls."""
        if session := self._get_active_session():
            name = f"RemoteDesktop.Notify{event_name}"
            try:
                self._portal.call_method(name, "oa{sv}" + signature, session.handle, {}, *arguments)
            except PortalError as error:
                logger.warning("%s", error)
                self._has_ended = True

    def _start_session(self) -> _Session:
        portal = self._portal
        handle = portal.create_session("RemoteDesktop")
        portal.subscribe_signal("Session.Closed", self._mark_ended, handle)
        device_options: Options = {"types": ("u", _KEYBOARD_AND_POINTER)}
        if portal.get_version("RemoteDesktop") >= _MIN_PERSISTENT_VERSION:
            device_options["persist_mode"] = ("u", _PERSIST_UNTIL_REVOKED)
            if self._restore_token:
                device_options["restore_token"] = ("s", self._restore_token)
        source_options: Options = {"types": ("u", _MONITOR_SOURCE), "multiple": ("b", True)}
        try:
            portal.run_request("RemoteDesktop.SelectDevices", "o", handle, **device_options)
            portal.run_request("ScreenCast.SelectSources", "o", handle, **source_options)
            results = portal.run_request("RemoteDesktop.Start", "os", handle, "")
        except RequestDeniedError as error:
            raise RequestDeniedError(_DENIAL_REMEDY) from error
        session = self._select_stream(handle, results.get("streams", []))
        if session is None or ~results.get("devices", 0) & _KEYBOARD_AND_POINTER:
            raise RequestDeniedError(_DENIAL_REMEDY)
        if token := results.get("restore_token"):
            self._save_restore_token(token)
        return session

    def _select_stream(self, handle: str, streams: list[tuple[int, Options]]) -> _Session | None:
        """Return the stream of the controlled monitor. Another one would misdirect every click."""
        rect = self._screen_rect
        for node_id, options in streams:
            properties = unwrap_variants(options)
            if "size" not in properties:
                continue
            scale = properties["size"][0] / rect.width
            # Qt's origin is in logical pixels on Wayland, and in physical ones on Xwayland.
            origins = [(rect.left, rect.top), (rect.left * scale, rect.top * scale)]
            position = properties.get("position", (math.inf, math.inf))
            if self._screen_count == 1 or any(
                math.dist(position, origin) < 2 for origin in origins
            ):
                motion_scale = self._portal.read_mutter_scale(position)
                return _Session(handle, node_id, properties["size"], motion_scale)
        return None

    def _save_restore_token(self, token: str) -> None:
        try:
            make_directory(get_data_directory())
            with atomic_write(_get_token_path()) as file:
                file.write(token.encode())
        except GazeError as error:
            self._on_warning(f"The desktop will ask for permission again: {error}")

    def _mark_ended(self, _details: object) -> None:
        self._has_ended = True

    def _bind_hotkeys(self) -> None:
        if self._session.exception():  # this also waits, so that one dialog is shown at a time
            return
        for keys in self._hotkeys.bind_hotkeys():
            if not self._has_ended:
                self._on_warning(f"{keys} is unavailable, because the desktop did not grant it.")

    def _read_frame(self) -> QImage:
        """Read one frame of the stream into memory. The Screenshot portal would write a file."""
        session = self._get_active_session()
        if session is None:
            return QImage()
        try:
            (remote,) = self._portal.call_method(
                "ScreenCast.OpenPipeWireRemote", "oa{sv}", session.handle, {}
            )
            with remote:
                source = f"pipewiresrc fd={remote.fileno()} path={session.node_id} num-buffers=1"
                pipeline = f"{source} ! {_ENCODING_PIPELINE}"
                result = subprocess.run(
                    ["gst-launch-1.0", "--quiet", *pipeline.split()],
                    pass_fds=[remote.fileno()],
                    capture_output=True,
                    check=True,
                    timeout=_CAPTURE_TIMEOUT_S,
                )
        except (PortalError, OSError, subprocess.SubprocessError) as error:
            logger.warning("cannot capture the screen: %s", error)
            self._on_warning(
                "The screen cannot be captured: `gazedemo doctor` names what is missing."
            )
            return QImage()
        return QImage.fromData(result.stdout)


def _check_requirements(portal: Portal) -> None:
    xkb.load_library()
    if not (portal.get_version("RemoteDesktop") and portal.get_version("ScreenCast")):
        raise PortalError(_PORTAL_REMEDY)
    if not (shutil.which("gst-launch-1.0") and shutil.which("gst-inspect-1.0")):
        raise MissingDependencyError(_GSTREAMER_REMEDY)


def _get_token_path() -> Path:
    return get_data_directory() / "remote_desktop_token"


def _pop_restore_token() -> str | None:
    """Read and delete the stored grant. A token is valid once, and the portal requires a UUID."""
    with suppress(OSError, ValueError):
        token = _get_token_path().read_text()
        _get_token_path().unlink()
        UUID(token)
        return token
    return None


def _run_in_thread[T](function: Callable[[], T]) -> Future[T]:
    """Run `function` on a daemon thread. An executor's thread would delay the exit for a dialog."""
    future: Future[T] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run_function, name="portal", daemon=True).start()
    return future
