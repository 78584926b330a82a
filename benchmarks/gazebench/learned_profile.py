"""A profile that holds the maximum number of frames, for the speed benchmarks."""

from collections.abc import Iterable
from itertools import batched, cycle, islice

import numpy as np

from gazecore import Profile, Screen, Tracker, calibrate
from gazecore.arrays import Image
from gazecore.calibration import MAX_PROFILE_FRAMES, is_readable

_FPS = 30
_SESSION_FRAME_COUNT = 256
_TARGET_STD = 0.2  # in screen sizes


def create_learned_profile(tracker: Tracker, images: Iterable[Image], screen: Screen) -> Profile:
    """Learn from a clip without labels, by taking each frame's uncalibrated gaze as its target."""
    observations = (tracker.observe(image, index / _FPS) for index, image in enumerate(images))
    readable = [frame for frame in observations if frame and is_readable(frame)]
    gazes_rad = np.array([observation.direction[:2] * (-1, 1) for observation in readable])
    z_scores = (gazes_rad - gazes_rad.mean(axis=0)) / gazes_rad.std(axis=0)
    targets_px = np.clip(0.5 + _TARGET_STD * z_scores, 0, 1) * screen.size_px
    rng = np.random.default_rng(0)
    rows = islice(cycle(rng.permutation(len(readable))), MAX_PROFILE_FRAMES)
    first_rows, *later_sessions = map(list, batched(rows, _SESSION_FRAME_COUNT, strict=True))
    profile = calibrate([readable[row] for row in first_rows], targets_px[first_rows], screen)
    for session_rows in later_sessions:
        profile.add_samples([readable[row] for row in session_rows], targets_px[session_rows])
    if len(profile.views) < MAX_PROFILE_FRAMES:
        raise SystemExit(f"the profile has {len(profile.views)} of {MAX_PROFILE_FRAMES} frames")
    return profile
