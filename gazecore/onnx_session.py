"""Creates single-threaded ONNX Runtime sessions, with logging and telemetry disabled."""

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when any module first imports onnxruntime

_FATAL_LOG_LEVEL = 4


def create_session(graph: bytes) -> Any:
    """Return a CPU session for the serialised `graph`; raise ValueError if it is invalid."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows ignores the environment variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_LOG_LEVEL
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's exceptions have no narrower base class
        raise ValueError("not an ONNX graph") from error
