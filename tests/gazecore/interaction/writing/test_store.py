import json

import pytest

from gazecore import OutputError
from gazecore.interaction.writing import WritingStore

STAMP = {"format": "gazedemo writing file", "version": 1}


def test_contents_are_restored(tmp_path):
    store = WritingStore(tmp_path)
    store.document.set_text("José\n视线", 2)
    store.phrase_book.toggle_phrase("Hello")
    store.phrase_book.add_to_history("one\ntwo")
    store.get_dictionary("en").add_word("José", "see")
    store.save_changes()
    restored = WritingStore(tmp_path)
    assert (restored.document.text, restored.document.cursor) == ("José\n视线", 2)
    assert restored.phrase_book == store.phrase_book
    assert restored.get_dictionary("en").word_counts == {"José": 1}


def test_unchanged_store_writes_nothing(tmp_path):
    store = WritingStore(tmp_path / "writing")
    store.get_dictionary("en")
    store.save_changes()
    assert not store.directory.exists()


def test_cleared_words_leave_disk(tmp_path):
    store = WritingStore(tmp_path)
    store.get_dictionary("en").add_word("secret", "")
    store.save_changes()
    store.get_dictionary("en").clear()
    store.save_changes()
    assert not any("secret" in path.read_text() for path in tmp_path.iterdir())


@pytest.mark.parametrize("content", ["{", "[]", json.dumps(STAMP | {"text": 3, "cursor": 0})])
def test_damaged_file_is_reported_and_kept(tmp_path, content):
    (tmp_path / "draft.json").write_text(content)
    store = WritingStore(tmp_path)
    store.document.insert_text("new")
    store.save_changes()
    assert "draft.damaged" in str(store.problems[0])
    assert (tmp_path / "draft.damaged").read_text() == content
    assert WritingStore(tmp_path).document.text == "new"


def test_newer_file_is_not_replaced(tmp_path):
    content = json.dumps(STAMP | {"version": 2})
    (tmp_path / "draft.json").write_text(content)
    store = WritingStore(tmp_path)
    store.document.insert_text("new")
    store.save_changes()
    assert "upgrade gazedemo" in str(store.problems[0])
    assert (tmp_path / "draft.json").read_text() == content


def test_failed_write_is_repeated(tmp_path):
    store = WritingStore(tmp_path / "writing")
    store.directory.touch()
    store.document.insert_text("new")
    with pytest.raises(OutputError):
        store.save_changes()
    store.directory.unlink()
    store.save_changes()
    assert WritingStore(store.directory).document.text == "new"
