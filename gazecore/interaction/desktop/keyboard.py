"""The gaze keyboard on the desktop, which types into the program that has the focus."""

from collections.abc import Callable

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.input_backend import InputBackend
from gazecore.interaction.desktop.layout import TOOLBAR_WIDTH_FRACTION
from gazecore.interaction.dwell import DwellConfig
from gazecore.interaction.writing import (
    Document,
    Keyboard,
    KeyboardLayout,
    KeyboardState,
    ProgramEditor,
)
from gazecore.text import LanguageModel

type KeyboardFactory = Callable[[KeyboardLayout, Document], Keyboard | None]

_MIN_HEIGHT_FRACTION = 0.65
_HEIGHT_SIGMAS = 10.0


class DesktopKeyboard:
    """Opens a `Keyboard` beside the toolbar. The larger σ̂ is, the more of the screen it covers.

    The application may replace `create_keyboard`, to supply its language and its stored words.
    """

    def __init__(self, backend: InputBackend, screen: Rect, config: DwellConfig) -> None:
        self.create_keyboard: KeyboardFactory = lambda layout, editor: Keyboard(
            layout, editor, LanguageModel(), config
        )
        self._editor = ProgramEditor(backend)
        self._screen = screen
        self._keyboard: Keyboard | None = None
        self._height_px = screen.height
        self._is_at_top = False

    @property
    def is_open(self) -> bool:
        """Whether the keyboard is on the screen."""
        return self._keyboard is not None

    def toggle(self, point: GazePoint) -> None:
        """Close the keyboard, or open it at a size that suits the σ̂ of `point`."""
        if self._keyboard:
            self._keyboard.confirm_input()
            self._keyboard = None
            return
        min_height_px = _MIN_HEIGHT_FRACTION * self._screen.height
        self._height_px = min(max(_HEIGHT_SIGMAS * point.sigma, min_height_px), self._screen.height)
        self._keyboard = self.create_keyboard(self._create_layout(), self._editor)

    def handle_focus_change(self, click_y_px: float | None = None) -> None:
        """Forget the typed text after a click or a mouse movement, and keep clear of the click."""
        if click_y_px is not None:
            self._is_at_top = click_y_px > self._screen.height / 2
        had_text = bool(self._editor.text)
        self._editor.discard_context()
        if self._keyboard and (had_text or click_y_px is not None):
            self._keyboard.confirm_input()
            self._keyboard.set_layout(self._create_layout())
            self._keyboard.reset_input()

    def update(
        self, point: GazePoint | None, t_s: float, is_confident: bool
    ) -> KeyboardState | None:
        """Advance by one frame, and return what to display, or None if the keyboard is closed."""
        state = self._keyboard.update(point, t_s, is_confident) if self._keyboard else None
        if state and state.is_close_requested:
            self._keyboard = None
            return None
        return state

    def _create_layout(self) -> KeyboardLayout:
        screen = self._screen
        width_px = (1 - TOOLBAR_WIDTH_FRACTION) * screen.width
        free_height_px = screen.height - self._height_px
        neighbours = [Rect(width_px, 0, screen.width - width_px, screen.height)]
        if free_height_px > 0:
            free_top_px = self._height_px if self._is_at_top else 0
            neighbours.append(Rect(0, free_top_px, width_px, free_height_px))
        area = Rect(0, 0 if self._is_at_top else free_height_px, width_px, self._height_px)
        return KeyboardLayout(area, tuple(neighbours))
