"""Selects the training device, and joins the process group of `torchrun`."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import cast

import cv2
import torch
from torch import distributed

from gazecore.errors import ConfigError

logger = logging.getLogger(__name__)

# Every other start method, including Python's default, copies all data into each worker.
WORKER_START_METHOD = "fork" if sys.platform == "linux" else None
_MAX_WORKER_COUNT = 16


@dataclass(frozen=True)
class DeviceContext:
    """The device and precision of this process, and its rank among the training processes."""

    device: torch.device
    use_bfloat16: bool = False
    worker_count: int = 0  # processes that build batches
    rank: int = 0
    world_size: int = 1

    @property
    def is_main_process(self) -> bool:
        """Whether this is the one process that writes files."""
        return self.rank == 0

    def autocast(self) -> AbstractContextManager[object]:
        """Return a context that computes in bfloat16 if `use_bfloat16` is set."""
        return torch.autocast(self.device.type, torch.bfloat16, self.use_bfloat16)

    def broadcast_result[Result](self, function: Callable[[], Result]) -> Result:
        """Call `function` in the main process only, and return its result in every process."""
        results = [function() if self.is_main_process else None]
        if self.world_size > 1:
            distributed.broadcast_object_list(results)
        return cast(Result, results[0])


@contextmanager
def open_device(
    device_type: str | None, thread_count: int, worker_count: int | None, use_bfloat16: bool
) -> Iterator[DeviceContext]:
    """Yield the context for `device_type`, by default the fastest available.

    CUDA uses bfloat16 wherever it is supported. A `worker_count` of None uses the spare cores.
    """
    device = torch.device(_select_device_type(device_type))
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        use_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    torch.set_num_threads(thread_count)
    cv2.setNumThreads(1)
    context = DeviceContext(
        device,
        use_bfloat16,
        _count_spare_cores(thread_count) if worker_count is None else worker_count,
        rank=int(os.environ.get("RANK", 0)),
        world_size=int(os.environ.get("WORLD_SIZE", 1)),
    )
    logger.debug("training with %s", context)
    if context.world_size > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield context
    finally:
        if context.world_size > 1:
            distributed.destroy_process_group()


def _select_device_type(requested_type: str | None) -> str:
    is_available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    device_type = requested_type or next(name for name in is_available if is_available[name])
    if not is_available[device_type]:
        raise ConfigError(f"torch finds no {device_type} device")
    return device_type


def _count_spare_cores(thread_count: int) -> int:
    if WORKER_START_METHOD is None:
        return 0
    core_count = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return min(max(core_count - thread_count, 0), _MAX_WORKER_COUNT)
