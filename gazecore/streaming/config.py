"""The selection of outputs, and their default addresses."""

from dataclasses import dataclass
from pathlib import Path

LOOPBACK_HOST = "127.0.0.1"
OPENGAZE_PORT = 4242
OPTIKEY_PORT = 6666


@dataclass(frozen=True)
class OutputConfig:
    """The outputs to start. None disables an output, and an `opengaze_port` of 0 is ephemeral."""

    opengaze_port: int | None = None
    optikey_port: int | None = None
    lsl: bool = False
    recording_directory: Path | None = None
    opengaze_host: str = LOOPBACK_HOST
    source_name: str = ""  # distinguishes the LSL streams of one host
