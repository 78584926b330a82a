"""The keys of the gaze keyboard, and the actions that they stand for."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from gazecore.geometry import Rect

DEFAULT_PRIOR = 0.05


class Page(Enum):
    """A set of keys. As an action, it opens that page."""

    WORDS = auto()
    SPELLING = auto()
    SYMBOLS = auto()
    MORE_SYMBOLS = auto()
    ACCENTS = auto()
    MENU = auto()
    EDIT = auto()
    SHORTCUTS = auto()
    PHRASES = auto()
    HISTORY = auto()
    SETTINGS = auto()
    CONFIRM_FORGETTING = auto()


class Command(Enum):
    """An action that the keyboard performs itself."""

    DELETE_WORD = auto()
    UNDO = auto()
    CLEAR = auto()
    TOGGLE_PHRASE = auto()
    NEXT_PHRASES = auto()
    FORGET_WORDS = auto()
    CANCEL_CHOICE = auto()
    CLOSE = auto()


class HostCommand(Enum):
    """An action that the keyboard passes to the application."""

    SPEAK = auto()
    STOP_SPEECH = auto()
    NEXT_VOICE = auto()
    SLOWER_SPEECH = auto()
    FASTER_SPEECH = auto()
    NEXT_LANGUAGE = auto()
    COPY = auto()
    FORGET_OTHER_LANGUAGES = auto()


class Modifier(StrEnum):
    """A modifier by its name in `InputBackend`. As an action, it toggles for the next key."""

    SHIFT = auto()
    CTRL = auto()
    ALT = auto()
    CMD = auto()


@dataclass(frozen=True)
class Letter:
    """A letter for glances. It cannot be selected."""

    text: str


@dataclass(frozen=True)
class TypeWord:
    """Types a word, in place of the `replaced_count` characters before the cursor."""

    text: str
    replaced_count: int = 0


@dataclass(frozen=True)
class TypeCharacter:
    """Types one character."""

    text: str


@dataclass(frozen=True)
class TypePhrase:
    """Types a saved phrase or a line of the history."""

    text: str


@dataclass(frozen=True)
class PressKey:
    """Presses a key by its name in `InputBackend`."""

    name: str
    modifiers: tuple[Modifier, ...] = ()


type TextAction = TypeWord | TypeCharacter | TypePhrase
type Action = Page | Command | HostCommand | Modifier | Letter | TextAction | PressKey


@dataclass(frozen=True)
class KeyFace:
    """A key without a position. `prior` is about the probability that it is selected next."""

    label: str
    action: Action
    prior: float = DEFAULT_PRIOR
    is_highlighted: bool = False  # a modifier that is on
    is_deliberate: bool = False  # it needs a long dwell


@dataclass(frozen=True)
class Key:
    """A key on the screen."""

    face: KeyFace
    rect: Rect
