import pytest
import torch

from gazecore.errors import ModelError
from gazetrain.engine import DeviceContext, RunDirectory
from gazetrain.engine.trainer import DivergenceError, TrainingTask, fit_task, should_stop_early
from gazetrain.recipe import ScheduleConfig

SCHEDULE = ScheduleConfig(steps=2, batch=2)


class LinearTask(TrainingTask):
    frame_count = 4
    cache_key = "linear"

    def __init__(self, target):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)
        self.target = target

    def sample_batch(self, rng, frame_count):
        return torch.ones(frame_count, 1)

    def forward(self, inputs):
        return (self.layer(inputs) - self.target).square().mean(), {}


def fit_linear_task(directory, target=1.0):
    run_directory = RunDirectory(directory, DeviceContext(torch.device("cpu")))
    return fit_task(LinearTask(target), SCHEDULE, 0, "linear", run_directory)


@pytest.mark.parametrize(
    ("epoch", "best_epoch", "expected"),
    [(19, 1, False), (20, 9, True), (25, 15, False), (26, 15, True)],
)
def test_early_stopping_needs_min_epochs_and_patience(epoch, best_epoch, expected):
    schedule = ScheduleConfig(min_epochs=20, patience=10)
    assert should_stop_early(epoch, best_epoch, schedule) == expected


def test_checkpoint_has_released_keys(tmp_path):
    fit_linear_task(tmp_path)
    (path,) = tmp_path.glob("checkpoints/*")
    checkpoint = torch.load(path)
    assert set(checkpoint) == {"task", "best", "progress"}
    expected_keys = {"step", "best_epoch", "best_value", "finished", "seconds", "history"}
    assert set(checkpoint["progress"]) == expected_keys


def test_damaged_checkpoint_is_named(tmp_path):
    fit_linear_task(tmp_path)
    (path,) = tmp_path.glob("checkpoints/*")
    path.write_bytes(b"truncated")
    with pytest.raises(ModelError, match=f"{path.name} is damaged"):
        fit_linear_task(tmp_path)


def test_non_finite_loss_raises_divergence_error(tmp_path):
    with pytest.raises(DivergenceError, match="linear diverged at step 2"):
        fit_linear_task(tmp_path, target=float("nan"))
