import json

import numpy as np
import pytest

from gazetrain.data.datasets.renders import read_renders
from gazetrain.data.schema import DatasetType
from gazetrain.engine import RunDirectory, open_device
from gazetrain.experiments import RESULTS_FILE_NAME, ExperimentContext, run_fine_tuning
from gazetrain.recipe_file import parse_recipe
from helpers.command_line import run_main


def test_fine_tuning_learns_pitch_offset_from_other_subjects(tmp_path, shard_directory):
    subjects = []
    for subject in list(read_renders(shard_directory))[:3]:
        samples = np.array(subject.samples)
        samples["direction"][..., 1] += 0.2
        subjects.append(subject._replace(dataset_type=DatasetType.MPIIFACEGAZE, samples=samples))
    table = {"preset": "pretrained", "prediction": {"steps": 12, "batch": 4}}
    with open_device("cpu", 1, 0, False) as device_context:
        run_directory = RunDirectory(tmp_path, device_context)
        context = ExperimentContext(subjects, parse_recipe(table, "test"), run_directory)
        run_fine_tuning(context).save(tmp_path, "fine-tuning")
    rows = json.loads((tmp_path / RESULTS_FILE_NAME).read_bytes())["Mean error in degrees"]
    assert list(rows)[:4] == [*(subject.name for subject in subjects), "mean"]
    assert rows["mean"]["shipped, both eyes"] == pytest.approx(10, abs=2)
    assert rows["mean"]["fine-tuned, both eyes"] < 0.6 * rows["mean"]["shipped, both eyes"]
    assert rows["GazeHELL on MPIIGaze's patches"] == {"fine-tuned, each eye": 4.43}


@pytest.mark.parametrize(
    ("recipe_toml", "message"),
    [
        ('preset = "compact"', "needs network.pretrained = true"),
        ('preset = "pretrained"\nnetwork.width = 16', "needs the shipped model's backbone, width"),
    ],
)
def test_fine_tuning_rejects_other_network(tmp_path, shard_directory, capsys, recipe_toml, message):
    recipe_path = tmp_path / "recipe.toml"
    recipe_path.write_text(recipe_toml)
    options = ["--data", shard_directory, "--config", recipe_path, "-o", tmp_path]
    assert run_main("experiment", "fine-tuning", *options) == 1
    assert message in capsys.readouterr().err
