import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.interaction.writing import Document, ProgramEditor
from gazecore.interaction.writing.editors import SHORTCUT_MODIFIER, WORD_MODIFIER
from helpers.gaze_typist import KeyboardDriver


class TextField:
    """A `KeyBackend` that applies plain keys to `text`, and records those with modifiers."""

    def __init__(self, text=""):
        self.text = text
        self.shortcuts = []

    def tap_key(self, key, modifiers=()):
        if modifiers:
            self.shortcuts.append((*modifiers, key))
        elif key == "backspace":
            self.text = self.text[:-1]
        else:
            self.text += {"space": " ", "enter": "\n"}.get(key, key)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't", "I"),
        ("See José  ", "See"),
        ("Now?", "Now"),
        ("a\nb", "a\n"),
        ("a\n", "a"),
        ("", ""),
    ],
)
def test_word_deletion(text, expected):
    document = Document(text)
    document.delete_word()
    assert document.text == expected


@given(st.lists(st.sampled_from(["a", " é", "?", "delete_word", "undo_edit"])))
def test_program_receives_mirrored_text_and_keeps_its_own(operations):
    field = TextField("earlier:")
    editor = ProgramEditor(field)
    for operation in operations:
        if hasattr(editor, operation):
            getattr(editor, operation)()
        else:
            editor.insert_text(operation)
    assert field.text == "earlier:" + editor.text


def test_program_gets_its_own_shortcuts_after_enter():
    field = TextField()
    editor = ProgramEditor(field)
    editor.insert_text("sent")
    editor.press_key("enter")
    editor.undo_edit()
    editor.delete_word()
    assert field.text == "sent\n"
    assert field.shortcuts == [(SHORTCUT_MODIFIER, "z"), (WORD_MODIFIER, "backspace")]


def test_modifiers_apply_to_one_key():
    field = TextField()
    driver = KeyboardDriver(ProgramEditor(field))
    driver.select_keys("Menu", "Shortcuts", "Paste", "Ctrl", "Shift", "Spell", "T", "t")
    assert field.shortcuts == [(SHORTCUT_MODIFIER, "v"), ("ctrl", "shift", "t")]
    assert field.text == "t"


def test_text_spelled_into_program_is_not_learnt():
    field = TextField()
    driver = KeyboardDriver(ProgramEditor(field))
    driver.select_keys("Menu", "Spell", "z", "q", "x", "Space", "Enter")
    assert field.text == "zqx \n"
    assert driver.keyboard.composer.model.dictionary.word_counts == {}
