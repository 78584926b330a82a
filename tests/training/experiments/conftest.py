"""Runs experiments at a size that learns the simulated user's gaze in seconds."""

import json
import re

import numpy as np
import pytest

from gazetrain.recipe_file import load_recipe
from helpers.command_line import run_main

_THESIS_RECIPE = """
preset = "thesis"
network = { width = 8, hidden = 32 }
prediction = { steps = 40, batch = 16, rate = 0.01, patience = 0, cool_down = true }
confidence = { epochs = 2, min_epochs = 0, batch = 8, rate = 0.01, stabilisation = 0.5 }
data = { calibration_frames = 4 }
experiment = { splits = 2 }
"""
_GAZEHELL_RECIPE = """
preset = "gazehell"
network = { width = 16, depth = 1, patch = 8, hidden = 32 }
prediction = { epochs = 3, batch = 16, rate = 0.01, cool_down = true }
experiment = { folds = 2, trials = 2, narrow_search = true }
"""


@pytest.fixture
def run_experiment(tmp_path, shard_directory):
    """A function that runs an experiment in `tmp_path`, checks its files and returns its tables."""

    def run_and_check(name):
        recipe_path = tmp_path / "recipe.toml"
        is_thesis = name in ("designs", "ensemble")
        recipe_path.write_text(_THESIS_RECIPE if is_thesis else _GAZEHELL_RECIPE)
        options = ["--data", shard_directory, "--config", recipe_path, "--workers", 0]
        assert run_main("experiment", name, *options, "-o", tmp_path) == 0
        html = (tmp_path / "report.html").read_text("utf-8")
        assert "<td>nan" not in html
        assert not re.search(r'(src|href)="(?!data:)', html)
        for path in tmp_path.glob("recipes/*"):
            load_recipe(str(path))
        return json.loads((tmp_path / "results.json").read_bytes())

    return run_and_check


@pytest.fixture(scope="session")
def mean_gaze_error_deg(shard_directory):
    """The mean error of always predicting each eye's mean direction."""
    directions = np.load(shard_directory / "eyes-00000.npy")["direction"].reshape(-1, 2)
    rays = np.column_stack([directions, np.ones(len(directions))])
    mean_ray = rays.mean(axis=0)
    cosines = rays @ mean_ray / np.linalg.norm(rays, axis=1) / np.linalg.norm(mean_ray)
    return np.degrees(np.arccos(cosines)).mean()
