"""The training loop. A `TrainingTask` defines the problem, and a schedule the optimisation."""

import copy
import logging
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import update_bn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from gazecore.errors import GazeError
from gazetrain.engine.device import WORKER_START_METHOD
from gazetrain.engine.optimiser import CombinedOptimiser
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.recipe import ScheduleConfig, format_cache_key

logger = logging.getLogger(__name__)

CHECKPOINT_INTERVAL_S = 30.0
_METRICS_INTERVAL_STEPS = 20
_STABILISATION_STEP_OFFSET = 2**30  # gives these batches seeds that no training step has


class DivergenceError(GazeError):
    """A loss or metric is no longer finite."""


class TrainingTask(nn.Module):
    """Networks with their data. `forward` takes a batch, and returns the loss and metrics."""

    frame_count: int
    cache_key: str  # identifies the data and settings
    uses_workers = False  # whether batches are costly enough to build in worker processes
    is_pretrained = False  # whether the initial weights are a candidate for the best epoch

    def sample_batch(self, rng: np.random.Generator, frame_count: int) -> Any:
        """Return a random training batch."""
        raise NotImplementedError

    def compute_validation_loss(self) -> float:
        """Return the value that early stopping minimises."""
        raise NotImplementedError

    def clip_gradients(self, parameters: list[nn.Parameter]) -> None:
        """Limit the gradients of `parameters` in place."""
        nn.utils.clip_grad_norm_(parameters, 5.0)


@dataclass
class TrainingState:
    """The progress of one network's training. Field names are stored in checkpoints."""

    step: int = 0
    best_epoch: int = 0
    best_value: float = math.inf  # the lowest validation loss
    finished: bool = False
    seconds: float = 0.0  # total training time
    history: dict[str, list[tuple[int, float]]] = field(default_factory=dict)  # (step, value)


def should_stop_early(epoch: int, best_epoch: int, schedule: ScheduleConfig) -> bool:
    """Return whether `min_epochs` have passed, and over `patience` since `best_epoch`."""
    return epoch >= schedule.min_epochs and epoch - best_epoch > schedule.patience


def fit_task(
    task: TrainingTask, schedule: ScheduleConfig, seed: int, name: str, run_directory: RunDirectory
) -> TrainingState:
    """Train `task`, and leave it frozen with the weights of its best epoch.

    A repeated call resumes from the checkpoint, or only loads the result if that is finished.
    """
    trainer = _Trainer(task, schedule, seed, name, run_directory)
    trainer.restore_checkpoint()
    if not trainer.state.finished:
        trainer.run_steps()
        trainer.finish_training()
    task.eval().requires_grad_(False)
    return trainer.state


@dataclass
class _BatchDataset(Dataset[Any]):
    """Batches that depend only on the seed, step and rank, so that resuming is exact."""

    task: TrainingTask
    seed: int
    frame_count: int
    rank: int

    def __getitem__(self, step: int) -> Any:
        rng = np.random.default_rng([self.seed, step, self.rank])
        return self.task.sample_batch(rng, self.frame_count)


