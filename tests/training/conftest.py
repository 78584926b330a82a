"""Fixtures for the training tests. Only `head_model_path` needs outside data."""

import json

import numpy as np
import pytest

from gazetrain.data.datasets.recordings import convert_observations
from gazetrain.data.datasets.renders import SETTINGS_FILE_NAME, get_shard_path
from helpers.samples import SCREEN, to_pixels

_SUBJECT_COUNT = 20
_FRAME_COUNT = 12
_IRIS_MM_PER_TANGENT = 10.0


@pytest.fixture(scope="session")
def head_model_path(shared_data):
    return shared_data / "head_model" / "ict_facekit.npz"


@pytest.fixture(scope="session")
def shard_directory(tmp_path_factory, tracker, user):
    """A data set in the format of `gazedemo render`, of the simulated user's eye crops."""
    positions = [(x, y) for x in np.linspace(0, 1, 9) for y in np.linspace(0, 1, 4)]
    observations = [tracker.observe(user.render_frame(position)) for position in positions]
    samples = convert_observations(observations, to_pixels(positions), SCREEN)
    samples["keypoints_mm"][:, :, 1] = _IRIS_MM_PER_TANGENT * samples["direction"]
    indices = np.random.default_rng(0).integers(len(samples), size=(_SUBJECT_COUNT, _FRAME_COUNT))
    directory = tmp_path_factory.mktemp("shards")
    np.save(get_shard_path(directory, 0), samples[indices])
    settings = {"version": 1, "seed": 0, "frames_per_person": _FRAME_COUNT}
    (directory / SETTINGS_FILE_NAME).write_text(json.dumps(settings))
    return directory
