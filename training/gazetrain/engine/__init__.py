"""The training loop, its optimisers, the device and checkpoints."""

from gazetrain.engine.device import DeviceContext, open_device
from gazetrain.engine.run_directory import RunDirectory

__all__ = ["DeviceContext", "RunDirectory", "open_device"]
