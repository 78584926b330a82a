import math
from functools import cache
from itertools import count, product

import cv2
import numpy as np
import pytest

from gazecore import Tracker, open_source
from gazecore.calibration import (
    ArrowDirection,
    SampleCollector,
    Stimulus,
    StimulusType,
    create_calibration_stimuli,
)
from gazecore.calibration.selection import select_frames
from gazecore.estimation.blink import BlinkDetector
from helpers.samples import SCREEN, compute_error_px

CENTRE = (0.5, 0.5)
# The simulated user is 430 mm from a screen of 400 × 225 mm.
FRACTION_PER_DEG = math.radians(430) / np.array([400, 225])
WAVEFORMS = {
    "pendular": lambda cycles: math.sin(math.tau * cycles),
    "jerk": lambda cycles: np.interp(cycles % 1, [0, 0.85, 1], [-1, 1, -1]),
}


@pytest.fixture(scope="module")
def observe_position(tracker, user):
    observe_cached = cache(lambda x, y: tracker.observe(user.render_frame((x, y))))
    return lambda position: observe_cached(*np.round(np.multiply(position, 48)) / 48)


@pytest.fixture(scope="module")
def interruptions(tracker, user, observe_position):
    return {
        "blink": tracker.observe(user.render_frame(CENTRE, eyes_closed=True)),
        "saccade": observe_position((1.0, 0.9)),
        "no face": None,
    }


def run_collector(get_observation, stimuli=None, fps=30):
    """Return the finished collector, and the time of its last frame."""
    collector = SampleCollector(stimuli or [Stimulus()])
    indices = count()
    while not collector.is_finished:
        t_s = next(indices) / fps
        collector.update(get_observation(t_s), t_s)
    return collector, t_s


def compute_nystagmus_position(t_s, waveform="pendular", axis=0, amplitude_deg=5, rate_hz=3.1):
    offset_deg = amplitude_deg * WAVEFORMS[waveform](rate_hz * t_s) * np.eye(2)[axis]
    return CENTRE + offset_deg * FRACTION_PER_DEG


def test_collector_excludes_frames_before_fixation(observe_position):
    collector, end_s = run_collector(
        lambda t_s: observe_position(CENTRE if t_s >= 0.9 else (0, 0)), fps=10
    )
    assert set(collector.trials[0].observations) == {observe_position(CENTRE)}
    assert 1.6 <= end_s <= 1.8


@pytest.mark.parametrize("name", ["blink", "saccade", "no face"])
def test_collector_restarts_target_after_interruption(observe_position, interruptions, name):
    fixation = observe_position(CENTRE)
    collector, end_s = run_collector(
        lambda t_s: interruptions[name] if 1.0 <= t_s < 1.2 else fixation, fps=10
    )
    assert set(collector.trials[0].observations) == {fixation}
    assert end_s >= 1.9


def test_collector_skips_unreadable_target_after_6_s():
    collector, end_s = run_collector(lambda _: None, fps=10)
    assert end_s == 6.0
    assert collector.trials[0].observations == []
    assert not collector.has_timed_out


@pytest.mark.parametrize("name", ["blink", "no face"])
def test_collector_times_out_after_10_s_without_usable_eyes(interruptions, name):
    collector, end_s = run_collector(lambda _: interruptions[name], create_calibration_stimuli())
    assert collector.has_timed_out
    assert not collector.is_complete
    assert end_s == pytest.approx(10, abs=0.1)


def test_isolated_detections_do_not_prevent_timeout(observe_position):
    collector, end_s = run_collector(
        lambda t_s: None if t_s % 2 else observe_position(CENTRE), create_calibration_stimuli()
    )
    assert collector.has_timed_out
    assert end_s < 11


def test_collected_sample_resets_timeout(observe_position):
    collector, _ = run_collector(
        lambda t_s: observe_position(CENTRE) if t_s % 10 > 7 else None, [Stimulus()] * 8
    )
    assert collector.is_complete


