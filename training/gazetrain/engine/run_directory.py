"""Stores a checkpoint and a TensorBoard log for each network that a run trains."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from gazecore.errors import ModelError
from gazecore.storage import DECODE_ERRORS, atomic_write
from gazetrain.engine.device import DeviceContext


class RunDirectory:
    """The files of one run, which only the main process reads and writes.

    A network's files are identified by its `name` and a `cache_key` that contains its data and
    settings, so that a changed run does not resume from an old checkpoint.
    """

    def __init__(self, path: Path, device_context: DeviceContext) -> None:
        self.path = path
        self.device_context = device_context
        self._checkpoint_directory = path / "checkpoints"
        self._used_checkpoint_paths: set[Path] = set()

    def load_checkpoint(self, name: str, cache_key: str) -> dict[str, Any] | None:
        """Return the saved state, or None. Raises `ModelError` if the file is damaged."""
        path = self._get_checkpoint_path(name, cache_key)
        self._used_checkpoint_paths.add(path)
        return self.device_context.broadcast_result(lambda: _read_checkpoint(path))

    def save_checkpoint(self, name: str, cache_key: str, state: dict[str, Any]) -> None:
        """Replace the checkpoint atomically with `state`."""
        if self.device_context.is_main_process:
            self._checkpoint_directory.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._get_checkpoint_path(name, cache_key)) as file:
                torch.save(state, file)

    def remove_checkpoints(self) -> None:
        """Remove this run's checkpoints, but not those of interrupted runs with other settings."""
        if not self.device_context.is_main_process:
            return
        for path in self._used_checkpoint_paths:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._checkpoint_directory.rmdir()

    @contextmanager
    def open_summary_writer(
        self, name: str, cache_key: str, first_step: int
    ) -> Iterator[SummaryWriter | None]:
        """Yield a writer that discards earlier events from `first_step` on; None if not main."""
        if not self.device_context.is_main_process:
            yield None
            return
        log_directory = self.path / "logs" / name / _compute_digest(cache_key)
        with SummaryWriter(log_directory, purge_step=first_step) as writer:
            yield writer

    def _get_checkpoint_path(self, name: str, cache_key: str) -> Path:
        return self._checkpoint_directory / f"{name} {_compute_digest(cache_key)}.pt"


def _read_checkpoint(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        return torch.load(path, "cpu", weights_only=True)
    except (*DECODE_ERRORS, UnpicklingError) as error:
        raise ModelError(f"{path} is damaged: delete it to restart") from error


def _compute_digest(cache_key: str) -> str:
    return hashlib.sha256(cache_key.encode()).hexdigest()[:12]
