import json

import numpy as np
import pytest

from gazecore.estimation import MIRROR
from gazecore.geometry import norm
from gazetrain.data.datasets.renders import read_renders
from helpers.command_line import run_main


@pytest.fixture(scope="module")
def render_directory(tmp_path_factory, head_model_path):
    directory = tmp_path_factory.mktemp("renders")
    options = ["--people", 20, "--frames", 4, "--seed", 77, "--workers", 1]
    assert run_main("render", "--head-model", head_model_path, *options, "-o", directory) == 0
    return directory


@pytest.fixture(scope="module")
def open_eye_samples(render_directory):
    samples = np.concatenate([subject.samples for subject in read_renders(render_directory)])
    return samples[samples["opening_mm"].min(axis=1) > 5]


@pytest.mark.parametrize("axis", [0, 1])
def test_iris_offset_correlates_with_label(open_eye_samples, axis):
    keypoints_mm = open_eye_samples["keypoints_mm"][..., axis]
    offsets_mm = keypoints_mm[:, :, 1] - keypoints_mm[:, :, 0]
    labels = open_eye_samples["direction"][..., axis]
    assert np.corrcoef(offsets_mm.ravel(), labels.ravel())[0, 1] > 0.95


def test_both_eyes_converge_on_one_target(open_eye_samples):
    directions = open_eye_samples["direction"] * MIRROR
    assert norm(directions[:, 0] - directions[:, 1]).max() < 0.12


def test_shipped_model_predicts_labels_of_new_subjects(open_eye_samples, tracker):
    errors = []
    for sample in open_eye_samples:
        output = tracker.model.run_inference(sample["crops"][:, 6:-6, 6:-6], sample["head_turn"])
        direction = tracker.model.head.predict(output.projected_features, np.zeros(3))[:, 2:]
        errors.append(norm(direction - sample["direction"]))
    assert np.degrees(np.median(errors)) < 6


def test_settings_file_has_released_keys(render_directory):
    settings = json.loads((render_directory / "render.json").read_bytes())
    assert settings == {"version": 1, "seed": 77, "frames_per_person": 4}


def test_directory_with_other_settings_is_not_modified(render_directory, head_model_path, capsys):
    def read_modification_times():
        return {path: path.stat().st_mtime_ns for path in render_directory.iterdir()}

    times_before = read_modification_times()
    status = run_main("render", "--head-model", head_model_path, "--quick", "-o", render_directory)
    assert status == 1
    assert "other settings" in capsys.readouterr().err
    assert read_modification_times() == times_before
