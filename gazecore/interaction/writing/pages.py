"""The keys of each page, with their labels and prior probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from gazecore.interaction.writing.composer import Composer
from gazecore.interaction.writing.editors import SHORTCUT_MODIFIER, WORD_MODIFIER
from gazecore.interaction.writing.keys import (
    Command,
    HostCommand,
    Key,
    KeyFace,
    Letter,
    Modifier,
    Page,
    PressKey,
    TypeCharacter,
    TypePhrase,
    TypeWord,
)
from gazecore.interaction.writing.layout import COLUMN_COUNT, KeyboardLayout, Row
from gazecore.interaction.writing.store import PhraseBook
from gazecore.text import WordCandidate, split_current_sentence

CANDIDATE_COUNT = 2 * COLUMN_COUNT
_PHRASES_PER_PAGE = 2 * COLUMN_COUNT
_MIN_WORD_PRIOR = 0.03
_GLANCE_LETTER_PRIOR = 0.003  # of a long fixation on a letter that cannot be selected
_MIN_CHARACTER_PRIOR = 0.015  # names and codes do not follow the language model
_PREDICTION_WEIGHT = 0.5
_MARK_PROBABILITIES = {".": 0.3, ",": 0.25, "?": 0.15, "!": 0.05}
_CHARACTER_ROWS = {
    Page.SYMBOLS: ("1234567890", ".,?!'\"-:;@", "()/+=&%"),
    Page.MORE_SYMBOLS: ("#*_<>[]{}\\", "|~^`$€£¥°§", "¿¡«»×÷–"),
    Page.ACCENTS: ("éèêëáàâäãåæ", "íìîïóòôöõøœ", "úùûüñçßÿ"),
}
_BACK = KeyFace("Back", Page.WORDS, prior=0.2)
_SPELL = KeyFace("Spell", Page.SPELLING, prior=0.15)
_SYMBOLS = KeyFace("123 ?!", Page.SYMBOLS)
_BACKSPACE = KeyFace("Backspace", PressKey("backspace"))
_ENTER = KeyFace("Enter", PressKey("enter"), prior=0.01)
_MODIFIER_LABELS = {
    Modifier.SHIFT: "Shift",
    Modifier.CTRL: "Ctrl",
    Modifier.ALT: "Alt",
    Modifier.CMD: "Cmd / Win",
}


@dataclass
class PageBuilder:
    """Creates a page's keys from the keyboard's state."""

    layout: KeyboardLayout
    composer: Composer
    phrase_book: PhraseBook
    candidates: Sequence[WordCandidate]  # decoded from glances; if empty, words are predicted
    is_word_started: bool  # False after a single glance, which may be a stray one
    phrase_page_index: int
    is_speaking: bool
    host_labels: Mapping[HostCommand, str]

    def create_keys(self, page: Page) -> list[Key]:
        """Return the keys of `page`."""
        match page:
            case Page.WORDS:
                return self._create_word_keys()
            case Page.SPELLING | Page.SYMBOLS | Page.MORE_SYMBOLS | Page.ACCENTS:
                return self._create_character_keys(page)
            case Page.MENU:
                top_row, *rows = self._list_menu_rows()
            case Page.EDIT:
                top_row, *rows = self._list_edit_rows()
            case Page.SHORTCUTS:
                top_row, *rows = self._list_shortcut_rows()
            case Page.PHRASES | Page.HISTORY:
                top_row, *rows = self._list_phrase_rows(page)
            case Page.SETTINGS:
                top_row, *rows = self._list_settings_rows()
            case Page.CONFIRM_FORGETTING:
                label = "Forget my words and history"
                top_row = [KeyFace(label, Command.FORGET_WORDS, is_deliberate=True)]
                rows = [[None, KeyFace("Keep them", Page.SETTINGS)]]
        return self.layout.arrange_grid(top_row, rows)

    def _list_word_faces(self) -> list[KeyFace]:
        """Return the candidates, with the mark that may end the sentence."""
        composer = self.composer
        model = composer.model
        context = composer.editor.context
        candidates = self.candidates or model.predict_words(context, "", CANDIDATE_COUNT)
        faces = [self._create_word_face(candidate) for candidate in candidates]
        sentence = split_current_sentence(context)
        if sentence and context[-1].isalnum():
            is_question = sentence[0].lower() in model.language.question_words.split()
            mark = "?" if is_question else "."
            prior = _MIN_WORD_PRIOR + model.compute_prior(context).end_probability
            index = (CANDIDATE_COUNT if self.is_word_started else COLUMN_COUNT) - 1
            faces.insert(index, KeyFace(mark, TypeCharacter(mark), prior))
        return faces[:CANDIDATE_COUNT]

    def _create_word_face(self, candidate: WordCandidate, prefix: str = "") -> KeyFace:
        word = self.composer.format_word(candidate.word, prefix)
        return KeyFace(word, TypeWord(word, len(prefix)), _MIN_WORD_PRIOR + candidate.probability)

    def _create_word_keys(self) -> list[Key]:
        rows = [
            [KeyFace(letter, Letter(letter), _GLANCE_LETTER_PRIOR) for letter in row]
            for row in self.composer.model.language.letter_rows
        ]
        corners = [
            KeyFace("Menu", Page.MENU, prior=0.1),
            KeyFace("Delete word", Command.DELETE_WORD),
        ]
        return self.layout.arrange_characters(self._list_word_faces()[:COLUMN_COUNT], rows, corners)

    def _create_character_keys(self, page: Page) -> list[Key]:
        composer = self.composer
        model = composer.model
        prefix = composer.prefix
        has_letters = page in (Page.SPELLING, Page.ACCENTS)
        completions: list[WordCandidate] = []
        if has_letters and (not prefix or prefix.replace("'", "").isalpha()):
            completions = model.predict_words(composer.context, prefix, COLUMN_COUNT)
        probabilities: dict[str, float] = {}
        if page is Page.SPELLING and completions:
            probabilities = model.predict_letters(composer.context, prefix)
            probabilities[" "] = max(1 - sum(probabilities.values()), 0)
        if page is Page.SYMBOLS and composer.editor.context[-1:].isalnum():
            probabilities = _MARK_PROBABILITIES

        def create_face(character: str) -> KeyFace:
            text = composer.format_character(character)
            prior = _MIN_CHARACTER_PRIOR + _PREDICTION_WEIGHT * probabilities.get(character, 0)
            return KeyFace(text, TypeCharacter(text), prior)

        character_rows = _CHARACTER_ROWS.get(page, model.language.letter_rows)
        left_corners = {
            Page.SYMBOLS: KeyFace("More", Page.MORE_SYMBOLS),
            Page.MORE_SYMBOLS: _SYMBOLS,
        }
        bottom_row = [
            KeyFace("Words", Page.WORDS, prior=0.15),
            _SYMBOLS if has_letters else _SPELL,
            replace(create_face(" "), label="Space"),
            _SPELL if page is Page.ACCENTS else KeyFace("é ü ñ", Page.ACCENTS),
            _ENTER,
        ]
        return self.layout.arrange_characters(
            [self._create_word_face(candidate, prefix) for candidate in completions],
            [list(map(create_face, row)) for row in character_rows],
            [left_corners.get(page, self._create_modifier_face(Modifier.SHIFT)), _BACKSPACE],
            [bottom_row],
        )

    def _create_modifier_face(self, modifier: Modifier) -> KeyFace:
        is_on = modifier in self.composer.modifiers
        return KeyFace(_MODIFIER_LABELS[modifier], modifier, is_highlighted=is_on)

    def _create_speech_face(self) -> KeyFace:
        if self.is_speaking:
            return KeyFace("Stop", HostCommand.STOP_SPEECH, prior=0.3)
        return KeyFace("Speak", HostCommand.SPEAK)

    def _list_menu_rows(self) -> list[Row]:
        is_external = self.composer.editor.is_external
        return [
            self._list_word_faces()[COLUMN_COUNT:],
            [_SPELL, _SYMBOLS, KeyFace("Edit", Page.EDIT), KeyFace("Phrases", Page.PHRASES)],
            [
                KeyFace("Settings", Page.SETTINGS),
                KeyFace("Shortcuts", Page.SHORTCUTS) if is_external else self._create_speech_face(),
                KeyFace("Close", Command.CLOSE, prior=0.01),
                _BACK,
            ],
        ]

    def _list_edit_rows(self) -> list[Row]:
        if self.composer.editor.is_external:
            own_faces = [KeyFace("Up", PressKey("up")), KeyFace("Down", PressKey("down"))]
        else:
            own_faces = [KeyFace("Copy", HostCommand.COPY), KeyFace("Clear", Command.CLEAR)]
        return [
            [KeyFace("Undo", Command.UNDO), *own_faces, _ENTER],
            [
                KeyFace("← Word", PressKey("left", (WORD_MODIFIER,))),
                KeyFace("←", PressKey("left")),
                KeyFace("→", PressKey("right")),
                KeyFace("Word →", PressKey("right", (WORD_MODIFIER,))),
            ],
            [
                KeyFace("Start", PressKey("home")),
                KeyFace("End", PressKey("end")),
                _BACKSPACE,
                _BACK,
            ],
        ]

    def _list_shortcut_rows(self) -> list[Row]:
        shortcuts = {"Copy": "c", "Paste": "v", "Cut": "x", "Select all": "a"}
        return [
            [self._create_modifier_face(modifier) for modifier in Modifier],
            [
                KeyFace(label, PressKey(key, (SHORTCUT_MODIFIER,)))
                for label, key in shortcuts.items()
            ],
            [KeyFace("Tab", PressKey("tab")), KeyFace("Esc", PressKey("esc")), _SPELL, _BACK],
        ]

    def _list_phrase_rows(self, page: Page) -> list[Row]:
        book = self.phrase_book
        lines = book.phrases if page is Page.PHRASES else book.history
        batches = list(batched(lines, _PHRASES_PER_PAGE, strict=False)) or [()]
        faces: list[KeyFace | None] = [
            KeyFace(line, TypePhrase(line))
            for line in batches[self.phrase_page_index % len(batches)]
        ]
        faces += [None] * (_PHRASES_PER_PAGE - len(faces))
        line = self.composer.editor.current_line
        toggle_label = "Remove this line" if line in book.phrases else "Save this line"
        switch_page = Page.HISTORY if page is Page.PHRASES else Page.PHRASES
        commands = [
            KeyFace("More", Command.NEXT_PHRASES) if len(batches) > 1 else None,
            KeyFace(toggle_label, Command.TOGGLE_PHRASE, is_deliberate=True) if line else None,
            KeyFace(switch_page.name.capitalize(), switch_page),
            _BACK,
        ]
        return [faces[:COLUMN_COUNT], faces[COLUMN_COUNT:], commands]

    def _list_settings_rows(self) -> list[Row]:
        def create_face(label: str, command: HostCommand) -> KeyFace:
            return KeyFace(f"{label}\n{self.host_labels.get(command, '')}".strip(), command)

        return [
            [
                create_face("Voice", HostCommand.NEXT_VOICE),
                create_face("Slower", HostCommand.SLOWER_SPEECH),
                create_face("Faster", HostCommand.FASTER_SPEECH),
                self._create_speech_face(),
            ],
            [
                create_face("Language", HostCommand.NEXT_LANGUAGE),
                KeyFace("Forget words", Page.CONFIRM_FORGETTING),
                _BACK,
            ],
        ]
