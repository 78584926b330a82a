import numpy as np
import pytest

from gazecore import Frame, Tracker
from gazecore.processing import Pipeline
from helpers.outputs import FIRST_TARGET, FPS, SECOND_TARGET, render_segments


@pytest.fixture(scope="session")
def samples(tracker, user, profile):
    """15 frames of a fixation, 4 of a blink, 15 of another fixation, and one without a face."""
    segments = [(FIRST_TARGET, False, 15), (FIRST_TARGET, True, 4), (SECOND_TARGET, False, 15)]
    images = render_segments(user, segments)
    images.append(np.zeros_like(images[0]))
    with Tracker(tracker.model) as video_tracker:
        pipeline = Pipeline(video_tracker, profile)
        return [pipeline.process(Frame(i, i / FPS, image)) for i, image in enumerate(images)]


@pytest.fixture(scope="session")
def recovery_row(samples):
    """The first confident row after the blink. The filtered σ̂ takes about 0.1 s to decay."""
    row = next(row for row in range(15, 35) if samples[row].is_confident)
    assert 19 <= row <= 24
    return row