class _Trainer:
    """The state of one call of `fit_task`."""

    def __init__(
        self,
        task: TrainingTask,
        schedule: ScheduleConfig,
        seed: int,
        name: str,
        run_directory: RunDirectory,
    ) -> None:
        self.state = TrainingState()
        self._task = task
        self._schedule = schedule
        self._seed = seed
        self._name = name
        self._run_directory = run_directory
        self._context = run_directory.device_context
        self._cache_key = f"{task.cache_key} {format_cache_key(schedule)} {seed}"
        self._optimiser = CombinedOptimiser(task, schedule)
        self._steps_per_epoch = max(task.frame_count // schedule.batch, 1)
        self._step_count = schedule.steps or schedule.epochs * self._steps_per_epoch
        frames_per_process = max(schedule.batch // self._context.world_size, 2)
        self._batches = _BatchDataset(task, seed, frames_per_process, self._context.rank)
        self._best_weights: dict[str, Tensor] | None = None
        self._pending_metrics: dict[str, list[Tensor]] = defaultdict(list)
        self._writer: SummaryWriter | None = None
        # Throughput statistics, which restart when a run resumes.
        self._first_step = 0
        self._step_time_s = 1e-9
        self._data_time_s = 0.0

    def restore_checkpoint(self) -> None:
        checkpoint = self._run_directory.load_checkpoint(self._name, self._cache_key)
        if not checkpoint:
            return
        self.state = TrainingState(**checkpoint["progress"])
        self._first_step = self.state.step
        self._best_weights = checkpoint["best"]
        self._task.load_state_dict(checkpoint["task"])
        if not self.state.finished:
            self._optimiser.load_state_dict(checkpoint["optimiser"])
        logger.debug("%s: restored the checkpoint of step %d", self._name, self.state.step)

    def run_steps(self) -> None:
        state = self.state
        model: nn.Module = self._task
        if self._context.world_size > 1:
            model = DistributedDataParallel(self._task, find_unused_parameters=True)
        checkpoint_time_s = time.monotonic()
        step_start_s = time.monotonic()
        self._task.train()
        with self._run_directory.open_summary_writer(
            self._name, self._cache_key, state.step + 1
        ) as self._writer:
            if self._task.is_pretrained and self._schedule.patience and state.step == 0:
                self._validate_epoch()
            for batch in self._create_loader(range(state.step, self._step_count)):
                self._data_time_s += time.monotonic() - step_start_s
                self._run_step(model, batch)
                self._step_time_s += time.monotonic() - step_start_s
                should_stop = False
                if self._schedule.patience and self._is_interval_end(self._steps_per_epoch):
                    should_stop = self._validate_epoch()
                state.seconds += time.monotonic() - step_start_s
                if should_stop:
                    break
                if time.monotonic() - checkpoint_time_s >= CHECKPOINT_INTERVAL_S:
                    self._save_checkpoint()
                    checkpoint_time_s = time.monotonic()
                step_start_s = time.monotonic()

    def finish_training(self) -> None:
        weights = self._context.broadcast_result(lambda: self._best_weights or self._copy_weights())
        self._task.load_state_dict(weights)
        self._best_weights = None
        self.state.finished = True
        self._save_checkpoint()

    def _save_checkpoint(self) -> None:
        checkpoint = {
            "task": self._task.state_dict(),
            "best": self._best_weights,
            "progress": vars(self.state),
        }
        if not self.state.finished:
            checkpoint["optimiser"] = self._optimiser.state_dict()
        self._run_directory.save_checkpoint(self._name, self._cache_key, checkpoint)
        logger.info("%s: %s", self._name, self._format_progress())

    def _format_progress(self) -> str:
        state = self.state
        completed_count = max(state.step - self._first_step, 1)
        remaining_min = self._step_time_s / completed_count * (self._step_count - state.step) / 60
        parts = [
            f"step {state.step} of {self._step_count}",
            *(f"{name} {points[-1][1]:.3g}" for name, points in islice(state.history.items(), 2)),
            f"{2 * completed_count * self._schedule.batch / self._step_time_s:.0f} eyes a second",
            f"{self._data_time_s / self._step_time_s:.0%} waiting for data",
            "done" if state.finished else f"at most {remaining_min:.1f} min left",
        ]
        return ", ".join(parts)

    def _create_loader(self, steps: range) -> DataLoader[Any]:
        worker_count = self._context.worker_count if self._task.uses_workers else 0
        return DataLoader(
            self._batches,
            batch_size=None,
            sampler=steps,
            num_workers=worker_count,
            collate_fn=copy.copy,
            multiprocessing_context=WORKER_START_METHOD if worker_count else None,
        )

    def _is_interval_end(self, interval_steps: int) -> bool:
        return self.state.step % interval_steps == 0 or self.state.step == self._step_count

    def _run_step(self, model: nn.Module, batch: Any) -> None:
        torch.manual_seed(hash((self._seed, self.state.step, self._context.rank)))
        loss, metrics = model(batch)
        loss.backward()
        self._task.clip_gradients(self._optimiser.dense_parameters)
        self._optimiser.step(self.state.step / self._step_count)
        self.state.step += 1
        for name, value in {"loss": loss, **metrics}.items():
            self._pending_metrics[name].append(value.detach())
        if self._is_interval_end(_METRICS_INTERVAL_STEPS):
            for name, values in self._pending_metrics.items():
                self._record_metric(name, torch.stack(values).mean().item())
            self._pending_metrics.clear()

    def _record_metric(self, name: str, value: float) -> None:
        if not math.isfinite(value):
            raise DivergenceError(
                f"{self._name} diverged at step {self.state.step} ({name} is {value}): "
                f"lower the rate from {self._schedule.rate:g}"
            )
        self.state.history.setdefault(name, []).append((self.state.step, value))
        if self._writer:
            self._writer.add_scalar(name, value, self.state.step)

    def _validate_epoch(self) -> bool:
        """Validate, keep the weights if they are the best, and return whether to stop early."""
        state = self.state
        self._update_batch_statistics()
        with torch.no_grad():
            loss = self._context.broadcast_result(self._task.eval().compute_validation_loss)
        self._record_metric("validation", loss)
        epoch = math.ceil(state.step / self._steps_per_epoch)
        if loss < state.best_value:
            state.best_epoch = epoch
            state.best_value = loss
            self._best_weights = self._copy_weights()
        self._task.train()
        return should_stop_early(epoch, state.best_epoch, self._schedule)

    def _update_batch_statistics(self) -> None:
        """Recompute batch normalisation statistics with fixed weights (thesis section 3.6.4)."""
        batch_count = math.ceil(self._schedule.stabilisation * self._steps_per_epoch)
        if batch_count:
            first_step = _STABILISATION_STEP_OFFSET + self.state.step
            loader = self._create_loader(range(first_step, first_step + batch_count))
            update_bn(([batch] for batch in loader), self._task)

    def _copy_weights(self) -> dict[str, Tensor]:
        return {name: value.to("cpu", copy=True) for name, value in self._task.state_dict().items()}
