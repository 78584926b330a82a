"""The interface that each system's input driver implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from PySide6.QtGui import QImage, QScreen

from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.display import Display

type WarningCallback = Callable[[str], object]

MODIFIER_NAMES = ("ctrl", "alt", "shift", "cmd")
FUNCTION_KEY_NAMES = tuple(f"f{number}" for number in range(1, 13))
KEY_NAMES = (
    *("enter", "space", "backspace", "delete", "tab", "esc"),
    *("left", "right", "up", "down", "home", "end", "page_up", "page_down"),
    *FUNCTION_KEY_NAMES,
)


@dataclass(frozen=True)
class KeyCombination:
    """A printable character or one of `KEY_NAMES`, with any of `MODIFIER_NAMES`."""

    key: str
    modifiers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        is_character = len(self.key) == 1 and self.key >= " "
        if not is_character and self.key not in KEY_NAMES:
            raise ValueError(f"key must be one character or one of {KEY_NAMES}, not {self.key!r}")
        if not set(self.modifiers).issubset(MODIFIER_NAMES):
            raise ValueError(f"modifiers must be among {MODIFIER_NAMES}, not {self.modifiers}")

    def __str__(self) -> str:
        return "+".join(name.capitalize() for name in (*self.modifiers, self.key))

    @property
    def is_text(self) -> bool:
        """Whether this inserts `key` as text, and is neither a shortcut nor a named key."""
        return len(self.key) == 1 and not self.modifiers


class InputDriver(ABC):
    """Translates input events to one system's calls. Positions are in desktop coordinates.

    The constructor raises `MissingDependencyError`, with the remedy, if the system refuses input.
    A driver calls `on_warning`, on any thread, with a problem that leaves the rest usable.
    """

    can_read_position = True  # whether `get_position` reflects the real mouse

    def __init__(self, display: Display | None, on_warning: WarningCallback) -> None:
        self._on_warning = on_warning

    @classmethod
    @abstractmethod
    def check_support(cls) -> str:
        """Describe the mechanism, or raise as the constructor does. This never shows a prompt."""

    @abstractmethod
    def get_position(self) -> tuple[float, float] | None:
        """Return the pointer's position, or None while the system accepts no input."""

    @abstractmethod
    def move_pointer(self, x: int, y: int) -> None:
        """Set the pointer's position."""

    @abstractmethod
    def send_button(self, button: MouseButton, is_pressed: bool, click_number: int) -> None:
        """Press or release `button`. `click_number` is 2 in the second click of a double click."""

    @abstractmethod
    def scroll_wheel(self, step_count: int) -> None:
        """Scroll up by `step_count` wheel notches, or down if it is negative."""

    @abstractmethod
    def tap_keys(self, keys: KeyCombination) -> None:
        """Press and release `keys`. Text must not depend on the keyboard layout."""

    @abstractmethod
    def add_hotkey(
        self, keys: KeyCombination, description: str, callback: Callable[[], object]
    ) -> None:
        """Call `callback`, on any thread, once for each real or injected press of `keys`."""

    def capture_screen(self, screen: QScreen) -> Future[QImage]:
        """Start a screenshot of `screen`. The result is a null image if the capture fails."""
        screenshot: Future[QImage] = Future()
        screenshot.set_result(screen.grabWindow(0).toImage())
        return screenshot

    @abstractmethod
    def close(self) -> None:
        """Remove the hotkeys, and undo every change to the system."""

    def _warn_hotkey_in_use(self, keys: KeyCombination) -> None:
        self._on_warning(f"{keys} is unavailable, because another program has registered it.")
