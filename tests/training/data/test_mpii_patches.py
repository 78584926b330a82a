import numpy as np
import pytest

from gazecore.errors import DatasetError
from gazetrain.data import load_subjects
from gazetrain.recipe import DataConfig


def load_archive(directory, **overrides):
    """Load three frames of two subjects, whose patches are brighter on the right."""
    gradient = np.linspace(0, 255, 96).astype(np.uint8)[:, None]
    arrays = {
        "images": np.broadcast_to(gradient, (3, 2, 64, 96, 3)),
        "person": [11, 2, 11],
        "gaze_pitch_deg": [0.0, 45.0, 0.0],
        "gaze_yaw_deg": [45.0, 0.0, 0.0],
    }
    np.savez(directory / "patches.npz", **(arrays | overrides))
    return load_subjects([directory / "patches.npz"], DataConfig(), directory)


def test_frames_are_grouped_under_mpiigaze_subject_names(tmp_path):
    frame_counts = {subject.name: len(subject.samples) for subject in load_archive(tmp_path)}
    assert frame_counts == {"mpii p02": 1, "mpii p11": 2}


def test_left_eye_crop_is_mirrored(tmp_path):
    crops = load_archive(tmp_path)[0].samples["crops"][0]
    assert (crops[:, 0, -1] > crops[:, 0, 0]).tolist() == [True, False]


def test_positive_pitch_is_up(tmp_path):
    direction = load_archive(tmp_path)[0].samples["direction"][0]
    assert direction == pytest.approx(np.array([[0, -1], [0, -1]]))


def test_positive_yaw_is_towards_image_left(tmp_path):
    direction = load_archive(tmp_path)[1].samples["direction"][0]
    assert direction == pytest.approx(np.array([[-1, 0], [1, 0]]))


@pytest.mark.parametrize(
    "overrides",
    [
        {"images": np.zeros((3, 2, 36, 60), np.uint8)},
        {"images": np.zeros((3, 2, 64, 96, 3), np.float32)},
        {"person": ["a", "b", "c"]},
        {"person": [0, 1]},
        {"gaze_yaw_deg": [0.0, np.nan, 0.0]},
        {"gaze_pitch_deg": ["up", "down", "up"]},
    ],
)
def test_invalid_array_raises_dataset_error(tmp_path, overrides):
    with pytest.raises(DatasetError, match="not a file of MPIIFaceGaze patches"):
        load_archive(tmp_path, **overrides)


def test_truncated_archive_raises_dataset_error(tmp_path):
    load_archive(tmp_path)
    path = tmp_path / "patches.npz"
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(DatasetError, match="is damaged"):
        load_subjects([path], DataConfig(), tmp_path)
