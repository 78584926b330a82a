import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.estimation import NO_CAMERA_CHANGE, Background, CameraChange, measure_camera_change
from helpers.room import create_wall, place_in_room, scale_image

EYES_PX = np.array([(290.0, 240.0), (350.0, 240.0)])
camera_changes = st.builds(
    CameraChange, st.floats(0.5, 2), st.tuples(*[st.floats(-0.2, 0.2)] * 2), st.booleans()
)


def apply_change(change, position):
    x, y = position
    return change.scale * np.array([-x if change.is_mirrored else x, y]) + change.shift


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize(("scale", "shift_px"), [(0.75, (0, 0)), (1, (80, -40)), (1.5, (-40, 24))])
def test_measured_change_matches_the_applied_one(scale, shift_px, is_mirrored):
    wall = create_wall(0)
    image = scale_image(cv2.flip(wall, 1) if is_mirrored else wall, scale, shift_px)
    change = measure_camera_change(Background(wall, EYES_PX), Background(image, EYES_PX))
    assert change.scale == pytest.approx(scale, rel=0.02)
    assert change.shift == pytest.approx(np.divide(shift_px, 800), abs=0.01)
    assert change.is_mirrored == is_mirrored


def test_another_resolution_is_no_change():
    large = Background(cv2.resize(create_wall(0), None, fx=3, fy=3), 3 * EYES_PX)
    assert measure_camera_change(Background(create_wall(0), EYES_PX), large) == NO_CAMERA_CHANGE


@pytest.mark.parametrize("seed", range(1, 6))
def test_another_room_is_unmeasurable(seed):
    reference = Background(create_wall(0), EYES_PX)
    assert measure_camera_change(reference, Background(create_wall(seed), EYES_PX)) is None


def test_symmetric_room_does_not_decide_the_mirroring():
    half = create_wall(0)[:, :320]
    background = Background(np.hstack([half, half[:, ::-1]]), EYES_PX)
    assert measure_camera_change(background, background) is None


@given(camera_changes, camera_changes)
def test_compose_equals_applying_both(first, second):
    expected = apply_change(second, apply_change(first, (0.1, 0.3)))
    assert apply_change(second.compose(first), (0.1, 0.3)) == pytest.approx(expected)


def test_undo_restores_the_eye_positions(tracker, user):
    image = place_in_room(user.render_frame((0.2, 0.7)))
    before = tracker.observe(image)
    after = tracker.observe(cv2.flip(scale_image(image, 1.3, (50, 20)), 1))
    restored = measure_camera_change(before.background, after.background).undo(after)
    assert restored.views.eyes_px == pytest.approx(before.views.eyes_px, abs=3)
    assert restored.direction == pytest.approx(before.direction, abs=0.05)
