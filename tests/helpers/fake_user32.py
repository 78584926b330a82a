"""A fake of Windows' user32, after the Win32 reference."""

import struct
import threading
from queue import Queue

_INPUT_SIZE = 40  # sizeof(INPUT) on 64-bit Windows
_KEY_NAMES = {0x08: "backspace", 0x0D: "enter", 0x25: "left", 0xBB: "=", 0x77: "f8"}
_MODIFIER_NAMES = {0x10: "shift", 0x11: "ctrl", 0x12: "alt", 0x5B: "cmd"}
_HOTKEY_FLAGS = {"alt": 1, "ctrl": 2, "shift": 4, "cmd": 8}
_BUTTON_FLAGS = {0x2: (0, True), 0x4: (0, False), 0x8: (1, True), 0x10: (1, False)}
_WM_QUIT = 0x12
_WM_HOTKEY = 0x312


class FakeUser32:
    """Applies input to `desktop`. It decodes `INPUT` from its bytes, so the layout is checked."""

    def __init__(self, desktop):
        self.desktop = desktop
        self.are_buttons_swapped = False
        self.hotkey_threads = {}  # the thread ID, by modifier flags and virtual key
        self._message_queues = {}  # by thread ID
        self._pending_code_units = b""

    def GetCursorPos(self, point):
        if self.desktop.is_locked:  # the call needs the input desktop
            return 0
        point.contents.x, point.contents.y = self.desktop.position
        return 1

    def SetCursorPos(self, x, y):
        self.desktop.position = (x, y)

    def GetSystemMetrics(self, index):
        return {23: self.are_buttons_swapped}[index]

    def MapVirtualKeyW(self, virtual_key, map_type):
        return 1

    def GetForegroundWindow(self):
        return 1

    def GetWindowThreadProcessId(self, window, process_id):
        return 1

    def GetKeyboardLayout(self, thread_id):
        return 1

    def VkKeyScanExW(self, code_unit, layout):
        return {"=": 0xBB, "+": 0x1BB}.get(chr(code_unit), -1)

    def SendInput(self, count, inputs, size):
        assert size == _INPUT_SIZE
        for input_type, data in struct.iter_unpack("<I4x32s", bytes(inputs)[: count * size]):
            if input_type == 0:
                self._apply_mouse_input(*struct.unpack_from("<8xiI", data))
            else:
                self._apply_keyboard_input(*struct.unpack_from("<H2sI", data))

    def RegisterHotKey(self, window, hotkey_id, flags, virtual_key):
        thread_id = threading.get_native_id()
        return self.hotkey_threads.setdefault((flags & 0xF, virtual_key), thread_id) == thread_id

    def UnregisterHotKey(self, window, hotkey_id):
        for hotkey, thread_id in list(self.hotkey_threads.items()):
            if thread_id == threading.get_native_id():
                del self.hotkey_threads[hotkey]

    def PeekMessageW(self, message, window, first, last, flags):
        self._message_queues[threading.get_native_id()] = Queue()

    def GetMessageW(self, message, window, first, last):
        message.contents.message = self._message_queues[threading.get_native_id()].get()
        return int(message.contents.message != _WM_QUIT)

    def PostThreadMessageW(self, thread_id, message, first_parameter, second_parameter):
        self._message_queues[thread_id].put(message)
        return 1

    def _apply_mouse_input(self, wheel_delta, flags):
        if flags == 0x800:
            self.desktop.scrolled_line_count += 3 * wheel_delta // 120
            return
        index, is_pressed = _BUTTON_FLAGS[flags]
        names = ("right", "left") if self.are_buttons_swapped else ("left", "right")
        self.desktop.receive_button(names[index], is_pressed)

    def _apply_keyboard_input(self, virtual_key, code_unit, flags):
        desktop = self.desktop
        if flags & 0x2:
            desktop.held_keys.remove(virtual_key)
            return
        desktop.held_keys.add(virtual_key)
        if flags & 0x4:
            assert virtual_key == 0
            self._pending_code_units += code_unit
            if not 0xD8 <= code_unit[1] <= 0xDB:  # not a high surrogate
                desktop.text += self._pending_code_units.decode("utf-16-le")
                self._pending_code_units = b""
        elif virtual_key == 0x20:
            desktop.text += " "
        elif virtual_key not in _MODIFIER_NAMES:
            self._press_key(virtual_key, is_extended=flags & 0x1)

    def _press_key(self, virtual_key, is_extended):
        modifiers = [name for key, name in _MODIFIER_NAMES.items() if key in self.desktop.held_keys]
        hotkey = (sum(_HOTKEY_FLAGS[name] for name in modifiers), virtual_key)
        if hotkey in self.hotkey_threads:
            self.PostThreadMessageW(self.hotkey_threads[hotkey], _WM_HOTKEY, None, None)
            return
        name = _KEY_NAMES.get(virtual_key, chr(virtual_key).lower())
        if name == "left" and not is_extended:
            name = "keypad_left"
        self.desktop.receive_shortcut(name, modifiers)
