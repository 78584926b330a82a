import numpy as np
import pytest

from gazetrain.simulation.behaviour import EyeMovementModel


@pytest.fixture
def eyes():
    return EyeMovementModel(np.zeros(2), 600.0, np.random.default_rng(0))


def test_saccade_reaches_target_after_latency(eyes):
    eyes.set_target(np.array([200.0, 0.0]), 1.0)
    assert eyes.compute_gaze_point_mm(1.15) == pytest.approx([0, 0], abs=12)
    assert eyes.compute_gaze_point_mm(1.4) == pytest.approx([200, 0], abs=12)


def test_blink_rate_is_physiological(eyes):
    is_closed = np.array([eyes.compute_closure(t_s) > 0.9 for t_s in np.arange(0, 600, 0.02)])
    blinks_per_minute = (is_closed[1:] & ~is_closed[:-1]).sum() / 10
    assert 10 < blinks_per_minute < 20
