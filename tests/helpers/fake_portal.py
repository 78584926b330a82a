"""A fake XDG desktop portal on a private D-Bus session, which behaves as GNOME 48's does."""

import socket
import subprocess
import threading
import uuid
from contextlib import suppress

from jeepney import (
    DBusAddress,
    HeaderFields,
    MessageType,
    message_bus,
    new_error,
    new_method_return,
    new_signal,
)
from jeepney.io.threading import ReceiveStopped, open_dbus_connection

from gazedemo.platform.input import xkb

_PATH = "/org/freedesktop/portal/desktop"
_SESSION_PATH = f"{_PATH}/session/1/remote"
_SHORTCUT_SESSION_PATH = f"{_PATH}/session/1/shortcuts"
_BUTTON_NAMES = {0x110: "left", 0x111: "right"}
_MODIFIER_NAMES = ("ctrl", "alt", "shift", "cmd")
_LAYOUT_CHARACTERS = {"us": "".join(map(chr, range(32, 127))), "ru": "жя 0123456789"}
_US_CHARACTERS_BY_KEYCODE = {44: "z"}
_KEY_KEYBOARD = 374
# The standard session configuration would start the machine's real portal on demand.
_BUS_CONFIG = """<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class FakePortal:
    """Applies input to `desktop`. The consent dialog stays open while `answer` is None."""

    def __init__(self, desktop, stream_size, directory):
        self.desktop = desktop
        self.versions = {"RemoteDesktop": 2, "ScreenCast": 5, "GlobalShortcuts": 1}
        self.streams = [(40, {"position": ("(ii)", (0, 0)), "size": ("(ii)", stream_size)})]
        self.scale = 1.0
        self.layouts = ["us", "ru"]
        self.answer = 0  # the response code: 0 for Share, and 1 for Cancel
        self.granted_devices = 3
        self.dialog_count = 0
        self.motion_node_id = None
        self._remote_socket = socket.socket(socket.AF_UNIX)
        self._valid_token = None
        self._device_options = {}
        self._shortcuts = []
        self._code_point_digits = None
        config_path = directory / "bus.conf"
        config_path.write_text(_BUS_CONFIG)
        command = ["dbus-daemon", f"--config-file={config_path}", "--print-address"]
        self._daemon = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self._daemon.stdout.readline().strip()
        self._connection = open_dbus_connection(self.address, enable_fds=True, auth_timeout=30)
        for name in ("org.freedesktop.portal.Desktop", "org.gnome.Mutter.DisplayConfig"):
            self._connection.send(message_bus.RequestName(name))
            while self._connection.receive().header.message_type is not MessageType.method_return:
                pass
        self._thread = threading.Thread(target=self._serve_calls, daemon=True)
        self._thread.start()

    def close(self):
        self._connection.interrupt()
        self._thread.join()
        self._connection.close()
        self._remote_socket.close()
        self._daemon.terminate()
        self._daemon.wait()
        self._daemon.stdout.close()

    def end_session(self):
        """Do what the stop button in GNOME's top bar does."""
        self._emit_signal(_SESSION_PATH, "Session", "Closed", "a{sv}", {})

    @property
    def shortcut_count(self):
        return len(self._shortcuts)

    def _serve_calls(self):
        with suppress(ReceiveStopped):
            while True:
                message = self._connection.receive()
                if message.header.message_type is MessageType.method_call:
                    self._dispatch_call(message)

    def _dispatch_call(self, call):
        fields = call.header.fields
        interface = fields[HeaderFields.interface].rpartition(".")[2]
        method = fields[HeaderFields.member]
        try:
            if method.startswith("Notify"):
                self._apply_event(method.removeprefix("Notify"), *call.body[2:])
                reply = new_method_return(call)
            else:
                reply = self._handle_call(call, interface, method)
        except (KeyError, ValueError) as error:
            reply = new_error(call, "org.freedesktop.DBus.Error.InvalidArgs", "s", (str(error),))
        self._connection.send(reply)

    def _handle_call(self, call, interface, method):
        match method:
            case "Register" | "Close":
                return new_method_return(call)
            case "Get":
                version = self.versions[call.body[0].rpartition(".")[2]]
                return new_method_return(call, "v", (("u", version),))
            case "GetCurrentState":
                state = (1, [], [(0, 0, self.scale)], {"layout-mode": ("u", 1)})
                return new_method_return(call, "uasa(iid)a{sv}", state)
            case "ReadAll":
                settings = {
                    "sources": ("a(ss)", [("xkb", layout) for layout in self.layouts]),
                    "mru-sources": ("a(ss)", [("xkb", self.desktop.layout)]),
                }
                return new_method_return(call, "a{sa{sv}}", ({call.body[0][0]: settings},))
            case "OpenPipeWireRemote":
                return new_method_return(call, "h", (self._remote_socket,))
        options = {name: value for name, (_, value) in call.body[-1].items()}
        sender = call.header.fields[HeaderFields.sender][1:].replace(".", "_")
        path = f"{_PATH}/request/{sender}/{options['handle_token']}"
        status, results = self._run_request(interface, method, call.body, options)
        if status is not None:
            self._emit_signal(path, "Request", "Response", "ua{sv}", status, results)
        return new_method_return(call, "o", (path,))

    def _run_request(self, interface, method, arguments, options):
        version = self.versions[interface]
        match method:
            case "CreateSession":
                path = _SESSION_PATH if interface == "RemoteDesktop" else _SHORTCUT_SESSION_PATH
                return 0, {"session_handle": ("s", path)}
            case "SelectDevices":
                uuid.UUID(options.get("restore_token", uuid.uuid4().hex))
                self._device_options = options if version >= 2 else {}
            case "SelectSources" if "persist_mode" in options:
                raise ValueError("Remote desktop sessions cannot persist")
            case "Start":
                return self._start_session()
            case "BindShortcuts":
                self._shortcuts = arguments[1]  # GNOME replaces the application's whole set
                return 2, {}  # as GNOME 48 does after a success
            case "ListShortcuts":
                return 0, {"shortcuts": ("a(sa{sv})", self._shortcuts)}
        return 0, {}

    def _start_session(self):
        if self._device_options.get("restore_token", "") != self._valid_token:
            self.dialog_count += 1
            if self.answer != 0:
                return self.answer, {}
        results = {"devices": ("u", self.granted_devices), "streams": ("a(ua{sv})", self.streams)}
        if self._device_options.get("persist_mode") == 2:
            self._valid_token = str(uuid.uuid4())  # each token is valid once
            results["restore_token"] = ("s", self._valid_token)
        return 0, results

    def _apply_event(self, name, *arguments):
        desktop = self.desktop
        match name, arguments:
            case "PointerMotionAbsolute", (node_id, x, y):
                width, height = dict(self.streams)[node_id]["size"][1]
                if not (0 <= x < width and 0 <= y < height):
                    raise ValueError("Invalid position")
                self.motion_node_id = node_id
                desktop.position = (x / self.scale, y / self.scale)
            case "PointerMotion", (dx, dy):
                desktop.position = (desktop.position[0] + dx, desktop.position[1] + dy)
            case "PointerButton", (code, state):
                desktop.receive_button(_BUTTON_NAMES[code], bool(state))
            case "PointerAxisDiscrete", (0, step_count):  # positive is down
                desktop.scrolled_line_count -= 3 * step_count
            case "KeyboardKeycode", (code, 1) if code == _KEY_KEYBOARD:
                desktop.layout = next(name for name in self.layouts if name != desktop.layout)
            case "KeyboardKeycode", (code, state) if code != _KEY_KEYBOARD:
                self._apply_key(_US_CHARACTERS_BY_KEYCODE[code], state)
            case "KeyboardKeysym", (keysym, state):
                keys = (*xkb.KEYSYM_NAMES, *_LAYOUT_CHARACTERS[desktop.layout])
                # Mutter drops a keysym that the active layout lacks.
                if key := next((key for key in keys if xkb.get_keysym(key) == keysym), None):
                    self._apply_key(key, state)

    def _apply_key(self, key, is_pressed):
        desktop = self.desktop
        if not is_pressed:
            desktop.held_keys.remove(key)
            return
        desktop.held_keys.add(key)
        modifiers = [name for name in _MODIFIER_NAMES if name in desktop.held_keys]
        trigger = "+".join([*map(str.upper, modifiers), xkb.KEYSYM_NAMES.get(key, key)])
        if key in _MODIFIER_NAMES:
            return
        if trigger == "CTRL+SHIFT+u":
            self._code_point_digits = ""
        elif self._code_point_digits is not None and key == "space":
            desktop.text += chr(int(self._code_point_digits, 16))
            self._code_point_digits = None
        elif self._code_point_digits is not None:
            self._code_point_digits += key
        elif shortcut_id := self._find_shortcut(trigger):
            body = (_SHORTCUT_SESSION_PATH, shortcut_id, 0, {})
            self._emit_signal(_PATH, "GlobalShortcuts", "Activated", "osta{sv}", *body)
        elif modifiers or (len(key) > 1 and key != "space"):
            desktop.receive_shortcut(key, modifiers)
        else:
            desktop.text += " " if key == "space" else key

    def _find_shortcut(self, trigger):
        ids = {options["preferred_trigger"][1]: name for name, options in self._shortcuts}
        return ids.get(trigger)

    def _emit_signal(self, path, interface, name, signature, *body):
        address = DBusAddress(path, interface=f"org.freedesktop.portal.{interface}")
        self._connection.send(new_signal(address, name, signature, body))
