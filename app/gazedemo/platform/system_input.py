"""The system's pointer, keyboard, hotkeys and screen capture, on every platform."""

import atexit
import logging
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from PySide6.QtGui import QImage, QScreen

from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import Display
from gazedemo.platform.input.driver import InputDriver, KeyCombination, WarningCallback

logger = logging.getLogger(__name__)

_PAUSE_KEYS = KeyCombination("p", ("ctrl", "alt"))
PAUSE_KEYS_NAME = str(_PAUSE_KEYS)
_CHARACTER_KEY_NAMES = {" ": "space", "\n": "enter", "\t": "tab"}


def check_input_support() -> str:
    """Describe this system's input mechanism, without showing a permission prompt.

    Raises `MissingDependencyError`, with the remedy, for a missing permission, portal or library.
    """
    return _select_driver_type().check_support()


class SystemInput:
    """The `InputBackend` of the real desktop. Positions are physical pixels, or points on macOS.

    The constructor asks for the permissions, and raises as `check_input_support` does. Wayland
    grants control of one `display`, by default the primary one. `on_warning` receives each problem
    that leaves the rest usable. The callbacks may run on another thread.
    """

    def __init__(
        self,
        on_pause_hotkey: Callable[[], object],
        display: Display | None = None,
        on_warning: WarningCallback = logger.warning,
    ) -> None:
        self._driver = _select_driver_type()(display, on_warning)
        self._is_button_pressed = False
        self._is_closed = False
        atexit.register(self.close)
        self._driver.add_hotkey(_PAUSE_KEYS, "Pause or resume gaze control", on_pause_hotkey)

    @property
    def can_read_position(self) -> bool:
        """Whether `get_position` reflects the real mouse, which it cannot on Wayland."""
        return self._driver.can_read_position

    def get_position(self) -> tuple[float, float] | None:
        return self._driver.get_position()

    def move_pointer(self, x: float, y: float) -> None:
        self._driver.move_pointer(round(x), round(y))

    def click_button(self, button: MouseButton, click_count: int) -> None:
        for click_number in range(1, click_count + 1):
            self._driver.send_button(button, True, click_number)
            self._driver.send_button(button, False, click_number)

    def press_button(self) -> None:
        self._is_button_pressed = True
        self._driver.send_button(MouseButton.LEFT, True, click_number=1)

    def release_button(self) -> None:
        if self._is_button_pressed:
            self._is_button_pressed = False
            self._driver.send_button(MouseButton.LEFT, False, click_number=1)

    def scroll_wheel(self, step_count: int) -> None:
        self._driver.scroll_wheel(step_count)

    def tap_key(self, key: str, modifiers: Sequence[str] = ()) -> None:
        self._driver.tap_keys(_create_combination(key, modifiers))

    def add_hotkey(
        self, key: str, modifiers: Sequence[str], description: str, callback: Callable[[], object]
    ) -> None:
        """Call `callback` for each press of a combination as in `tap_key`, until `close`.

        Wayland shows `description` when it asks the user to confirm the combination.
        """
        self._driver.add_hotkey(_create_combination(key, modifiers), description, callback)

    def capture_screen(self, screen: QScreen) -> Future[QImage]:
        """Start a screenshot, which stays in memory. It is a null image if the capture fails."""
        return self._driver.capture_screen(screen)

    def close(self) -> None:
        """Release the mouse button, the hotkeys and the session. Further calls do nothing."""
        if self._is_closed:
            return
        self._is_closed = True
        atexit.unregister(self.close)
        self.release_button()
        self._driver.close()


def is_wayland_session() -> bool:
    """Return whether the desktop is a Wayland compositor, even if Qt runs on its Xwayland."""
    return bool(os.getenv("WAYLAND_DISPLAY")) or os.getenv("XDG_SESSION_TYPE") == "wayland"


def _create_combination(key: str, modifiers: Sequence[str]) -> KeyCombination:
    return KeyCombination(_CHARACTER_KEY_NAMES.get(key, key), tuple(dict.fromkeys(modifiers)))


def _select_driver_type() -> type[InputDriver]:
    """Import the driver of this system only, because each has its own dependencies."""
    if sys.platform == "win32":
        from gazedemo.platform.input.windows import WindowsDriver

        return WindowsDriver
    if sys.platform == "darwin":
        from gazedemo.platform.input.macos import MacosDriver

        return MacosDriver
    if is_wayland_session():
        from gazedemo.platform.input.wayland import WaylandDriver

        return WaylandDriver
    from gazedemo.platform.input.x11 import X11Driver

    return X11Driver
