"""Streams samples to other programs: the Open Gaze API, OptiKey and Lab Streaming Layer."""

from gazecore.streaming.config import LOOPBACK_HOST, OPENGAZE_PORT, OPTIKEY_PORT, OutputConfig
from gazecore.streaming.output_group import OutputGroup
from gazecore.streaming.protocols import CalibrationListener

__all__ = [
    "LOOPBACK_HOST",
    "OPENGAZE_PORT",
    "OPTIKEY_PORT",
    "CalibrationListener",
    "OutputConfig",
    "OutputGroup",
]
