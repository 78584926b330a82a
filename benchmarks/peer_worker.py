"""Times one tracker for `peers.py`.

It runs in that tracker's own environment, which may have an older Python and no `gazebench`.
Each line of standard input is a range of frame indices. The response is a line of JSON with the
wall time, the CPU time and whether there was a result, for each frame.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

FrameProcessor = Callable[[Any], object]  # takes a BGR image, and returns None without a face

_FPS = 25


def create_gazedemo_processor(profile_path: str, model_path: str) -> FrameProcessor:
    """Return the whole pipeline, up to a filtered point with σ̂."""
    from gazecore import Frame, Profile, Tracker
    from gazecore.processing import Pipeline

    pipeline = Pipeline(Tracker(model_path or None), Profile.load(profile_path))
    frame_indices = count()

    def process_image(image: Any) -> object:
        index = next(frame_indices)
        return pipeline.process(Frame(index, index / _FPS, image)).filtered

    return process_image


def create_eyegestures_processor() -> FrameProcessor:
    """Return EyeGestures' feature extraction, without its regression."""
    from eyeGestures import EyeGestures_v3

    engine = EyeGestures_v3()

    def process_image(image: Any) -> object:
        try:
            return engine.getLandmarks(image)[0]
        except TypeError:  # raised for a frame without a face
            return None

    return process_image


def create_eyetrax_processor(face_model_path: str) -> FrameProcessor:
    """Return EyeTrax's feature extraction, without its regression."""
    from eyetrax import GazeEstimator

    estimator = GazeEstimator(face_landmarker_model=face_model_path)
    return lambda image: estimator.extract_features(image)[0]


def time_frame(process_image: FrameProcessor, image: Any) -> tuple[float, float, bool]:
    """Return the wall time and the CPU time in seconds, and whether there was a result."""
    wall_start_s = time.perf_counter()
    cpu_start_s = time.process_time()
    has_result = process_image(image) is not None
    return time.perf_counter() - wall_start_s, time.process_time() - cpu_start_s, has_result


def main() -> None:
    """Serve requests for the tracker, frame file and factory arguments on the command line."""
    tracker_name, frames_path, *factory_arguments = sys.argv[1:]
    responses = sys.stdout
    sys.stdout = sys.stderr  # keeps the trackers' own output out of the responses
    factories: dict[str, Callable[..., FrameProcessor]] = {
        "gazedemo": create_gazedemo_processor,
        "eyegestures": create_eyegestures_processor,
        "eyetrax": create_eyetrax_processor,
    }
    frames = np.load(frames_path, mmap_mode="r")
    process_image = factories[tracker_name](*factory_arguments)
    process_image(np.array(frames[0]))
    print("ready", file=responses, flush=True)
    for request in sys.stdin:
        indices = range(*map(int, request.split()))
        measurements = [time_frame(process_image, np.array(frames[index])) for index in indices]
        print(json.dumps(measurements), file=responses, flush=True)


if __name__ == "__main__":
    main()
