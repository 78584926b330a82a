import os
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from gazecore.interaction.writing import WritingStore
from gazedemo.controllers.writing import get_writing_directory
from helpers.window_driver import create_typist, wait_until

FAKE_ESPEAK = """#!/bin/sh
if [ "$1" = --voices ]; then echo ' 2  en-gb  --/M  English  gmw/en  (en 2)'; exit; fi
echo "$* $(cat)" > "$0.log"
exec sleep 60
"""


@pytest.fixture
def page(calibrated):
    return calibrated.open_page(calibrated.home.keyboard_page)


def click_keys(page, *labels):
    for label in labels:
        key = next(key for key in page.keyboard.keys if key.face.label.split("\n")[0] == label)
        position = QPointF(*key.rect.centre).toPoint()
        QTest.mouseClick(page, Qt.MouseButton.LeftButton, pos=position)


def test_sentence_is_written_by_gaze_and_stored_at_once(calibrated, page):
    typist = create_typist(calibrated)
    typist.write_words("Good", "morning")
    typist.select_keys(".")
    assert page.text_edit.toPlainText() == "Good morning."
    store = WritingStore(get_writing_directory(calibrated.state.person))
    assert store.document.text == "Good morning."


def test_draft_is_restored_and_copied(page, launch):
    QTest.keyClicks(page.text_edit, "Hi all.")
    driver = launch()
    page = driver.open_page(driver.home.keyboard_page)
    click_keys(page, "Menu", "Edit", "Copy")
    assert QGuiApplication.clipboard().text() == "Hi all."


def test_cursor_is_shared_with_text_edit_after_emoji(page):
    page.text_edit.insertPlainText("😀 ab")
    QTest.keyClick(page.text_edit, Qt.Key.Key_Left)
    click_keys(page, "Menu", "Edit", "Backspace")
    QTest.keyClicks(page.text_edit, "x")
    assert page.keyboard.composer.editor.text == "😀 xb"


def test_resting_blocks_keyboard(calibrated, page):
    calibrated.controllers.router.set_resting(True)
    create_typist(calibrated).fixate_position(page.keyboard.keys[1].rect.centre, 2)
    assert page.text_edit.toPlainText() == ""


def test_other_person_has_own_draft(calibrated, page):
    QTest.keyClicks(page.text_edit, "private")
    calibrated.state.person = "Someone else"
    calibrated.controllers.profiles.changed.emit()
    assert page.text_edit.toPlainText() == ""


def test_close_key_leaves_page(calibrated, page):
    click_keys(page, "Menu", "Close")
    assert calibrated.home.tabs.current_page is calibrated.home.click_page


def test_words_of_every_language_are_forgotten_on_disk(calibrated, page):
    store = calibrated.controllers.writing.store
    store.get_dictionary("fr").add_word("secret", "")
    click_keys(page, "Menu")
    assert "secret" in (store.directory / "dictionary-fr.json").read_text()
    click_keys(page, "Settings", "Forget words", "Forget my words and history")
    assert "secret" not in (store.directory / "dictionary-fr.json").read_text()


def test_language_key_switches_layout(page):
    click_keys(page, "Menu", "Settings", "Language", "Back")
    assert "azerty" in "".join(key.face.label for key in page.keyboard.keys)


@pytest.mark.skipif(sys.platform != "linux", reason="replaces espeak-ng with a shell script")
def test_text_is_spoken_with_voice_and_rate_until_stop(calibrated, page, tmp_path, monkeypatch):
    (tmp_path / "espeak-ng").write_text(FAKE_ESPEAK)
    (tmp_path / "espeak-ng").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    QTest.keyClicks(page.text_edit, "-x $(id)")
    click_keys(page, "Menu", "Settings", "Voice", "Faster", "Speak")
    log_path = tmp_path / "espeak-ng.log"
    wait_until(lambda: log_path.exists() and log_path.read_text())
    assert log_path.read_text() == "--stdin -s 200 -v en+f3 -x $(id)\n"
    click_keys(page, "Stop")
    assert not calibrated.controllers.writing.synthesiser.is_speaking
    assert calibrated.warning == ""


def test_missing_speech_program_is_reported(calibrated, page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    QTest.keyClicks(page.text_edit, "Hi")
    click_keys(page, "Menu", "Speak")
    wait_until(lambda: "To speak, install" in calibrated.warning)


@pytest.mark.parametrize("has_consent", [True, False])
def test_confirmed_word_becomes_samples_only_with_consent(returning, has_consent):
    learning = returning.controllers.learning
    learning.set_enabled(has_consent)
    page = returning.open_page(returning.home.keyboard_page)
    positions = []
    returning.controllers.writing.fixation_labelled.connect(lambda _, p: positions.append(p))
    typist = create_typist(returning)
    typist.glance_at_letters("so")
    centre = page.mapToGlobal(QPointF(*typist.find_key("So").rect.centre))
    typist.select_keys("So")
    assert learning.buffer.click_count == 0
    click_keys(page, ".")
    assert positions[-1] == returning.controllers.displays.display.map_from_desktop(centre)
    assert learning.buffer.click_count == (len(positions) if has_consent else 0)
