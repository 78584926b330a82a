"""A gaze keyboard with word entry and spelling, for the window and for other programs."""

from gazecore.interaction.writing.composer import Composer
from gazecore.interaction.writing.editors import Document, KeyBackend, ProgramEditor
from gazecore.interaction.writing.keyboard import Keyboard, KeyboardState, LabelledFixation
from gazecore.interaction.writing.keys import (
    Action,
    Command,
    HostCommand,
    Key,
    Letter,
    Modifier,
    Page,
    PressKey,
    TypeCharacter,
    TypePhrase,
    TypeWord,
)
from gazecore.interaction.writing.layout import KeyboardLayout
from gazecore.interaction.writing.store import PhraseBook, WritingStore

__all__ = [
    "Action",
    "Command",
    "Composer",
    "Document",
    "HostCommand",
    "Key",
    "KeyBackend",
    "Keyboard",
    "KeyboardLayout",
    "KeyboardState",
    "LabelledFixation",
    "Letter",
    "Modifier",
    "Page",
    "PhraseBook",
    "PressKey",
    "ProgramEditor",
    "TypeCharacter",
    "TypePhrase",
    "TypeWord",
    "WritingStore",
]
