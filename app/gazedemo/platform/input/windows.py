"""Input on Windows, through user32."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes import c_int32, c_size_t, c_uint16, c_uint32, wintypes
from typing import Any, override

from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import Display
from gazedemo.platform.input.driver import (
    FUNCTION_KEY_NAMES,
    InputDriver,
    KeyCombination,
    WarningCallback,
)

_INPUT_MOUSE = 0
_INPUT_KEYBOARD = 1
_KEYEVENTF_EXTENDEDKEY = 0x1
_KEYEVENTF_KEYUP = 0x2
_KEYEVENTF_UNICODE = 0x4
_LEFT_BUTTON_FLAGS = {True: 0x2, False: 0x4}  # MOUSEEVENTF_LEFTDOWN and MOUSEEVENTF_LEFTUP
_RIGHT_BUTTON_FLAGS = {True: 0x8, False: 0x10}
_MOUSEEVENTF_WHEEL = 0x800
_WHEEL_DELTA = 120
_SM_SWAPBUTTON = 23
_MAPVK_VK_TO_VSC = 0
_MOD_NOREPEAT = 0x4000
_WM_QUIT = 0x12
_WM_HOTKEY = 0x312
_HOTKEY_ID = 1
_HOTKEY_MODIFIER_FLAGS = {"alt": 0x1, "ctrl": 0x2, "shift": 0x4, "cmd": 0x8}
_LAYOUT_MODIFIER_FLAGS = {"shift": 0x100, "ctrl": 0x200, "alt": 0x400}  # of VkKeyScanExW
_EXTENDED_VIRTUAL_KEYS = {
    "page_up": 0x21,
    "page_down": 0x22,
    "end": 0x23,
    "home": 0x24,
    "left": 0x25,
    "up": 0x26,
    "right": 0x27,
    "down": 0x28,
    "delete": 0x2E,
    "cmd": 0x5B,
}
_VIRTUAL_KEYS = {
    "backspace": 0x08,
    "tab": 0x09,
    "enter": 0x0D,
    "shift": 0x10,
    "ctrl": 0x11,
    "alt": 0x12,
    "esc": 0x1B,
    "space": 0x20,
    **_EXTENDED_VIRTUAL_KEYS,
    **{name: 0x70 + index for index, name in enumerate(FUNCTION_KEY_NAMES)},
}


class _MouseInput(ctypes.Structure):
    _fields_ = (
        ("dx", c_int32),
        ("dy", c_int32),
        ("mouseData", c_int32),
        ("dwFlags", c_uint32),
        ("time", c_uint32),
        ("dwExtraInfo", c_size_t),
    )


class _KeyboardInput(ctypes.Structure):
    _fields_ = (
        ("wVk", c_uint16),
        ("wScan", c_uint16),
        ("dwFlags", c_uint32),
        ("time", c_uint32),
        ("dwExtraInfo", c_size_t),
    )


class _InputUnion(ctypes.Union):
    _fields_ = (("mi", _MouseInput), ("ki", _KeyboardInput))


class _Input(ctypes.Structure):
    _fields_ = (("type", c_uint32), ("value", _InputUnion))


def load_user32() -> Any:
    """Return a private handle of user32, with the signatures that `int` does not cover."""
    user32 = ctypes.CDLL("user32")  # 64-bit Windows has one calling convention
    user32.GetForegroundWindow.restype = wintypes.HWND
    user32.GetWindowThreadProcessId.argtypes = (wintypes.HWND, wintypes.LPDWORD)
    user32.GetKeyboardLayout.restype = wintypes.HKL
    user32.VkKeyScanExW.argtypes = (c_uint16, wintypes.HKL)
    user32.VkKeyScanExW.restype = ctypes.c_int16
    return user32


class WindowsDriver(InputDriver):
    """Positions are physical pixels, because Qt makes the process aware of each monitor's DPI."""

    def __init__(self, display: Display | None, on_warning: WarningCallback) -> None:
        super().__init__(display, on_warning)
        self._user32 = load_user32()
        self._hotkey_threads: list[threading.Thread] = []

    @override
    @classmethod
    def check_support(cls) -> str:
        return "Windows, through SendInput; programs that run as administrator ignore it"

    @override
    def get_position(self) -> tuple[float, float] | None:
        point = wintypes.POINT()
        if not self._user32.GetCursorPos(ctypes.pointer(point)):  # the lock screen or a UAC prompt
            return None
        return point.x, point.y

    @override
    def move_pointer(self, x: int, y: int) -> None:
        self._user32.SetCursorPos(x, y)

    @override
    def send_button(self, button: MouseButton, is_pressed: bool, click_number: int) -> None:
        # The flags name physical buttons, which the left-handed setting exchanges.
        is_swapped = bool(self._user32.GetSystemMetrics(_SM_SWAPBUTTON))
        is_left = (button is MouseButton.LEFT) != is_swapped
        flags = _LEFT_BUTTON_FLAGS if is_left else _RIGHT_BUTTON_FLAGS
        self._send_mouse_input(_MouseInput(dwFlags=flags[is_pressed]))

    @override
    def scroll_wheel(self, step_count: int) -> None:
        delta = step_count * _WHEEL_DELTA
        self._send_mouse_input(_MouseInput(mouseData=delta, dwFlags=_MOUSEEVENTF_WHEEL))

    @override
    def tap_keys(self, keys: KeyCombination) -> None:
        if keys.is_text:
            for code_unit in memoryview(keys.key.encode("utf-16-le")).cast("H"):
                self._send_chord([(0, code_unit, _KEYEVENTF_UNICODE)])
            return
        virtual_keys = self._find_virtual_keys(keys)
        if virtual_keys is None:
            self._on_warning("A shortcut was not sent, because the keyboard layout lacks its key.")
            return
        self._send_chord([self._describe_key(virtual_key) for virtual_key in virtual_keys])

    @override
    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        is_registered: Future[bool] = Future()
        arguments = (keys, callback, is_registered)
        thread = threading.Thread(
            target=self._run_hotkey, args=arguments, name="hotkey", daemon=True
        )
        thread.start()
        if is_registered.result():
            self._hotkey_threads.append(thread)
        else:
            self._warn_hotkey_in_use(keys)

    @override
    def close(self) -> None:
        for thread in self._hotkey_threads:
            if self._user32.PostThreadMessageW(thread.native_id, _WM_QUIT, None, None):
                thread.join()

    def _find_virtual_keys(self, keys: KeyCombination) -> list[int] | None:
        """Return the virtual keys to hold, in order, under the focused program's layout."""
        modifiers = list(keys.modifiers)
        if keys.key in _VIRTUAL_KEYS:
            virtual_key = _VIRTUAL_KEYS[keys.key]
        elif keys.key.isascii() and keys.key.isalnum():  # every layout has these virtual keys
            virtual_key = ord(keys.key.upper())
            if keys.key.isupper():
                modifiers.append("shift")
        else:
            user32 = self._user32
            thread_id = user32.GetWindowThreadProcessId(user32.GetForegroundWindow(), None)
            result = user32.VkKeyScanExW(ord(keys.key), user32.GetKeyboardLayout(thread_id))
            if result == -1:
                return None
            virtual_key = result & 0xFF
            modifiers += [name for name, flag in _LAYOUT_MODIFIER_FLAGS.items() if result & flag]
        return [*(_VIRTUAL_KEYS[name] for name in dict.fromkeys(modifiers)), virtual_key]

    def _describe_key(self, virtual_key: int) -> tuple[int, int, int]:
        scan_code = self._user32.MapVirtualKeyW(virtual_key, _MAPVK_VK_TO_VSC)
        is_extended = virtual_key in _EXTENDED_VIRTUAL_KEYS.values()
        return virtual_key, scan_code, _KEYEVENTF_EXTENDEDKEY if is_extended else 0

    def _send_chord(self, presses: list[tuple[int, int, int]]) -> None:
        """Press each (virtual key, scan code, flags), and release them in reverse order."""
        releases = [(key, scan, flags | _KEYEVENTF_KEYUP) for key, scan, flags in reversed(presses)]
        events = [_KeyboardInput(*fields) for fields in presses + releases]
        self._send_inputs([_Input(_INPUT_KEYBOARD, _InputUnion(ki=event)) for event in events])

    def _send_mouse_input(self, event: _MouseInput) -> None:
        self._send_inputs([_Input(_INPUT_MOUSE, _InputUnion(mi=event))])

    def _send_inputs(self, inputs: list[_Input]) -> None:
        self._user32.SendInput(len(inputs), (_Input * len(inputs))(*inputs), ctypes.sizeof(_Input))

    def _run_hotkey(
        self, keys: KeyCombination, callback: Callable[[], object], is_registered: Future[bool]
    ) -> None:
        """Register `keys`, and run a message loop: WM_HOTKEY goes to the registering thread."""
        user32 = self._user32
        message = wintypes.MSG()
        user32.PeekMessageW(ctypes.pointer(message), None, 0, 0, 0)  # creates the message queue
        virtual_keys = self._find_virtual_keys(keys)
        flags = _MOD_NOREPEAT + sum(_HOTKEY_MODIFIER_FLAGS[name] for name in keys.modifiers)
        if not virtual_keys or not user32.RegisterHotKey(None, _HOTKEY_ID, flags, virtual_keys[-1]):
            is_registered.set_result(False)
            return
        is_registered.set_result(True)
        while user32.GetMessageW(ctypes.pointer(message), None, 0, 0) > 0:
            if message.message == _WM_HOTKEY:
                callback()
        user32.UnregisterHotKey(None, _HOTKEY_ID)
