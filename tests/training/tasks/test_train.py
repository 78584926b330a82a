import logging
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from gazecore import Tracker
from gazecore.estimation import Model, load_weights
from gazetrain.data import load_subjects
from gazetrain.data.schema import Subject
from gazetrain.engine import DeviceContext, RunDirectory, trainer
from gazetrain.recipe import create_quick_recipe
from gazetrain.recipe_file import load_recipe
from gazetrain.tasks import train_model
from helpers.command_line import capture_output, run_main


def write_recipe(directory, step_count):
    path = directory / "recipe.toml"
    path.write_text(f"[network]\nwidth = 16\n[prediction]\nbatch = 32\nsteps = {step_count}")
    return path


def test_model_trained_from_scratch_tracks_gaze(tmp_path, shard_directory, tracker, user, capfd):
    model_path = tmp_path / "model"
    options = ["--config", write_recipe(tmp_path, 150), "--workers", 0, "-o", model_path]
    output = capture_output(capfd, "train", "--data", shard_directory, *options)
    assert "prediction: step 150 of 150, loss" in output
    assert "eyes a second" in output
    with Tracker(model_path) as trained_tracker:
        left = trained_tracker.observe(user.render_frame((0, 0.5)))
        right = trained_tracker.observe(user.render_frame((1, 0.5)))
    assert left.direction[0] - right.direction[0] > 0.4
    card = Model.load(model_path).card
    assert card["people"] == {"prediction": 17, "confidence": 2, "confidence_validation": 1}
    assert card["gate"].keys() == {"open", "covered", "behind sunglasses"}
    assert "gate: rejects" in output
    assert card["validation"].keys() == tracker.model.card["validation"].keys()
    assert [path.name for path in (tmp_path / "model.run").iterdir()] == ["logs"]
    assert next((tmp_path / "model.run/logs/prediction").rglob("*tfevents*")).stat().st_size > 500


def test_existing_model_is_not_replaced(tmp_path, shard_directory):
    model_path = tmp_path / "model"
    model_path.write_bytes(b"earlier model")
    assert run_main("train", "--data", shard_directory, "--quick", "-o", model_path) == 1
    assert model_path.read_bytes() == b"earlier model"


def test_interrupted_run_resumes_to_identical_model(tmp_path, shard_directory, monkeypatch, caplog):
    def train_recipe(name, recipe):
        run_directory = RunDirectory(tmp_path / f"{name}.run", DeviceContext(torch.device("cpu")))
        subjects = load_subjects([shard_directory], recipe.data, tmp_path)
        train_model(subjects, recipe, run_directory, tmp_path / name)

    def interrupt_at_step_4(record):
        if "step 4 " in record.getMessage():
            raise KeyboardInterrupt

    recipe = create_quick_recipe(load_recipe("thesis"))
    recipe = replace(recipe, prediction=replace(recipe.prediction, steps=7, batch=32))
    monkeypatch.setattr(trainer, "CHECKPOINT_INTERVAL_S", 0)
    caplog.set_level(logging.INFO, "gazetrain")
    train_recipe("uninterrupted", recipe)
    with monkeypatch.context() as patch:
        patch.setattr(trainer.logger, "filters", [interrupt_at_step_4])
        with pytest.raises(KeyboardInterrupt):
            train_recipe("resumed", recipe)
    train_recipe("resumed", replace(recipe, seed=1))  # must keep the other run's checkpoint
    caplog.clear()
    train_recipe("resumed", recipe)
    assert "step 5 of 7" in caplog.messages[0]
    assert Model.load(tmp_path / "resumed").hash == Model.load(tmp_path / "uninterrupted").hash


@pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface's name is Linux's")
def test_two_processes_train_one_model(tmp_path, shard_directory, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    torchrun += ["--local-addr=127.0.0.1", "--nproc-per-node=2"]
    arguments = ["train", "--data", shard_directory, "--config", "gazehell", "--quick"]
    arguments += ["--device", "cpu"]
    command = [*torchrun, "-m", "gazedemo", *arguments, "-o", tmp_path / "two"]
    assert subprocess.check_output(command, text=True, timeout=300).count("unseen people") == 1
    assert run_main(*arguments, "-o", tmp_path / "one") == 0
    one, two = (load_weights(tmp_path / name)["head.last.weight"] for name in ("one", "two"))
    assert 0 < abs(one - two).max() < 0.02  # equal initial weights, and different batches


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot fork safely")
def test_workers_share_samples_without_pickling(tmp_path, shard_directory, monkeypatch):
    monkeypatch.setattr(Subject, "__reduce_ex__", lambda *_: pytest.fail("a subject was pickled"))
    options = ["--config", write_recipe(tmp_path, 2), "--workers", 1, "-o", tmp_path / "model"]
    assert run_main("train", "--data", shard_directory, *options) == 0
