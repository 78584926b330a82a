"""The simulated user at the present keyboard, with an empty personal dictionary."""

import re

import numpy as np

from gazebench.writing.errors import ErrorSession
from gazebench.writing.user import GLANCE_S, READING_S, Feedback, SimulatedWriter, plan_glances
from gazecore import GazePoint
from gazecore.geometry import Rect
from gazecore.interaction.writing import (
    Action,
    Command,
    Document,
    Key,
    Keyboard,
    KeyboardLayout,
    Letter,
    Modifier,
    Page,
    PressKey,
    TypeCharacter,
    TypeWord,
)
from gazecore.text import ENGLISH, LanguageModel

_TOKEN = re.compile(r"[\w']+|\S")
_GLANCE_ATTEMPT_COUNT = 3  # then the user reads the menu's candidates, and then spells the word
_MIN_COMPLETED_LENGTH = 2  # the user reads the completions after this many letters
_READING_SACCADE_PX = 110  # seven characters of the text


class WordWriter(SimulatedWriter):
    """Glances at a word's letters, and reads the candidates from the left until one matches.

    It reads the predictions only for one-letter words and for marks, and it spells names.
    """

    def __init__(self, session: ErrorSession, rng: np.random.Generator, threshold: float) -> None:
        super().__init__(session, rng, threshold)
        toolbar = Rect(self.area.width, 0, session.size_px[0] - self.area.width, self.area.height)
        layout = KeyboardLayout(self.area, (toolbar,))
        self.keyboard = Keyboard(layout, Document(), LanguageModel(), self.config)
        self.keyboard.on_change = self._count_selection
        self._state = self.keyboard.state
        self._has_deleted_word = False
        self._expected_action: Action = Command.CANCEL_CHOICE
        self._letter_centres_px = {
            key.face.label: key.rect.centre
            for key in self._state.keys
            if isinstance(key.face.action, Letter)
        }

    @property
    def text(self) -> str:
        return self.keyboard.composer.editor.text

    def write_sentence(self, sentence: str) -> None:
        tokens = list(_TOKEN.finditer(sentence))
        attempt_counts = [0] * len(tokens)
        while self.text != sentence:
            composer = self.keyboard.composer
            text = self.text
            index = sum(token.end() <= len(text) for token in tokens) % len(tokens)
            token = tokens[index]
            is_inside_word = len(text) > token.start()
            is_at_end = composer.editor.cursor == len(text)
            if not is_at_end:
                self._select_on_page(Page.EDIT, PressKey("end"))
            elif not sentence.startswith(text) or (is_inside_word and composer.is_word_complete):
                self._delete_mistake()
            elif not token[0][0].isalpha():
                self._write_mark(token[0])
            elif (
                is_inside_word
                or attempt_counts[index] >= _GLANCE_ATTEMPT_COUNT
                or self._is_name(token[0], index)
            ):
                self._spell_character(sentence, token)
            elif self.keyboard.page is not Page.WORDS:
                self._open_page(Page.WORDS)
            else:
                self._write_word(token[0], attempt_counts[index])
                attempt_counts[index] += 1

    def read_text(self, duration_s: float) -> None:
        """Read the text, the candidates and the letters in turn, without selecting anything."""
        text_rect = self.keyboard.layout.text_rect
        while self.t_s < duration_s:
            for x in np.arange(text_rect.left, text_rect.width, _READING_SACCADE_PX).tolist():
                self.fixate_position((x, text_rect.centre[1]), READING_S)
            self._read_candidates("")
            for _ in range(4):
                self._search_keys([key.rect for key in self._state.keys])

    def _is_name(self, word: str, index: int) -> bool:
        words = self.keyboard.composer.model.predict_words("", word, 8)
        return index > 0 and word.istitle() and word not in [item.word for item in words]

    def _write_word(self, word: str, attempt_index: int) -> None:
        has_alternatives = attempt_index > 0 and self._has_deleted_word
        self._has_deleted_word = False
        if (has_alternatives or len(word) == 1) and self._select_candidate(word):
            return
        keys = ENGLISH.convert_to_keys(word)
        for position_px in plan_glances(keys, self._letter_centres_px, self._rng):
            self.fixate_position(position_px, GLANCE_S)
        if not self._select_candidate(word) and attempt_index == _GLANCE_ATTEMPT_COUNT - 1:
            self._open_page(Page.MENU)
            self._select_candidate(word)

    def _write_mark(self, mark: str) -> None:
        if not (self.keyboard.page is Page.WORDS and self._select_candidate(mark)):
            self._select_on_page(Page.SYMBOLS, TypeCharacter(mark))

    def _spell_character(self, sentence: str, token: re.Match[str]) -> None:
        composer = self.keyboard.composer
        spelled_count = len(self.text) - token.start()
        if spelled_count >= _MIN_COMPLETED_LENGTH and self._select_candidate(token[0]):
            return
        character = sentence[token.start() if composer.is_word_complete else len(self.text)]
        if spelled_count == 0:
            character = token[0][0]
        page = Page.SPELLING if character.isalpha() or character == " " else Page.SYMBOLS
        is_case_right = composer.format_character(character.lower()) == character
        self._select_on_page(page, TypeCharacter(character) if is_case_right else Modifier.SHIFT)

    def _delete_mistake(self) -> None:
        if self._find_key(PressKey("backspace")):
            self._select_action(PressKey("backspace"))
        else:
            self._select_on_page(Page.WORDS, Command.DELETE_WORD)
            self._has_deleted_word = True

    def _read_candidates(self, label: str) -> Key | None:
        """Read the top row from the left, and return the key with `label`."""
        for index, key in enumerate(self._list_candidates()):
            self.fixate_position(key.rect.centre, READING_S)
            keys = self._list_candidates()
            if index < len(keys) and keys[index].face.label == label:
                return keys[index]
        return None

    def _list_candidates(self) -> list[Key]:
        return [key for key in self._state.keys if key.rect.top == self.area.top]

    def _select_candidate(self, label: str) -> bool:
        initial_count = self.selection_count
        key = self._read_candidates(label)
        if key is None:
            return False
        self._expected_action = key.face.action
        if self.selection_count == initial_count:
            self._dwell_on(key.rect, self._get_feedback, is_fixating=True)
        self._resolve_choice()
        if isinstance(key.face.action, TypeWord):
            self.fixate_position(self.keyboard.layout.text_rect.centre, READING_S)
        return True

    def _select_on_page(self, page: Page, action: Action) -> None:
        if self.keyboard.page is page:
            self._select_action(action)
        else:
            self._open_page(page)

    def _open_page(self, page: Page) -> None:
        """Make one selection on the way to `page`."""
        routes = (page, Page.MENU, Page.WORDS, Page.SETTINGS)
        self._select_action(next(filter(self._find_key, routes), Command.CANCEL_CHOICE))

    def _select_action(self, action: Action) -> None:
        self._expected_action = action
        key = self._find_key(action)
        if key and not self._state.is_choice:
            self._search_keys([key.rect for key in self._state.keys])
            self._dwell_on(key.rect, self._get_feedback)
        else:
            self._hold_gaze(READING_S)
        self._resolve_choice()

    def _resolve_choice(self) -> None:
        while self._state.is_choice:
            cancel_key = self._state.keys[-1]
            key = self._find_key(self._expected_action) or cancel_key
            self._expected_action = key.face.action
            self._search_keys([key.rect for key in self._state.keys])
            if self._state.is_choice:
                self._dwell_on(key.rect, self._get_feedback)

    def _find_key(self, action: Action) -> Key | None:
        return next((key for key in self._state.keys if key.face.action == action), None)

    def _get_feedback(self) -> Feedback:
        selection = self._state.selection
        if not any(
            key.face.action == self._expected_action and key.rect == self._dwell_rect
            for key in self._state.keys
        ):
            return Feedback.KEY_REPLACED
        if selection.key is None or selection.progress == 0 or not selection.is_advancing:
            return Feedback.NONE
        actions = [face.action for face in selection.choices or [selection.key.face]]
        return Feedback.EXPECTED if self._expected_action in actions else Feedback.WRONG

    def _look_away(self, rect: Rect) -> None:
        self.fixate_position((rect.centre[0], self.keyboard.layout.text_rect.centre[1]), GLANCE_S)

    def _count_selection(self) -> None:
        self.selection_count += 1

    def _process_point(self, point: GazePoint) -> None:
        was_choice = self._state.is_choice
        self._state = self.keyboard.update(
            point, self.t_s, point.is_confident(self.config.threshold)
        )
        if self._state.is_choice != was_choice:
            self._count_selection()
