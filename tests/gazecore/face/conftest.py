import pytest

from gazecore import Tracker


@pytest.fixture
def video_tracker(tracker):
    with Tracker(tracker.model) as video_tracker:
        yield video_tracker


@pytest.fixture
def track_video(video_tracker):
    """A function that observes images as consecutive video frames."""

    def track_video(images, fps=30):
        return [video_tracker.observe(image, index / fps) for index, image in enumerate(images)]

    return track_video
