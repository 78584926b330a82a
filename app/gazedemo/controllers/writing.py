"""Creates the gaze keyboards, and connects them to storage, speech, settings and the profile."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from weakref import WeakSet, proxy

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QGuiApplication

from gazecore import DwellConfig, GazeError, GazePoint, Observation, Sample
from gazecore.geometry import Rect
from gazecore.interaction.writing import (
    Document,
    HostCommand,
    Keyboard,
    KeyboardLayout,
    LabelledFixation,
    WritingStore,
)
from gazecore.storage import get_data_directory
from gazecore.text import LANGUAGES, LanguageModel
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.learning.use_samples import is_learnable
from gazedemo.platform.speech import SpeechSynthesiser
from gazedemo.settings import LANGUAGE, SPEECH_RATE_WPM, VOICE, Settings
from gazedemo.state import AppState

type DesktopMapper = Callable[[QPointF], QPointF]

_RETAINED_FRAME_COUNT = 450  # a word is confirmed by the next, about ten seconds after its start
_RATE_STEP_WPM = 25
_DIRECTORY_NAME_LENGTH = 16


def get_writing_directory(person: str) -> Path:
    """Return the directory of `person`'s texts. Its name is valid on every file system."""
    digest = sha256(person.encode(errors="replace")).hexdigest()[:_DIRECTORY_NAME_LENGTH]
    return get_data_directory() / "writing" / (digest if person else "default")


