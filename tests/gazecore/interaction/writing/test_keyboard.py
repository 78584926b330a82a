import numpy as np
import pytest

from gazecore.interaction.writing import Document, HostCommand
from gazecore.text import FRENCH, LanguageModel
from helpers.gaze_typist import KeyboardDriver


@pytest.fixture
def driver():
    return KeyboardDriver()


@pytest.mark.parametrize("sigma_px", [15, 80, 150])
def test_sentence_with_name_accent_and_digit_is_written(driver, sigma_px):
    driver.sigma_px = sigma_px
    driver.write_words("Can", "I", "see")
    driver.select_keys("Menu", "Spell", "Shift", "J", "o", "s", "é ü ñ", "é", "Words")
    driver.write_words("at")
    driver.select_keys("Menu", "123 ?!", "3", "?")
    assert driver.editor.text == "Can I see José at 3?"


def test_predicted_word_and_mark_need_no_glance(driver):
    driver.write_words("How", "are")
    driver.select_keys("you", "?")
    assert driver.editor.text == "How are you?"


def test_completion_replaces_spelled_prefix(driver):
    driver.select_keys("Menu", "Spell", "T", "o", "m", "o", "Tomorrow", "a")
    assert driver.editor.text == "Tomorrow a"


def test_second_path_replaces_first(driver):
    driver.glance_at_letters("zebra")
    driver.fixate_position(driver.keyboard.keys[0].rect.centre, 0.4)
    driver.write_words("Water")
    assert driver.editor.text == "Water"


def test_deleting_word_offers_other_candidates(driver):
    driver.write_words("To")
    driver.select_keys("Delete word", "Too")
    assert driver.editor.text == "Too"


def test_glancing_and_reading_type_nothing(driver):
    rng = np.random.default_rng(0)
    for _ in range(40):
        key = driver.keyboard.keys[rng.integers(len(driver.keyboard.keys))]
        driver.fixate_position(key.rect.centre, 0.3)
        driver.fixate_position((rng.uniform(0, 1400), 250), 0.3)
    assert driver.editor.text == ""


def test_reading_along_one_candidate_types_nothing(driver):
    for x in [40, 130, 220, 310] * 3:
        driver.fixate_position((x, 85), 0.35)
    assert driver.editor.text == ""


@pytest.mark.parametrize("position_px", [(630, 420), (700, 250), (700, -500), (3000, 800)])
def test_long_fixation_on_letter_text_or_off_screen_selects_nothing(driver, position_px):
    changes = []
    driver.keyboard.on_change = lambda: changes.append(True)
    driver.fixate_position(position_px, 4)
    assert changes == []
    assert not driver.keyboard.state.is_choice


@pytest.mark.parametrize("sigma_px", [200, 2500])
def test_high_sigma_or_closed_eyes_never_complete_dwell(driver, sigma_px):
    position_px = driver.keyboard.keys[0].rect.centre
    driver.fixate_position(position_px, 0.6)
    assert driver.keyboard.state.selection.progress > 0
    driver.sigma_px = sigma_px
    driver.fixate_position(position_px, 5)
    assert driver.editor.text == ""
    assert not driver.keyboard.state.is_choice


def test_glances_over_gate_still_decode(driver):
    driver.sigma_px = 190
    driver.glance_at_letters("people")
    assert "People" in driver.labels


def test_continued_fixation_types_once_despite_blinks(driver):
    position_px = driver.keyboard.keys[0].rect.centre
    for _ in range(3):
        driver.fixate_position(position_px, 2)
        driver.fixate_position(None, 1)
    assert len(driver.editor.text.split()) == 1


def test_likely_letter_has_shorter_dwell():
    durations_s = []
    for letter in "ux":
        driver = KeyboardDriver()
        driver.select_keys("Menu", "Spell", "Q")
        start_s = driver.t_s
        driver.select_keys(letter)
        durations_s.append(driver.t_s - start_s)
    assert durations_s[0] < durations_s[1] - 0.3


def test_predicted_letter_does_not_overrule_fixated_neighbour():
    driver = KeyboardDriver(Document("Say "))
    driver.select_keys("Menu", "Spell", "q")
    driver.sigma_px = 90
    driver.select_keys("j")
    assert driver.editor.text == "Say qj"


def test_ambiguous_dwell_offers_choice_that_times_out(driver):
    driver.select_keys("Menu", "123 ?!")
    rect = driver.find_key("5").rect
    driver.fixate_text()
    driver.fixate_position((rect.left, rect.centre[1]), 2)
    assert sorted(driver.labels) == ["4", "5", "Cancel"]
    driver.fixate_position((rect.left, rect.centre[1]), 10)
    assert not driver.keyboard.state.is_choice
    assert driver.editor.text == ""


def test_word_is_inserted_at_moved_cursor_and_undone():
    driver = KeyboardDriver(Document("I want water"))
    driver.select_keys("Menu", "Edit", "← Word", "←", "→", "Back")
    driver.write_words("some")
    assert driver.editor.text == "I want some water"
    driver.select_keys("Menu", "Edit", "Undo")
    assert driver.editor.text == "I want water"


def test_cleared_line_is_in_history_and_saved_line_in_phrases():
    driver = KeyboardDriver(Document("Turn me over."))
    driver.select_keys("Menu", "Phrases", "Save this line", "Back", "Menu", "Edit", "Clear")
    assert driver.editor.text == ""
    driver.select_keys("Back", "Menu", "Phrases", "Turn me over.")
    driver.select_keys("Menu", "Phrases", "History", "Turn me over.")
    assert driver.editor.text == "Turn me over. Turn me over."


def test_only_kept_word_is_learnt_and_labelled(driver):
    labels = []
    driver.keyboard.on_confirmation = labels.extend
    driver.write_words("Dog")
    driver.select_keys("Delete word")
    driver.write_words("Cat", "food")
    assert driver.keyboard.composer.model.dictionary.word_counts == {"cat": 1}
    glanced_rects = [label.rect for label in labels if not label.is_dwell]
    assert glanced_rects == [driver.find_key(letter).rect for letter in "cat"]


def test_spelled_word_is_learnt_and_forgotten(driver):
    dictionary = driver.keyboard.composer.model.dictionary
    driver.select_keys("Menu", "Spell", "Z", "q", "x", "Space", "Words")
    assert dictionary.word_counts == {"Zqx": 1}
    driver.select_keys("Menu", "Settings", "Forget words", "Forget my words and history")
    assert dictionary.word_counts == {}


def test_speak_key_becomes_stop(driver):
    commands = []
    driver.keyboard.on_command = commands.append
    driver.select_keys("Menu", "Speak")
    driver.keyboard.is_speaking = True
    driver.keyboard.refresh_keys()
    driver.select_keys("Stop")
    assert commands == [HostCommand.SPEAK, HostCommand.STOP_SPEECH]


def test_french_is_written_on_azerty():
    driver = KeyboardDriver(model=LanguageModel(FRENCH))
    driver.glance_at_letters("tres")
    driver.select_keys("Très")
    driver.write_words("bien")
    assert driver.editor.text == "Très bien"
    assert driver.find_key("a").rect.top == driver.find_key("p").rect.top
