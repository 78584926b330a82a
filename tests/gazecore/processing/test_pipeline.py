from dataclasses import replace

import cv2
import numpy as np
import pytest

from gazecore import Frame, Tracker, calibrate
from gazecore.calibration import ProfileMismatch, Setup
from gazecore.estimation import Stage
from gazecore.processing import Pipeline
from gazecore.sources.degradation import add_noise
from helpers.room import place_in_room, scale_image
from helpers.samples import CALIBRATION_POINTS, SCREEN, compute_error_px, to_pixels

FRAME_RATE_HZ = 10
POSITION = (0.25, 0.75)


@pytest.fixture(scope="module")
def room_profile(tracker, user):
    images = (place_in_room(user.render_frame(position)) for position in CALIBRATION_POINTS)
    return calibrate(map(tracker.observe, images), to_pixels(CALIBRATION_POINTS), SCREEN)


def replay(tracker, profile, *segments, **options):
    """Return a list of samples for each (image, duration in seconds) segment."""
    pipeline = Pipeline(Tracker(tracker.model), profile, **options)
    rng = np.random.default_rng(0)
    samples = []
    frame_count = 0
    for image, duration_s in segments:
        indices = range(frame_count, frame_count + round(duration_s * FRAME_RATE_HZ))
        frames = (Frame(i, i / FRAME_RATE_HZ, add_noise(image, 1, rng)) for i in indices)
        samples.append([*map(pipeline.process, frames)])
        frame_count = indices.stop
    return samples


def count_confident_outliers(samples):
    points = [sample.filtered for sample in samples if sample.is_confident]
    return sum(compute_error_px(point, POSITION) > point.radius_px() for point in points)


def test_threshold_decides_confidence(tracker, user, profile):
    segment = user.render_frame(POSITION), 0.2
    assert replay(tracker, profile, segment)[0][-1].is_confident
    assert not replay(tracker, profile, segment, threshold=0.001)[0][-1].is_confident


def test_mismatch_makes_every_point_unconfident(tracker, user, profile):
    segment = user.render_frame(POSITION), 0.2
    sample = replay(tracker, profile, segment, threshold=1.0, setup=Setup((800, 600)))[0][-1]
    assert sample.mismatch is ProfileMismatch.SCREEN
    assert not sample.is_confident
    assert not sample.point.is_confident(1.0)
    assert not sample.filtered.is_confident(1.0)


def test_another_resolution_at_the_same_aspect_ratio_applies(tracker, user, profile):
    image = cv2.resize(user.render_frame(POSITION), (960, 720))
    sample = replay(tracker, profile, (image, 0.2))[0][-1]
    assert sample.is_confident
    assert compute_error_px(sample.filtered, POSITION) < 100


@pytest.mark.parametrize("has_background", [True, False])
@pytest.mark.parametrize("scale", [0.75, 1.4])
def test_mid_stream_zoom_is_reversed(tracker, user, room_profile, scale, has_background):
    profile = room_profile if has_background else replace(room_profile, background=None)
    image = place_in_room(user.render_frame(POSITION))
    _, zoomed = replay(tracker, profile, (image, 1.5), (scale_image(image, scale), 2.5))
    assert count_confident_outliers(zoomed) == 0
    assert zoomed[-1].is_confident
    assert not zoomed[-1].needs_recentring


def test_lean_in_another_room_stays_confident(tracker, user, room_profile):
    upright = place_in_room(user.render_frame(POSITION), wall_seed=1)
    leaning = place_in_room(user.render_frame(POSITION), wall_seed=1, face_scale=1.25)
    _, samples = replay(tracker, room_profile, (upright, 1.5), (leaning, 1))
    assert samples[-1].is_confident


def test_unmeasurable_zoom_closes_the_gate_and_requests_recentring(tracker, user, profile):
    image = user.render_frame(POSITION)
    before, zoomed = replay(tracker, profile, (image, 1.5), (scale_image(image, 1.4), 3))
    assert not before[-1].needs_recentring
    assert not any(sample.is_confident for sample in zoomed)
    assert zoomed[-1].needs_recentring


def test_mirroring_before_a_blank_wall_latches_until_it_is_switched_back(tracker, user, profile):
    image = user.render_frame(POSITION)
    blink = user.render_frame(POSITION, eyes_closed=True)
    segments = (image, 1), (cv2.flip(image, 1), 1), (cv2.flip(blink, 1), 0.3), (image, 1.5)
    _, mirrored, blinking, restored = replay(tracker, profile, *segments)
    assert not any(sample.is_confident for sample in mirrored)
    assert blinking[-1].mismatch is ProfileMismatch.MIRRORING
    assert restored[-1].is_confident


def test_timer_covers_every_stage(tracker, user, profile):
    pipeline = Pipeline(Tracker(tracker.model), profile)
    pipeline.process(Frame(0, 0.0, user.render_frame(POSITION)))
    assert set(pipeline.tracker.timer.pop_durations_s()) == set(Stage)
