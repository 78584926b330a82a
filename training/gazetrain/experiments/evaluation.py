"""Measures the σ̂, time and memory of an uncertainty method."""

import time
from collections.abc import Callable
from itertools import chain

import torch
from torch import Tensor, nn

from gazetrain.engine.trainer import TrainingState
from gazetrain.experiments.reporting.results import MethodResults
from gazetrain.tasks.confidence import ConfidenceTask
from gazetrain.tasks.inference import Predictions

_TIMED_CALL_COUNT = 10


def evaluate_estimator(
    results: MethodResults, task: ConfidenceTask, state: TrainingState, test: Predictions
) -> Tensor:
    """Add the performance and cost of `task` on `test` to `results`, and return its σ̂."""
    sigma = task.estimate_sigma(test)
    results.add_split(test.compute_error(task.config.error_model), sigma)
    results.best_epochs.append(state.best_epoch)
    first_frame = test.select_frames(slice(1))
    results.costs = {
        "ms a frame": measure_time_ms(lambda: task.estimate_sigma(first_frame)),
        "weights (MB)": compute_parameter_size_mb(task.network),
        "training (s)": state.seconds,
    }
    return sigma


def compute_parameter_size_mb(*modules: nn.Module) -> float:
    """Return the total size of the parameters of `modules`."""
    parameters = chain.from_iterable(module.parameters() for module in modules)
    return sum(parameter.nbytes for parameter in parameters) / 2**20


@torch.no_grad()
def measure_time_ms(function: Callable[[], Tensor]) -> float:
    """Return the mean CPU time of `function` after a warm-up call."""
    function()
    start_s = time.process_time()
    for _ in range(_TIMED_CALL_COUNT):
        function().cpu()
    return 1000 * (time.process_time() - start_s) / _TIMED_CALL_COUNT
