"""A script replaces the training command, whose own tests are with the training package."""

from dataclasses import replace

import pytest

from gazecore.estimation import Model
from gazedemo import text
from gazedemo.cli.parser import parse_arguments
from gazedemo.learning import personal_model
from helpers.window_driver import wait_until

COPY_SCRIPT = "import shutil, sys; shutil.copy(sys.argv[1], sys.argv[2])"


@pytest.fixture
def start_training(returning, monkeypatch):
    """A function that clicks Fine-tune, with `python -c script *arguments OUTPUT` as the child."""
    monkeypatch.setattr(personal_model, "has_train_extra", lambda: True)

    def start_script(script, *arguments):
        monkeypatch.setattr(
            personal_model,
            "create_training_arguments",
            lambda _, output_path: ["-c", script, *map(str, arguments), str(output_path)],
        )
        returning.click_button(returning.open_page(returning.home.learn_page).train_button)

    return start_script


@pytest.fixture
def tuned_model(tracker):
    shipped = tracker.model
    head = replace(shipped.head, second_bias=1.001 * shipped.head.second_bias)
    return Model(shipped.graph, head, shipped.population, shipped.card)


@pytest.fixture
def fine_tuned(returning, start_training, tuned_model, tmp_path):
    """A driver whose profile has just received `tuned_model`."""
    tuned_model.save(tmp_path / "tuned.npz", {})
    start_training(COPY_SCRIPT, tmp_path / "tuned.npz")
    wait_until(lambda: returning.controllers.models.is_personal)
    return returning


def list_model_files(driver):
    return [*driver.controllers.models.model_path.parent.iterdir()]


def test_arguments_are_accepted_by_command_line(tmp_path):
    arguments = personal_model.create_training_arguments(tmp_path / "me", tmp_path / "model")
    assert parse_arguments(arguments[2:]).profile == str(tmp_path / "me")


def test_model_is_used_for_its_profile_only(fine_tuned, tuned_model, launch):
    driver = launch()
    driver.step_frame()
    assert driver.state.sample.seen.model.hash == tuned_model.hash
    driver.controllers.profiles.select_person("Guest")
    assert not driver.controllers.models.is_personal


def test_shipped_model_can_be_restored(fine_tuned):
    page = fine_tuned.home.learn_page
    fine_tuned.click_button(page.revert_button)
    fine_tuned.click_button(page.confirm_button)
    wait_until(lambda: not fine_tuned.controllers.models.is_personal)
    assert list_model_files(fine_tuned) == []


def test_deleting_profile_deletes_model(fine_tuned):
    fine_tuned.controllers.profiles.delete_profile(fine_tuned.state.saved_profile.path)
    assert list_model_files(fine_tuned) == []


def test_unchanged_model_is_not_stored(returning, start_training, tracker, tmp_path):
    tracker.model.save(tmp_path / "shipped.npz", {})
    start_training(COPY_SCRIPT, tmp_path / "shipped.npz")
    wait_until(lambda: returning.warning)
    assert returning.warning == text.FINE_TUNING_REFUSED
    assert list_model_files(returning) == []


def test_progress_is_shown_until_stop(returning, start_training):
    page = returning.home.learn_page
    start_training("import time; print('step 25 of 100', flush=True); time.sleep(60)")
    wait_until(lambda: page.progress_bar.value() == 25)
    returning.click_button(page.train_button)
    assert not page.progress_bar.isVisible()
    assert list_model_files(returning) == []


def test_failure_of_command_is_reported(returning, start_training):
    start_training("raise SystemExit('gazedemo: error: too few samples')")
    wait_until(lambda: returning.warning)
    assert returning.warning == "Fine-tuning failed: too few samples."


def test_missing_extra_is_named(returning, monkeypatch):
    monkeypatch.setattr(personal_model, "has_train_extra", lambda: False)
    returning.click_button(returning.open_page(returning.home.learn_page).train_button)
    assert "gazedemo[train]" in returning.warning
