"""The desktop actions, and the layout of their buttons. A button's name is its action."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum, auto

from gazecore.geometry import Rect
from gazecore.interaction.target import DELIBERATE_DWELL_MULTIPLIER, Target, create_grid

TOOLBAR_WIDTH_FRACTION = 0.08
_GAP_PX = 4


class DesktopAction(StrEnum):
    """A command of the desktop pointer. `DROP`, the second half of `DRAG`, has no button."""

    LEFT_CLICK = auto()
    TOGGLE_REPEAT = auto()
    RIGHT_CLICK = auto()
    DOUBLE_CLICK = auto()
    DRAG = auto()
    DROP = auto()
    SCROLL = auto()
    SCROLL_UP = auto()
    SCROLL_DOWN = auto()
    END_SCROLL = auto()
    TOGGLE_KEYBOARD = auto()
    PAUSE = auto()
    RESUME = auto()
    EXIT = auto()


_TOOLBAR_ACTIONS = (
    DesktopAction.LEFT_CLICK,
    DesktopAction.TOGGLE_REPEAT,
    DesktopAction.RIGHT_CLICK,
    DesktopAction.DOUBLE_CLICK,
    DesktopAction.DRAG,
    DesktopAction.SCROLL,
    DesktopAction.TOGGLE_KEYBOARD,
    DesktopAction.PAUSE,
)
_SCROLL_ACTIONS = (DesktopAction.SCROLL_UP, DesktopAction.END_SCROLL, DesktopAction.SCROLL_DOWN)


def create_toolbar(screen: Rect) -> list[Target]:
    """Return the action buttons, in a column at the right edge of `screen`."""
    return _create_column(screen, TOOLBAR_WIDTH_FRACTION, _TOOLBAR_ACTIONS)


def create_paused_toolbar(screen: Rect) -> list[Target]:
    """Return `EXIT` at the top of the toolbar, and `RESUME` at the position of `PAUSE`."""
    first_button, *_, last_button = create_toolbar(screen)
    multiplier = DELIBERATE_DWELL_MULTIPLIER
    return [
        replace(first_button, name=DesktopAction.EXIT, dwell_multiplier=multiplier),
        replace(last_button, name=DesktopAction.RESUME, dwell_multiplier=multiplier),
    ]


def create_scroll_buttons(screen: Rect) -> list[Target]:
    """Return the buttons that replace the toolbar during scrolling."""
    return _create_column(screen, 2 * TOOLBAR_WIDTH_FRACTION, _SCROLL_ACTIONS)


def _create_column(
    screen: Rect, width_fraction: float, actions: Sequence[DesktopAction]
) -> list[Target]:
    width_px = width_fraction * screen.width
    cells = create_grid(width_px, screen.height, 1, len(actions), _GAP_PX)
    return [
        replace(cell, name=action, left=cell.left + screen.width - width_px)
        for action, cell in zip(actions, cells, strict=True)
    ]
