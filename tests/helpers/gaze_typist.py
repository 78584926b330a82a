"""Operates a gaze keyboard as its manual says, through any source of frames."""

from gazecore import DwellConfig, GazePoint
from gazecore.geometry import Rect
from gazecore.interaction.writing import Document, Keyboard, KeyboardLayout
from gazecore.text import LanguageModel

GLANCE_S = 0.3
_DWELL_TIMEOUT_S = 3.0


class GazeTypist:
    """`step_frame(position_px)` delivers a frame. `get_state()` returns the `KeyboardState`."""

    def __init__(self, step_frame, get_state, fps):
        self._step_frame = step_frame
        self._get_state = get_state
        self._fps = fps

    @property
    def labels(self):
        return [key.face.label for key in self._get_state().keys]

    def find_key(self, label):
        """Return the last key whose first line is `label`, so a letter precedes a candidate."""
        keys = [key for key in self._get_state().keys if key.face.label.split("\n")[0] == label]
        assert keys, f"{label!r} is not in {self.labels}"
        return keys[-1]

    def fixate_position(self, position_px, duration_s):
        for _ in range(round(duration_s * self._fps)):
            self._step_frame(position_px)

    def fixate_text(self, duration_s=GLANCE_S):
        self.fixate_position(self._get_state().layout.text_rect.centre, duration_s)

    def glance_at_letters(self, letters):
        for letter in letters:
            self.fixate_position(self.find_key(letter).rect.centre, GLANCE_S)
        self.fixate_text()

    def select_keys(self, *labels):
        """Dwell on each key, and again on its large copy if the keyboard offers a choice."""
        for label in labels:
            self.fixate_text()
            self._dwell_on_key(self.find_key(label))
            if (state := self._get_state()) and state.is_choice:
                self._dwell_on_key(self.find_key(label))

    def write_words(self, *words):
        for word in words:
            self.glance_at_letters([letter for letter in word.lower() if letter.isalpha()])
            self._dwell_on_key(self.find_key(word))
            if self._get_state().is_choice:
                self._dwell_on_key(self.find_key(word))

    def _dwell_on_key(self, key):
        progress = 0
        for _ in range(round(_DWELL_TIMEOUT_S * self._fps)):
            keys = self._get_state().keys
            self._step_frame(key.rect.centre)
            state = self._get_state()
            # The keys are created anew by every action.
            if state is None or (progress > 0.5 and state.keys is not keys):
                return
            progress = state.selection.progress
        raise AssertionError(f"{key.face.label!r} was not selected: {state.selection}")


class KeyboardDriver(GazeTypist):
    """A `Keyboard` of 1400 × 900 px, and exact gaze points with `sigma_px`."""

    FPS = 20

    def __init__(self, editor=None, model=None):
        self.editor = editor or Document()
        layout = KeyboardLayout(Rect(0, 0, 1400, 900))
        self.keyboard = Keyboard(layout, self.editor, model or LanguageModel(), DwellConfig())
        self.sigma_px = 40
        self.t_s = 0.0
        super().__init__(self.step_frame, lambda: self.keyboard.state, self.FPS)

    def step_frame(self, position_px):
        self.t_s += 1 / self.FPS
        point = position_px and GazePoint(*position_px, self.sigma_px, 2500)
        self.keyboard.update(point, self.t_s, bool(point) and point.is_confident())
