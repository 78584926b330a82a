import pytest

from gazecore.processing import FixationDetector
from helpers.gaze_traces import FPS, expand_segments
from helpers.samples import create_point


def detect_fixations(*segments):
    detector = FixationDetector()
    points = enumerate(expand_segments(*segments))
    results = [detector.update(point, index / FPS) for index, point in points]
    return [fixation for fixation in [*results, detector.end_fixation()] if fixation]


def test_saccade_ends_fixation_and_transit_frame_is_dropped():
    fixations = detect_fixations(
        (create_point(100, 100), 0.3),
        (create_point(400, 100), 1 / FPS),
        (create_point(700, 0), 0.2),
    )
    assert [fixation.x for fixation in fixations] == [100, 700]


def test_fixation_spans_short_gap():
    (fixation,) = detect_fixations(
        (create_point(100, 100), 0.4), (None, 0.1), (create_point(110, 100), 0.4)
    )
    assert fixation.x == pytest.approx(105)
    assert fixation.duration_s == pytest.approx(0.9 - 1 / FPS)


def test_long_gap_splits_fixation():
    point = create_point(100, 100)
    assert len(detect_fixations((point, 0.4), (None, 0.4), (point, 0.4))) == 2


def test_detector_accepts_point_above_default_threshold():
    point = create_point(100, 100, 250)
    assert not point.is_confident()
    (fixation,) = detect_fixations((point, 1))
    assert fixation.frame_count == FPS
