"""The simulated desktop: window layouts, a slow accessibility tree and a recording pointer."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np

from gazecore import Target
from gazecore.geometry import Rect
from gazecore.interaction.desktop import MouseButton

type Position = tuple[float, float]

CONTROL_SIZE_PX = 24
QUERY_LATENCY_S = 0.25
_PITCH_PX = 32
_WINDOW_WIDTH_FRACTION = 0.92  # gazedemo's toolbar has the rest of the screen


def create_controls(screen: Rect, count: int, rng: np.random.Generator) -> list[Target]:
    """Return `count` controls: half in rows of five icons 32 px apart, and half scattered."""
    limits_px = np.array([_WINDOW_WIDTH_FRACTION * screen.width, screen.height]) - CONTROL_SIZE_PX
    corners_px = np.empty((0, 2))
    while len(corners_px) < count:
        row_length = 5 if len(corners_px) < count / 2 else 1
        offsets_px = np.outer(np.arange(row_length), (_PITCH_PX, 0))
        row_px = rng.uniform(0, limits_px - offsets_px[-1]) + offsets_px
        if (abs(row_px[:, None] - corners_px).max(axis=-1) >= _PITCH_PX).all():
            corners_px = np.vstack([corners_px, row_px])
    return [
        Target(str(index), left, top, CONTROL_SIZE_PX, CONTROL_SIZE_PX)
        for index, (left, top) in enumerate(corners_px[:count].tolist())
    ]


class SimulatedDesktop(Executor):
    """An `InputBackend`, an `AccessibilityBackend`, and an executor that runs in simulated time."""

    def __init__(self) -> None:
        self.controls: Sequence[Target] = ()
        self.clicks_px: list[Position] = []
        self.query_count = 0
        self._position: Position = (0, 0)
        self._t_s = 0.0
        self._calls: list[tuple[float, Callable[[], Any], Future[Any]]] = []

    def advance_time(self, t_s: float) -> None:
        """Run the submitted calls whose latency has passed at `t_s`."""
        self._t_s = t_s
        while self._calls and self._calls[0][0] <= t_s:
            _, function, future = self._calls.pop(0)
            future.set_result(function())

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = Future[Any]()
        self._calls.append((self._t_s + QUERY_LATENCY_S, fn, future))
        return future

    def list_controls(self) -> Sequence[Target]:
        self.query_count += 1
        return self.controls

    def close(self) -> None:
        """There is no connection."""

    def get_position(self) -> Position:
        return self._position

    def move_pointer(self, x: float, y: float) -> None:
        self._position = (x, y)

    def click_button(self, button: MouseButton, click_count: int) -> None:
        self.clicks_px.append(self._position)

    def press_button(self) -> None:
        self.clicks_px.append(self._position)

    def release_button(self) -> None:
        """Only presses are counted."""

    def scroll_wheel(self, step_count: int) -> None:
        """Scrolling is not counted."""

    def tap_key(self, key: str, modifiers: Sequence[str] = ()) -> None:
        """Typing is measured by the writing benchmark."""
