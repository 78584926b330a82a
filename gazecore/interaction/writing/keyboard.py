"""The keyboard's state machine: gaze points go in, and text and commands come out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.dwell import DwellConfig
from gazecore.interaction.target import Target
from gazecore.interaction.writing.candidates import (
    combine_attempts,
    keep_positions,
    normalise_candidates,
)
from gazecore.interaction.writing.composer import Composer
from gazecore.interaction.writing.editors import Document
from gazecore.interaction.writing.fixation_tracker import FixationTracker, KeyFixation
from gazecore.interaction.writing.glance_path import Glance, GlancePath
from gazecore.interaction.writing.key_selector import KeySelection, KeySelector
from gazecore.interaction.writing.keys import (
    Action,
    Command,
    HostCommand,
    Key,
    KeyFace,
    Letter,
    Modifier,
    Page,
    PressKey,
    TextAction,
    TypeCharacter,
    TypePhrase,
    TypeWord,
)
from gazecore.interaction.writing.layout import KeyboardLayout
from gazecore.interaction.writing.pages import CANDIDATE_COUNT, PageBuilder
from gazecore.interaction.writing.store import PhraseBook
from gazecore.text import LanguageModel, WordCandidate, WordDecoder

_DECODED_WORD_COUNT = 150  # those that are not displayed are evidence for a second attempt
_CHOICE_TIMEOUT_S = 8.0
_CHOICE_PRIOR = 0.3
_CANCEL_FACE = KeyFace("Cancel", Command.CANCEL_CHOICE, prior=0.1)
_CORRECTIONS = (Command.DELETE_WORD, Command.UNDO, PressKey("backspace"))


@dataclass(frozen=True)
class LabelledFixation:
    """A fixation, and the key that it turned out to be on. `is_dwell` is False for a glance."""

    fixation: KeyFixation
    rect: Rect
    is_dwell: bool


@dataclass(frozen=True)
class KeyboardState:
    """What the keyboard displays for one frame."""

    layout: KeyboardLayout
    keys: Sequence[Key]
    text: str
    cursor: int
    is_choice: bool  # the keys are the alternatives of an ambiguous dwell, and cover the text
    selection: KeySelection
    glance_points: Sequence[GazePoint]
    is_close_requested: bool


class Keyboard:
    """Writes into `editor`. Only a completed dwell or `activate_key` changes the text.

    The host assigns the callbacks. `on_confirmation` gets the fixations of a word or a character,
    ending with its dwell, once the user has gone on without deleting it.
    `on_change` follows every action.
    """

    def __init__(
        self,
        layout: KeyboardLayout,
        editor: Document,
        model: LanguageModel,
        config: DwellConfig,
        phrase_book: PhraseBook | None = None,
    ) -> None:
        self.composer = Composer(editor, model)
        self.phrase_book = phrase_book or PhraseBook()
        self.page = Page.WORDS
        self.is_close_requested = False  # by the Close key; the host resets it
        self.is_speaking = False
        self.host_labels: dict[HostCommand, str] = {}  # the current value of a setting
        self.on_command: Callable[[HostCommand], object] = lambda command: None
        self.on_confirmation: Callable[[Sequence[LabelledFixation]], object] = lambda labels: None
        self.on_change: Callable[[], object] = lambda: None
        self._tracker = FixationTracker()
        self._selector = KeySelector(config)
        self._selection = KeySelection()
        self._dwell_fixation: KeyFixation | None = None  # the latest that completed a dwell
        self._choice_keys: list[Key] = []
        self._choice_start_s = 0.0
        self._phrase_page_index = 0
        self._unconfirmed_labels: list[LabelledFixation] = []
        self._configure_decoder(layout)

    @property
    def state(self) -> KeyboardState:
        """What to display now."""
        editor = self.composer.editor
        is_choice = bool(self._choice_keys)
        glances = self._path.glances if self.page is Page.WORDS and not is_choice else ()
        points = [glance.fixation.point for glance in glances if glance.is_on_letters]
        return KeyboardState(
            self.layout,
            self.keys,
            editor.text,
            editor.cursor,
            is_choice,
            self._selection,
            points,
            self.is_close_requested,
        )

    def set_layout(self, layout: KeyboardLayout) -> None:
        """Move the keys, and discard the glances if `layout` is new."""
        if layout != self.layout:
            self._configure_decoder(layout)

    def set_model(self, model: LanguageModel) -> None:
        """Switch the language, and with it the arrangement of the letters."""
        self.composer.confirm_word()
        self.composer.model = model
        self._configure_decoder(self.layout)

    def reset_input(self) -> None:
        """Discard glances and a choice, because the text or the focus was changed elsewhere."""
        self._choice_keys = []
        self._last_word: tuple[tuple[Glance, ...], list[WordCandidate]] = (), []
        self._unconfirmed_labels = []
        self.composer.discard_word()
        self._set_candidates((), [])
        self.refresh_keys()

    def confirm_input(self) -> None:
        """Treat the latest word or character as correct."""
        self.composer.confirm_word()
        self._confirm_labels()

    def refresh_keys(self) -> None:
        """Create the keys again, after a change to `is_speaking` or `host_labels`."""
        self.keys = self._choice_keys or self._create_builder().create_keys(self.page)
        self._selector.set_keys(self.keys, self.layout, is_choice=bool(self._choice_keys))

    def update(self, point: GazePoint | None, t_s: float, is_confident: bool) -> KeyboardState:
        """Advance by one frame. `is_confident` is the pipeline's decision."""
        if self._choice_keys and not 0 <= t_s - self._choice_start_s < _CHOICE_TIMEOUT_S:
            self._require_exit()
            self._choice_keys = []
            self.refresh_keys()
        if ended_fixation := self._tracker.update(point, t_s, is_confident):
            self._add_glance(ended_fixation)
        fixation = self._tracker.current
        if fixation is None:
            self._selection = KeySelection()
            return self.state
        selection = self._selector.evaluate_fixation(fixation, self._tracker.is_advancing)
        self._selection = selection
        if selection.key and selection.is_advancing and selection.progress >= 1:
            if selection.choices:
                self._open_choice(selection.choices, fixation)
            else:
                self.activate_key(selection.key, fixation)
        return self.state

    def activate_key(self, key: Key, fixation: KeyFixation | None = None) -> None:
        """Perform the action of `key`, which `fixation` or else a mouse has selected."""
        action = key.face.action
        self._require_exit(None if self._choice_keys else key)
        self._choice_keys = []
        if action in _CORRECTIONS:
            self._unconfirmed_labels = []
        elif isinstance(action, TypeWord | TypeCharacter | TypePhrase):
            self._confirm_labels()
            if fixation:
                dwell_label = LabelledFixation(fixation, key.rect, is_dwell=True)
                self._unconfirmed_labels = [*self._label_glances(action), dwell_label]
        self._perform_action(action)
        self.refresh_keys()
        self.on_change()

    def _configure_decoder(self, layout: KeyboardLayout) -> None:
        self.layout = layout
        self._path = GlancePath(layout)
        self.reset_input()
        self._letter_rects = {
            key.face.action.text: key.rect
            for key in self._create_builder().create_keys(Page.WORDS)
            if isinstance(key.face.action, Letter)
        }
        targets = [Target(name, **vars(rect)) for name, rect in self._letter_rects.items()]
        self._decoder = WordDecoder(targets, self.composer.model)

    def _create_builder(self) -> PageBuilder:
        return PageBuilder(
            self.layout,
            self.composer,
            self.phrase_book,
            self._candidates[:CANDIDATE_COUNT],
            self._path.has_several_letters,
            self._phrase_page_index,
            self.is_speaking,
            self.host_labels,
        )

    def _set_candidates(self, glances: tuple[Glance, ...], candidates: list[WordCandidate]) -> None:
        self._path.set_glances(glances)
        self._candidates = candidates
        self._rejected_candidates: list[WordCandidate] = []

    def _require_exit(self, key: Key | None = None) -> None:
        self._selection = KeySelection()
        self._dwell_fixation = self._tracker.current
        if self._dwell_fixation:
            self._selector.require_exit(self._dwell_fixation, key)

    def _add_glance(self, fixation: KeyFixation) -> None:
        if self.page is not Page.WORDS or self._choice_keys or fixation is self._dwell_fixation:
            return
        previous_glances = self._path.glances
        if not self._path.add_fixation(fixation):
            return
        glances = self._path.glances
        if previous_glances and previous_glances[-1] not in glances:
            self._rejected_candidates = self._candidates
        candidates = self._decoder.rank_words(
            self._path.list_fixations(),
            self.composer.editor.context,
            _DECODED_WORD_COUNT,
        )
        candidates = combine_attempts(candidates, self._rejected_candidates)
        if not glances[-1].is_on_letters:  # the user may be reading the candidates
            candidates = keep_positions(candidates, self._candidates)
        self._candidates = candidates
        self.refresh_keys()

    def _open_choice(self, faces: Sequence[KeyFace], fixation: KeyFixation) -> None:
        self._require_exit()
        faces = [replace(face, prior=_CHOICE_PRIOR) for face in faces]
        gaze_px = fixation.point.x, fixation.point.y
        self._choice_keys = self.layout.arrange_choices(faces, _CANCEL_FACE, gaze_px)
        self._choice_start_s = fixation.end_s
        self._path.set_glances(self._path.glances)
        self.refresh_keys()

    def _label_glances(self, action: TextAction) -> list[LabelledFixation]:
        """Label the glances of a word, if there is exactly one near each of its letters."""
        keys = self.composer.model.language.convert_to_keys(action.text)
        rects = [self._letter_rects[letter] for letter, _ in groupby(keys)]
        fixations = [glance.fixation for glance in self._path.glances if glance.is_on_letters]
        if not isinstance(action, TypeWord) or len(fixations) != len(rects):
            return []
        labels = [LabelledFixation(*pair, False) for pair in zip(fixations, rects, strict=True)]
        is_aligned = all(
            label.rect.compute_distance_px(label.fixation.point) <= label.fixation.point.radius_px()
            for label in labels
        )
        return labels if is_aligned else []

    def _confirm_labels(self) -> None:
        labels = self._unconfirmed_labels
        self._unconfirmed_labels = []
        if labels:
            self.on_confirmation(labels)

    def _perform_action(self, action: Action) -> None:
        match action:
            case TypeWord() | TypeCharacter() | TypePhrase():
                self._type_text(action)
            case PressKey():
                self.composer.press_key(action)
                self._last_word = (), []
                self._set_candidates((), [])
            case Modifier():
                self.composer.modifiers ^= {action}
            case Page():
                self.page = action
                self._phrase_page_index = 0
                self._path.set_glances(self._path.glances)
            case Command():
                self._run_command(action)
            case HostCommand():
                if action in (HostCommand.SPEAK, HostCommand.COPY):
                    self.confirm_input()
                self.on_command(action)

    def _type_text(self, action: TextAction) -> None:
        self.composer.type_text(action)
        alternatives = [
            candidate
            for candidate in self._candidates
            if isinstance(action, TypeWord) and candidate.word.lower() != action.text.lower()
        ]
        self._last_word = self._path.glances if alternatives else (), alternatives
        self._set_candidates((), [])
        is_completion = self.page is Page.SPELLING and isinstance(action, TypeWord)
        if self.page is Page.ACCENTS:
            self.page = Page.SPELLING
        elif self.composer.is_word_complete and not is_completion:
            self.page = Page.WORDS

    def _run_command(self, command: Command) -> None:
        editor = self.composer.editor
        match command:
            case Command.DELETE_WORD:
                glances, alternatives = self._last_word
                editor.delete_word()
                self.reset_input()
                self._set_candidates(glances, normalise_candidates(alternatives))
            case Command.UNDO:
                editor.undo_edit()
                self.reset_input()
            case Command.CLEAR:
                self.confirm_input()
                self.phrase_book.add_to_history(editor.text)
                editor.set_text("", 0)
                self.reset_input()
            case Command.CLOSE:
                self.confirm_input()
                self.page = Page.WORDS
                self.is_close_requested = True
            case Command.TOGGLE_PHRASE:
                self.phrase_book.toggle_phrase(editor.current_line)
            case Command.NEXT_PHRASES:
                self._phrase_page_index += 1
            case Command.FORGET_WORDS:
                self.composer.model.dictionary.clear()
                self.phrase_book.history.clear()
                self.on_command(HostCommand.FORGET_OTHER_LANGUAGES)
                self.page = Page.SETTINGS
                self.reset_input()
