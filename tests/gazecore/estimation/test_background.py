import numpy as np
import pytest

from gazecore.estimation.background import Background, BackgroundTracker
from gazecore.sources.degradation import add_noise
from helpers.room import create_wall, scale_image

EYES_PX = np.array([(290.0, 240.0), (350.0, 240.0)])


def test_constant_view_shares_one_background_under_noise_and_dimming():
    tracker = BackgroundTracker()
    rng = np.random.default_rng(0)
    backgrounds = {
        tracker.track_background(
            add_noise((create_wall(0) * (1 - index / 300)).astype(np.uint8), 3, rng),
            EYES_PX,
            index / 10,
        )
        for index in range(60)
    }
    assert len(backgrounds) == 1


@pytest.mark.parametrize(("scale", "shift_px"), [(1.05, (0, 0)), (1.0, (15, 0)), (1.0, (0, 15))])
def test_camera_motion_starts_a_new_background_at_a_constant_face_size(scale, shift_px):
    tracker = BackgroundTracker()
    before = tracker.track_background(create_wall(0), EYES_PX, 0.0)
    moved = scale_image(create_wall(0), scale, shift_px)
    assert tracker.track_background(moved, EYES_PX, 1.0) is not before


def test_features_exclude_the_face():
    positions = Background(create_wall(0), EYES_PX).features.positions
    assert len(positions) > 100
    assert np.linalg.norm(positions * 800, axis=1).min() > 80


def test_tiny_frame_has_no_features():
    background = Background(np.zeros((1, 900, 3), np.uint8), EYES_PX)
    assert len(background.features.positions) == 0
