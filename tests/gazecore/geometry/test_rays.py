import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.geometry import rays

DOWN = np.array([0.0, 1.0, 0.0])
SLOPES = st.floats(-0.8, 0.8)
ORIGINS = st.tuples(st.floats(-200, 200), st.floats(-200, 200), st.floats(300, 900)).map(np.array)


@pytest.mark.parametrize(
    ("direction_2d", "expected"), [([0.75, 0], [0.6, 0, -0.8]), ([0, 0.75], [0, 0.6, -0.8])]
)
def test_image_axes_match_camera_axes(direction_2d, expected):
    direction = rays.compute_ray_direction(np.array([0, 0, 600.0]), np.array(direction_2d), DOWN)
    assert direction == pytest.approx(expected)


@given(ORIGINS)
def test_zero_direction_points_at_camera(origin_mm):
    direction = rays.compute_ray_direction(origin_mm, np.zeros(2), DOWN)
    assert rays.intersect_screen_mm(origin_mm, direction) == pytest.approx([0, 0], abs=1e-9)


@given(ORIGINS, SLOPES, SLOPES)
def test_image_direction_inverts_ray_direction(origin_mm, x, y):
    direction = rays.compute_ray_direction(origin_mm, np.array([x, y]), DOWN)
    direction_2d = rays.compute_image_direction(origin_mm, direction, DOWN)
    assert direction_2d == pytest.approx([x, y], abs=1e-9)


def test_plane_error_is_tangent_of_angle():
    error = rays.compute_plane_error(np.array([0.6, 0, -0.8]), np.array([0, 0, -1.0]))
    assert error == pytest.approx(0.75)


def test_screen_error_is_relative_to_distance():
    origin_mm = np.array([0, 0, 400.0])
    target_mm = np.array([0, 400.0])
    error = rays.compute_screen_error(origin_mm, np.array([0.6, 0, -0.8]), target_mm, 400.0)
    assert error == pytest.approx(500 / 400)


def test_diverging_ray_gives_distant_finite_point():
    point_mm = rays.intersect_screen_mm(np.array([0, 0, 500.0]), np.array([0.8, 0, 0.6]))
    assert 2000 < point_mm[0] < math.inf


def test_eye_weights_are_inverse_variances():
    assert rays.compute_eye_weights(np.array([1.0, 2.0])) == pytest.approx([0.8, 0.2])
