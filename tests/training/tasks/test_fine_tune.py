import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from gazecore.calibration.selection import mask_untrained_frames
from gazecore.estimation import Model, create_observation, load_weights
from gazetrain.engine import RunDirectory, open_device
from gazetrain.export.onnx import export_head, export_tuned_model, export_weights
from gazetrain.models.networks import PredictionNetwork
from gazetrain.recipe import NetworkConfig
from gazetrain.recipe_file import parse_recipe
from gazetrain.tasks.fine_tune import find_gate_regressions, tune_model
from gazetrain.tasks.personal_data import PersonalData
from helpers.command_line import capture_output, run_main
from helpers.samples import STORED_DIRECTORY, write_recording


@pytest.fixture(scope="module")
def recording_directory(tmp_path_factory, tracker, user):
    return write_recording(tmp_path_factory.mktemp("data") / "recording", tracker, user).directory


@pytest.fixture(scope="module")
def personal_data(profile, tracker):
    return PersonalData.from_profile(profile, tracker.model)


@pytest.fixture(scope="module")
def tuned_result(personal_data, tracker, tmp_path_factory):
    with open_device("cpu", 1, 0, False) as context:
        run_directory = RunDirectory(tmp_path_factory.mktemp("run"), context)
        return tune_model([personal_data], tracker.model, load_weights(None), 5, 0, run_directory)


def run_fine_tuning(capfd, recording_directory, model_path, output_path):
    """Return the printed errors in pixels, before and after."""
    options = ["--data", recording_directory, "--model", model_path, "--steps", 30, "--workers", 0]
    output = capture_output(capfd, "train", "--fine-tune", *options, "-o", output_path)
    return map(float, re.findall(r"([\d.]+) px", output))


def test_fine_tuning_improves_perturbed_model(tmp_path, recording_directory, tracker, capfd):
    shipped = tracker.model
    network = PredictionNetwork(NetworkConfig()).eval()
    weights = {name: torch.tensor(array) for name, array in load_weights(None).items()}
    network.load_state_dict(weights)
    noise = torch.randn(4, 122, generator=torch.Generator().manual_seed(0))
    network.head.linear_path.weight.data += 0.1 * noise
    perturbed = Model(shipped.graph, export_head(network), shipped.population, shipped.card)
    perturbed.save(tmp_path / "base", export_weights(network))
    before_px, after_px = run_fine_tuning(
        capfd, recording_directory, tmp_path / "base", tmp_path / "tuned"
    )
    assert after_px < before_px
    card = Model.load(tmp_path / "tuned").card
    assert card["fine-tuning"]["after_px"] == pytest.approx(after_px, abs=0.1)


def test_tuned_model_has_new_features_and_old_sigma(tuned_result, tracker, grid_observations):
    expected = grid_observations[0].network_output
    output = create_observation(tuned_result.model, grid_observations[0].views).network_output
    assert not np.allclose(output.features, expected.features, atol=0.01)
    assert output.sigma == pytest.approx(expected.sigma)
    assert output.closed_logit == pytest.approx(expected.closed_logit)


def test_saved_model_identifies_its_training_frames(tuned_result, personal_data, tmp_path):
    tuned_result.model.save(tmp_path / "tuned", tuned_result.weights)
    model = Model.load(tmp_path / "tuned")
    all_views = [personal_data.training_views[0], personal_data.held_out_views[0]]
    observations = [create_observation(model, views) for views in all_views]
    assert mask_untrained_frames(observations).tolist() == [False, True]


def test_tuning_again_does_not_grow_graph(tuned_result):
    model = tuned_result.model
    network = PredictionNetwork(parse_recipe(model.card["recipe"], "recipe").network).eval()
    once = export_tuned_model(network, model, frozenset())
    twice = export_tuned_model(network, once, frozenset())
    assert len(twice.graph) == pytest.approx(len(once.graph), rel=0.02)


def test_gate_check_rejects_model_that_trusts_hidden_eyes(personal_data, tracker, monkeypatch):
    base = tracker.model
    blind = Model(base.graph, base.head, replace(base.population, eye_correlation=0.5), base.card)
    open_output = create_observation(base, personal_data.training_views[0]).network_output
    monkeypatch.setattr(blind, "run_inference", lambda *_: open_output)
    personal_data.profile._fits[blind.hash] = personal_data.profile.fit(base)
    assert find_gate_regressions([personal_data], base, base) == []
    assert "of eyes that are closed" in find_gate_regressions([personal_data], base, blind)[0]


def test_command_fine_tunes_on_profile_alone(tmp_path, profile, capfd):
    profile.save(tmp_path / "me.gazeprofile")
    options = [
        "--profile",
        tmp_path / "me.gazeprofile",
        "--steps",
        2,
        "--workers",
        0,
        "-o",
        tmp_path / "tuned",
    ]
    output = capture_output(capfd, "train", "--fine-tune", *options)
    assert "of eyes that are behind sunglasses" in output
    assert Model.load(tmp_path / "tuned").card["recipe"]


def test_fine_tuning_keeps_base_model_if_error_rises(tmp_path, recording_directory, tracker, capfd):
    # Only the weights from which training starts are corrupted, not the exported head.
    weights = load_weights(None)
    weights["head.linear_path.weight"] = weights["head.linear_path.weight"] + 0.5
    tracker.model.save(tmp_path / "base", weights)
    before_px, after_px = run_fine_tuning(
        capfd, recording_directory, tmp_path / "base", tmp_path / "tuned"
    )
    assert after_px > before_px
    assert Model.load(tmp_path / "tuned").hash == tracker.model.hash


def test_fine_tuning_rejects_model_without_recipe(tmp_path, recording_directory, capsys):
    options = ["--data", recording_directory, "--model", STORED_DIRECTORY / "1" / "model.npz"]
    assert run_main("train", "--fine-tune", *options, "-o", tmp_path / "tuned") == 1
    assert "its card has no recipe" in capsys.readouterr().err
