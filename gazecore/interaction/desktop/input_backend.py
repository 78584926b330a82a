"""The interface to the system's pointer and keyboard."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol


class MouseButton(Enum):
    """A button of the system pointer."""

    LEFT = auto()
    RIGHT = auto()


class InputBackend(Protocol):
    """Injects input events. Positions are in desktop coordinates."""

    def get_position(self) -> tuple[float, float] | None:
        """Return the pointer's position, or None while the system accepts no input.

        That is the case on a lock screen, and while a permission dialog is open.
        """

    def move_pointer(self, x: float, y: float) -> None:
        """Set the pointer's position."""

    def click_button(self, button: MouseButton, click_count: int) -> None:
        """Press and release `button`, `click_count` times."""

    def press_button(self) -> None:
        """Hold the left button down."""

    def release_button(self) -> None:
        """Release the left button if `press_button` is holding it."""

    def scroll_wheel(self, step_count: int) -> None:
        """Scroll up by `step_count` wheel notches, or down if it is negative."""

    def tap_key(self, key: str, modifiers: Sequence[str] = ()) -> None:
        """Type a character or a named key, while `modifiers` (ctrl, alt, shift, cmd) are held.

        The names are enter, space, backspace, delete, tab, esc, left, right, up, down, home, end,
        page_up, page_down and f1 to f12. A character without `modifiers` arrives as that text
        under any keyboard layout.
        """
