"""Reports the mouse clicks in every program, through pynput."""

import sys
import threading
from collections.abc import Callable

from gazecore.calibration import NormalisedPoint
from gazecore.errors import MissingDependencyError
from gazedemo.platform.display import Display
from gazedemo.platform.system_input import check_input_support, is_wayland_session

_START_TIMEOUT_S = 3.0


class ClickListener:
    """Calls `on_press(x, y)` on another thread for each button press, until `close`.

    Positions are physical desktop pixels, or points on macOS. X11 does not mark the presses that
    XTEST injects, so they are reported too. The constructor raises `MissingDependencyError` if
    the system does not allow a listener.
    """

    def __init__(self, on_press: Callable[[float, float], object]) -> None:
        if is_wayland_session():
            raise MissingDependencyError("Wayland does not report clicks in other programs")
        check_input_support()
        try:
            from pynput import mouse  # the import connects to the display
        except ImportError as error:
            raise MissingDependencyError(
                'the click listener needs pynput and a display: pip install "gazedemo[desktop]"'
            ) from error
        self._on_press = on_press
        self._listener = mouse.Listener(on_click=self._handle_click)
        self._listener.start()
        # `stop` fails before the listener is ready, and `wait` never returns if it cannot start.
        waiting_thread = threading.Thread(target=self._listener.wait, daemon=True)
        waiting_thread.start()
        waiting_thread.join(_START_TIMEOUT_S)
        if waiting_thread.is_alive():
            raise MissingDependencyError("the click listener did not start")

    def close(self) -> None:
        """Stop listening."""
        self._listener.stop()

    def _handle_click(
        self, x: float, y: float, _button: object, is_pressed: bool, is_injected: bool
    ) -> None:
        if is_pressed and not is_injected:
            self._on_press(x, y)


def map_click_to_display(x: float, y: float, display: Display) -> NormalisedPoint:
    """Return a `ClickListener` position in fractions of `display`."""
    left, top = display.origin
    width, height = display.size_px
    if sys.platform == "darwin":
        width = display.screen.geometry().width()
        height = display.screen.geometry().height()
    return (x - left) / width, (y - top) / height
