"""A Lab Streaming Layer outlet with XDF's gaze metadata."""

import hashlib
import math
import os
import socket
import time
from typing import Any, NamedTuple

from gazecore.errors import MissingDependencyError
from gazecore.processing import Sample
from gazecore.storage import suppress_native_stderr

_STREAM_NAME = "gazedemo"
_MAX_BUFFERED = 30  # hundreds of samples, for an inlet that reads slowly


class _Channel(NamedTuple):
    """The field names are XDF's element names."""

    label: str
    type: str
    unit: str
    coordinate_system: str = ""
    eye: str = "both"


_CHANNELS = (
    _Channel("x", "ScreenX", "pixels", "image-space"),
    _Channel("y", "ScreenY", "pixels", "image-space"),
    _Channel("sigma", "ScreenSigma", "pixels", "image-space"),
    _Channel("confident", "Confidence", "normalized"),
    _Channel("direction_x", "DirectionX", "normalized", "camera-space"),
    _Channel("direction_y", "DirectionY", "normalized", "camera-space"),
    _Channel("direction_z", "DirectionZ", "normalized", "camera-space"),
    _Channel("origin_x", "PositionX", "mm", "camera-space"),
    _Channel("origin_y", "PositionY", "mm", "camera-space"),
    _Channel("origin_z", "PositionZ", "mm", "camera-space"),
)


def create_source_id(source_name: str) -> str:
    """Return an ID that is stable between runs, and differs between hosts and between sources.

    An inlet that loses its stream reconnects to any stream on the network with the same ID.
    `source_name` is hashed, as it may be a private path.
    """
    digest = hashlib.sha256(os.fsencode(source_name)).hexdigest()[:8]
    return f"{_STREAM_NAME}-{socket.gethostname()}-{digest}"


class LslOutput:
    """Publishes every sample on an outlet that is discoverable on the local network."""

    def __init__(self, source_name: str) -> None:
        try:
            import pylsl
        except (ImportError, RuntimeError) as error:
            raise MissingDependencyError(
                f'cannot load pylsl: pip install "gazedemo[lsl]" ({error})'
            ) from error
        self._get_clock_s = pylsl.local_clock
        with suppress_native_stderr():
            stream_info = pylsl.StreamInfo(
                name=_STREAM_NAME,
                type="Gaze",
                channel_count=len(_CHANNELS),
                nominal_srate=pylsl.IRREGULAR_RATE,
                channel_format="double64",
                source_id=create_source_id(source_name),
            )
            _append_metadata(stream_info.desc())
            self._outlet = pylsl.StreamOutlet(stream_info, max_buffered=_MAX_BUFFERED)

    def send(self, sample: Sample) -> None:
        """Push `sample` with its frame's arrival time. Missing values are NaN."""
        point = sample.filtered
        observation = sample.seen
        point_values = [point.x, point.y, point.sigma] if point else [math.nan] * 3
        ray_values = (
            [*observation.direction, *observation.origin_mm] if observation else [math.nan] * 6
        )
        age_s = time.monotonic() - sample.frame.arrived_s
        values = [*point_values, float(sample.is_confident), *ray_values]
        self._outlet.push_sample(values, self._get_clock_s() - age_s)

    def close(self) -> None:
        """Destroy the outlet."""
        with suppress_native_stderr():
            del self._outlet


def _append_metadata(description: Any) -> None:
    channels_element = description.append_child("channels")
    for channel in _CHANNELS:
        channel_element = channels_element.append_child("channel")
        for name, value in channel._asdict().items():
            if value:
                channel_element.append_child_value(name, value)
    description.append_child("acquisition").append_child_value("model", _STREAM_NAME)