class WritingController(QObject):
    """Owns what the window's keyboard and the desktop's share. Nothing loads before first use."""

    store_changed = Signal()  # another person is selected, so the keyboards are obsolete
    selection_confirmed = Signal(GazePoint, Rect)
    fixation_labelled = Signal(object, object)  # its observations, and its key's NormalisedPoint

    def __init__(
        self,
        state: AppState,
        settings: Settings,
        displays: DisplayController,
        config: DwellConfig,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.synthesiser = SpeechSynthesiser(self)
        self._state = state
        self._settings = settings
        self._displays = displays
        self._config = config
        self._frames: deque[tuple[float, Observation]] = deque(maxlen=_RETAINED_FRAME_COUNT)
        self._notifier = notifier
        self._store: WritingStore | None = None
        self._model: LanguageModel | None = None
        self._keyboards = WeakSet[Keyboard]()
        self.synthesiser.failed.connect(notifier.post_warning)
        self.synthesiser.speaking_changed.connect(self._refresh_keyboards)

    @property
    def store(self) -> WritingStore:
        """The selected person's draft, phrases and dictionaries."""
        if self._store is None:
            self._store = WritingStore(get_writing_directory(self._state.person))
        return self._store

    def create_keyboard(
        self, layout: KeyboardLayout, editor: Document, map_to_desktop: DesktopMapper | None = None
    ) -> Keyboard | None:
        """Return a keyboard for `editor`, or None, with a warning, if its language cannot load.

        Without `map_to_desktop`, `layout` is in the display's physical pixels.
        """
        model = self._model or self._load_model(self._settings.get(LANGUAGE))
        if model is None:
            return None
        keyboard = Keyboard(layout, editor, model, self._config, self.store.phrase_book)
        keyboard.on_command = partial(self._run_command, proxy(keyboard))
        keyboard.on_confirmation = partial(self._publish_labels, map_to_desktop, editor.is_external)
        keyboard.on_change = self.save_changes
        self._keyboards.add(keyboard)
        self._refresh_keyboards()
        return keyboard

    def process_sample(self, sample: Sample | None) -> None:
        """Retain the observation of `sample`, in case it turns out to be on a known key."""
        if not (self._state.is_learning and self._keyboards):
            self._frames.clear()
        elif sample and sample.seen and is_learnable(sample):
            self._frames.append((sample.frame.t_s, sample.seen))

    def check_person(self) -> None:
        """Close the store if it belongs to someone other than the selected person."""
        if self._store and self._store.directory != get_writing_directory(self._state.person):
            self.shut_down()
            self._store = None
            self._model = None
            self._keyboards.clear()
            self._frames.clear()
            self.store_changed.emit()

    def save_changes(self) -> None:
        """Write the draft, the phrases and the dictionaries, or post why that failed."""
        try:
            self.store.save_changes()
        except GazeError as error:
            self._notifier.post_error(error)

    def shut_down(self) -> None:
        """Stop the speech, and save the latest word."""
        self.synthesiser.stop_speech()
        for keyboard in self._keyboards:
            keyboard.composer.confirm_word()
        if self._store:
            self.save_changes()

    def _load_model(self, language_code: str) -> LanguageModel | None:
        store = self.store
        try:
            self._model = LanguageModel(
                LANGUAGES[language_code], store.get_dictionary(language_code)
            )
        except GazeError as error:
            self._notifier.post_error(error)
            return None
        while store.problems:
            self._notifier.post_error(store.problems.pop())
        return self._model

    def _run_command(self, keyboard: Keyboard, command: HostCommand) -> None:
        settings = self._settings
        editor = keyboard.composer.editor
        match command:
            case HostCommand.SPEAK if not editor.is_external:
                self.store.phrase_book.add_to_history(editor.current_line)
                self._speak_text(editor.current_line)
            case HostCommand.SPEAK:
                self._speak_text(editor.current_line)
            case HostCommand.STOP_SPEECH:
                self.synthesiser.stop_speech()
            case HostCommand.NEXT_VOICE:
                voices = self.synthesiser.list_voices(settings.get(LANGUAGE))
                settings.set(VOICE, _find_successor(voices or [""], self._select_voice()))
            case HostCommand.SLOWER_SPEECH:
                self._change_rate(-_RATE_STEP_WPM)
            case HostCommand.FASTER_SPEECH:
                self._change_rate(_RATE_STEP_WPM)
            case HostCommand.NEXT_LANGUAGE:
                self._switch_language(_find_successor(list(LANGUAGES), settings.get(LANGUAGE)))
            case HostCommand.FORGET_OTHER_LANGUAGES:
                for language_code in LANGUAGES:
                    self.store.get_dictionary(language_code).clear()
            case HostCommand.COPY:
                self.store.phrase_book.add_to_history(editor.text)
                QGuiApplication.clipboard().setText(editor.text)
                self._notifier.post_status("Copied.")
        self._refresh_keyboards()

    def _select_voice(self) -> str:
        """Return the stored voice if it speaks the language, and otherwise the first that does."""
        voices = self.synthesiser.list_voices(self._settings.get(LANGUAGE))
        voice = self._settings.get(VOICE)
        return voice if voice in voices else next(iter(voices), "")

    def _speak_text(self, text: str) -> None:
        if text:
            rate_wpm = self._settings.get(SPEECH_RATE_WPM)
            self.synthesiser.speak_text(text, self._select_voice(), rate_wpm)

    def _change_rate(self, step_wpm: int) -> None:
        setting = SPEECH_RATE_WPM
        rate_wpm = self._settings.get(setting) + step_wpm
        self._settings.set(setting, min(max(rate_wpm, setting.minimum), setting.maximum))

    def _switch_language(self, language_code: str) -> None:
        if model := self._load_model(language_code):
            self._settings.set(LANGUAGE, language_code)
            self._settings.set(VOICE, "")
            for keyboard in self._keyboards:
                keyboard.set_model(model)

    def _refresh_keyboards(self) -> None:
        rate_label = f"{self._settings.get(SPEECH_RATE_WPM)} words a minute"
        for keyboard in self._keyboards:
            keyboard.is_speaking = self.synthesiser.is_speaking
            keyboard.host_labels = {
                HostCommand.NEXT_VOICE: self._settings.get(VOICE) or "default",
                HostCommand.SLOWER_SPEECH: rate_label,
                HostCommand.FASTER_SPEECH: rate_label,
                HostCommand.NEXT_LANGUAGE: keyboard.composer.model.language.name,
            }
            keyboard.refresh_keys()

    def _publish_labels(
        self,
        map_to_desktop: DesktopMapper | None,
        is_external: bool,
        labels: Sequence[LabelledFixation],
    ) -> None:
        """Publish the dwell and the longest glance, so that writing does not swamp the profile."""
        *glances, dwell = labels
        self.selection_confirmed.emit(dwell.fixation.point, dwell.rect)
        if is_external:  # the targets would spell out a password
            return
        glances.sort(key=lambda label: label.fixation.frame_count)
        display = self._displays.display
        for label in [*glances[-1:], dwell]:
            fixation = label.fixation
            observations = [
                observation
                for t_s, observation in self._frames
                if fixation.start_s < t_s < fixation.end_s
            ]
            x, y = label.rect.centre
            if map_to_desktop:
                position = display.map_from_desktop(map_to_desktop(QPointF(x, y)))
            else:
                position = x / display.size_px[0], y / display.size_px[1]
            self.fixation_labelled.emit(observations, position)


def _find_successor(values: Sequence[str], value: str) -> str:
    """Return the element after `value`, cyclically, or the first if `value` is absent."""
    return values[(values.index(value) + 1) % len(values)] if value in values else values[0]