@pytest.mark.parametrize("response", [*ArrowDirection, None])
def test_attention_check_passes_only_with_matching_response(response):
    check = Stimulus(stimulus_type=StimulusType.ATTENTION, arrow_direction=ArrowDirection.LEFT)
    collector = SampleCollector([check])
    collector.update(None, 0.0)
    if response:
        collector.submit_response(response)
    collector.update(None, 1.0)
    assert collector.attention_results == [response is ArrowDirection.LEFT]


@pytest.mark.parametrize(("waveform", "axis"), list(product(WAVEFORMS, (0, 1))))
def test_fitted_frames_of_nystagmus_average_to_target(observe_position, profile, waveform, axis):
    for parameters in product((1, 3, 8), (2, 3.1, 6, 8)):
        detector = BlinkDetector()

        def get_observation(t_s, parameters=parameters, detector=detector):
            position = compute_nystagmus_position(t_s, waveform, axis, *parameters)
            return detector.apply_blink(observe_position(position), t_s)

        collector, end_s = run_collector(get_observation)
        assert end_s < 3, parameters
        observations = collector.trials[0].observations
        fitted, _ = select_frames(observations, np.zeros((len(observations), 2)))
        points_px = [(point.x, point.y) for point in map(profile.locate, fitted)]
        offset_deg = (np.mean(points_px, axis=0) / SCREEN.size_px - CENTRE) / FRACTION_PER_DEG
        assert np.linalg.norm(offset_deg) < 2.5, parameters


@pytest.mark.parametrize("name", ["blink", "saccade", "no face"])
def test_interruption_restarts_target_during_nystagmus(observe_position, interruptions, name):
    def get_observation(t_s):
        if 1.8 <= t_s < 1.95:
            return interruptions[name]
        return observe_position(compute_nystagmus_position(t_s))

    collector, _ = run_collector(get_observation)
    assert collector.trials[0].times_s[0] > 2.1


@pytest.mark.parametrize(("period_s", "offset"), [(1.2, 0.15), (0.4, 0.45)], ids=["slow", "wide"])
def test_alternating_fixations_are_not_accepted_as_nystagmus(observe_position, period_s, offset):
    def get_observation(t_s):
        return observe_position((0.5 + (offset if t_s % period_s < period_s / 2 else -offset), 0.5))

    collector, _ = run_collector(get_observation)
    assert collector.trials[0].observations == []


def test_selected_frames_of_recorded_nystagmus_average_to_target(observe_position, profile):
    # Six evenly spaced frames of these 60 would all fall on the same peak.
    positions = [compute_nystagmus_position(index / 30 - 1 / 12, rate_hz=3) for index in range(60)]
    selected, _ = select_frames([*map(observe_position, positions)], np.zeros((60, 2)))
    mean_x_px = np.mean([profile.locate(observation).x for observation in selected])
    assert mean_x_px == pytest.approx(profile.locate(observe_position(CENTRE)).x, abs=50)


def test_collector_accepts_head_tremor(tracker, user, profile):
    video_tracker = Tracker(tracker.model)

    def get_observation(t_s):
        phase = math.sin(math.tau * 5 * t_s)
        image = user.render_frame(CENTRE + (4 * phase, 0) * FRACTION_PER_DEG)
        transform = cv2.getRotationMatrix2D((320, 480), 3 * phase, 1)
        warped = cv2.warpAffine(image, transform, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        return video_tracker.observe(warped, t_s)

    collector, end_s = run_collector(get_observation)
    points = map(profile.locate, collector.trials[0].observations)
    assert end_s < 3
    assert np.median([compute_error_px(point, CENTRE) for point in points]) < 120


def test_collector_samples_every_target_of_real_clip(tracker, shared_data):
    collector = SampleCollector([Stimulus()] * 8)
    video_tracker = Tracker(tracker.model)
    for frame in open_source(shared_data / "clips" / "cap13.mp4").frames():
        collector.update(video_tracker.observe(frame.image_bgr, frame.t_s), frame.t_s)
        if collector.is_finished:
            break
    assert [bool(trial.observations) for trial in collector.trials] == [True] * 8
