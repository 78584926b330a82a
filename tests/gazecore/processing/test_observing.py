import numpy as np
import pytest

from gazecore import Frame, SourceError, Tracker
from gazecore.processing import observe_frame, observe_frames
from gazecore.recording import Recording
from helpers.samples import write_recording


def summarise_observation(observation):
    return observation and (*observation.direction, observation.sigma, observation.eyes_closed)


def assert_equal_to_sequential_results(model, frames):
    sequential_tracker = Tracker(model)
    expected = [summarise_observation(observe_frame(sequential_tracker, frame)) for frame in frames]
    results = list(observe_frames(Tracker(model), frames))
    assert [frame for frame, _ in results] == frames
    assert [summarise_observation(observation) for _, observation in results] == expected
    assert expected[-1] is not None


def test_video_results_equal_sequential_ones_through_redetection(tracker, user):
    upright = user.render_frame((0.3, 0.6))
    closed = user.render_frame((0.3, 0.6), eyes_closed=True)
    upside_down = np.ascontiguousarray(upright[::-1, ::-1])
    images = [upright] * 3 + [closed] * 12 + [np.zeros_like(upright)] * 2 + [upside_down] * 15
    frames = [Frame(index, index / 10, image) for index, image in enumerate(images)]
    frames += [Frame(len(images), 0.0, upright), Frame(len(images) + 1, 0.1, upright, "still.png")]
    assert_equal_to_sequential_results(tracker.model, frames)


def test_recording_results_equal_sequential_ones(tmp_path, tracker, user):
    directory = write_recording(
        tmp_path / "recording", tracker, user, frames_per_fixation=1
    ).directory
    assert_equal_to_sequential_results(tracker.model, list(Recording(directory).frames()))


def test_source_error_follows_all_earlier_frames(tracker, user):
    def generate_frames():
        for index in range(4):
            yield Frame(index, index / 30, user.render_frame((0.5, 0.5)))
        raise SourceError("truncated")

    indices = []
    with pytest.raises(SourceError, match="truncated"):
        indices.extend(
            frame.index for frame, _ in observe_frames(Tracker(tracker.model), generate_frames())
        )
    assert indices == [0, 1, 2, 3]
