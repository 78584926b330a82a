import csv
import io

import numpy as np
import pytest
import torch

from gazecore.estimation import PopulationStatistics, load_weights
from gazecore.sources import read_image
from gazetrain.export.onnx import export_model
from gazetrain.models.networks import (
    ConfidenceNetwork,
    PredictionNetwork,
    create_backbone,
    extract_features,
)
from gazetrain.recipe import NetworkConfig, create_quick_recipe
from gazetrain.recipe_file import load_recipe
from helpers.command_line import capture_output


def build_inputs(views):
    crops = np.array([view.crops for view in views])
    head_input = np.array([np.c_[view.head_turn, [1, 1]] for view in views])
    return torch.tensor(crops).float(), torch.tensor(head_input).float()


@pytest.mark.parametrize("preset", ["compact", "thesis", "vit", "gazehell"])
def test_exported_model_matches_torch(tmp_path, stills, grid_observations, tracker, capfd, preset):
    torch.manual_seed(0)
    config = create_quick_recipe(load_recipe(preset)).network
    prediction = PredictionNetwork(config)
    confidence = ConfidenceNetwork(config, prediction.trunk.feature_size)
    if preset == "thesis":
        confidence.trunk = create_backbone(config)
    image_path = stills / "05.jpg"
    observations = [tracker.observe(read_image(image_path)), *grid_observations]
    views = [observation.views for observation in observations]
    crops, head_input = build_inputs(views)
    embedding = torch.randn(len(views), 2, 3)
    embedding[0] = 0  # as in `track` without a profile
    with torch.no_grad():
        for is_training in [True] * 5 + [False]:  # sets the batch statistics that export folds in
            features = extract_features(prediction.train(is_training).trunk, crops)
            expected_rays = prediction.predict_ray(features, head_input, embedding).numpy()
            sigma, closed_logit = confidence.train(is_training)(crops, features, head_input)
    expected_sigma = np.where(closed_logit > 0, 1, sigma)

    population = PopulationStatistics(np.eye(6), 0.05, 0.3, 1.0)
    model = export_model(prediction, confidence, population, {})
    for row, view in enumerate(views):
        output = model.run_inference(view.crops, view.head_turn)
        ray = model.head.predict(output.projected_features, embedding[row].numpy())
        assert ray == pytest.approx(expected_rays[row], abs=1e-3)
        assert output.sigma == pytest.approx(expected_sigma[row], rel=1e-3)

    model.save(tmp_path / "model", {})
    table = capture_output(capfd, "track", image_path, "--model", tmp_path / "model")
    (record,) = csv.DictReader(io.StringIO(table))
    directions = [
        [float(record[f"{eye}_direction_{axis}"]) for axis in "xyz"] for eye in ("right", "left")
    ]
    _, expected_directions = views[0].cameras.compute_rays(expected_rays[0])
    assert directions == pytest.approx(expected_directions, abs=1e-3)


def test_shipped_int8_graph_matches_its_torch_weights(tracker, grid_observations):
    network = PredictionNetwork(NetworkConfig()).eval().requires_grad_(False)
    weights = {name: torch.tensor(array) for name, array in load_weights(None).items()}
    network.load_state_dict(weights)
    crops, head_input = build_inputs([observation.views for observation in grid_observations])
    features = extract_features(network.trunk, crops)
    expected_rays = network.predict_ray(features, head_input, torch.zeros(len(crops), 2, 3)).numpy()
    for observation, expected in zip(grid_observations, expected_rays, strict=True):
        ray = tracker.model.head.predict(observation.network_output.projected_features, np.zeros(3))
        assert ray[:, 2:] == pytest.approx(expected[:, 2:], abs=np.radians(0.4))
