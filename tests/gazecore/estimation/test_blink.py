import csv
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from gazecore import Tracker, open_source
from gazecore.estimation.blink import BlinkDetector
from helpers.samples import compute_error_px

FPS = 30
TOP = (0.5, 0.1)


def set_eyelids(observation, aperture_mm, closed_logit):
    marks_mm = observation.views.marks_mm.copy()
    marks_mm[:, 1, 1] = marks_mm[:, 2, 1] - aperture_mm
    logits = np.full(2, closed_logit)
    output = replace(observation.network_output, closed_logit=logits, closed=logits > 0)
    views = replace(observation.views, marks_mm=marks_mm)
    return replace(observation, views=views, network_output=output)


@pytest.fixture(scope="module")
def open_eyes(tracker, user):
    return set_eyelids(tracker.observe(user.render_frame(TOP)), 7.0, -7.0)


@pytest.fixture(scope="module")
def downward(tracker, user):
    return tracker.observe(user.render_frame((0.5, 0.9)))


def apply_blinks(observations):
    detector = BlinkDetector()
    return [
        detector.apply_blink(observation, index / FPS)
        for index, observation in enumerate(observations)
    ]


@pytest.mark.parametrize("closed_logit", [-7.0, -3.5, -2.0])
def test_downward_saccade_is_not_labelled_closed(open_eyes, downward, closed_logit):
    narrowed = set_eyelids(downward, 4.0, closed_logit)
    results = apply_blinks([open_eyes] * 10 + [narrowed] * 15)
    assert not any(result.eyes_closed for result in results)
    assert all(result is narrowed for result in results[20:])


@pytest.mark.parametrize(
    ("aperture_mm", "closed_logit"), [(4.5, -7.0), (7.0, -3.0)], ids=["landmarks", "network"]
)
def test_partial_blink_is_not_confident(open_eyes, downward, profile, aperture_mm, closed_logit):
    narrowed = set_eyelids(downward, aperture_mm, closed_logit)
    results = apply_blinks([open_eyes] * 10 + [narrowed] * 6 + [open_eyes] * 2)
    points = [profile.locate(result) for result in results]
    assert [point.is_confident() for point in points] == [True] * 10 + [False] * 6 + [True] * 2
    assert all(compute_error_px(point, TOP) < point.radius_px() for point in points)


def test_squint_without_gaze_shift_keeps_sigma(open_eyes):
    results = apply_blinks([open_eyes] * 10 + [set_eyelids(open_eyes, 4.0, -7.0)])
    assert results[-1].sigma == pytest.approx(open_eyes.sigma)


@pytest.mark.parametrize(("peak_logit", "frame_count"), [(3.0, 2), (3.0, 30), (-0.5, 1)])
def test_blink_includes_reopening_frames(open_eyes, downward, peak_logit, frame_count):
    closure = [set_eyelids(downward, 2.0, peak_logit)] * frame_count
    reopening = [set_eyelids(downward, 4.0, -3.0)] * 2
    results = apply_blinks([open_eyes] * 5 + closure + reopening + [open_eyes])
    expected = [False] * 5 + [True] * (frame_count + 2) + [False]
    assert [result.eyes_closed for result in results] == expected


def test_history_is_discarded_when_time_restarts(open_eyes, downward):
    detector = BlinkDetector()
    detector.apply_blink(open_eyes, 5.0)
    narrowed = set_eyelids(downward, 4.0, -3.0)
    assert detector.apply_blink(narrowed, 0.0) is narrowed


@pytest.mark.parametrize(("clip_name", "blink_count"), [("cap12.mp4", 1), ("cap13.mp4", 2)])
def test_real_blinks_are_closed_and_partial_blinks_have_high_sigma(
    tracker, shared_data, clip_name, blink_count
):
    with (shared_data / "clips" / "blinks.csv").open(encoding="utf-8") as table:
        events = [row for row in csv.DictReader(table) if row["clip"] == clip_name]
    assert sum(event["kind"] == "blink" for event in events) == blink_count
    for event in events:
        peak_index = int(event["peak_frame"])
        first_index = int(event["first_frame"])
        frames = open_source(shared_data / "clips" / clip_name).frames()
        video_tracker = Tracker(tracker.model)
        observations = [
            video_tracker.observe(frame.image_bgr, frame.t_s)
            for frame in islice(frames, first_index - 12, peak_index + 1)
        ]
        assert not observations[0].eyes_closed
        if event["kind"] == "blink":
            assert observations[-1].eyes_closed
        elif peak_index - first_index < 5:  # otherwise the eyelids stay lowered
            assert observations[-1].sigma > 1.5 * observations[0].sigma
