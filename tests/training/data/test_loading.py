import shutil

import pytest

from gazecore.errors import DatasetError
from gazetrain.data import load_subjects
from gazetrain.data.splits import create_training_split
from gazetrain.recipe import DataConfig
from helpers.samples import write_recording


def test_unknown_layout_error_lists_supported_layouts(tmp_path):
    with pytest.raises(DatasetError, match=r"(?s)Data/Normalized.*zenodo"):
        load_subjects([tmp_path], DataConfig(), tmp_path)


def test_recordings_join_by_participant_and_train_prediction(
    tmp_path, shard_directory, tracker, user
):
    recordings = [write_recording(tmp_path / name, tracker, user).directory for name in "ab"]
    paths = [*recordings, shard_directory, shard_directory]
    subjects = load_subjects(paths, DataConfig(), tmp_path)
    assert [len(subject.samples) for subject in subjects] == [12] * 20 + [96]
    assert create_training_split(subjects, DataConfig(), False).prediction[-1].name == "p01"


def test_config_limits_subjects_and_frames(tmp_path, shard_directory):
    subjects = load_subjects([shard_directory], DataConfig(max_people=3, max_frames=4), tmp_path)
    assert [len(subject.samples) for subject in subjects] == [4, 4, 4]


@pytest.mark.parametrize("file_name", ["render.json", "eyes-00000.npy"])
def test_damaged_render_file_is_named(tmp_path, shard_directory, file_name):
    directory = shutil.copytree(shard_directory, tmp_path / "copy")
    (directory / file_name).write_bytes(b"truncated")
    with pytest.raises(DatasetError, match=f"{file_name} is damaged"):
        load_subjects([directory], DataConfig(), tmp_path)
