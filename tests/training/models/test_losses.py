"""Each loss against a closed-form value or an independent implementation."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import tensor

from gazecore.estimation import MIRROR, EyeCameras
from gazecore.geometry.rays import compute_screen_error, norm
from gazetrain.data.schema import create_samples, label_gaze, label_screen
from gazetrain.models import losses

ZERO = torch.zeros(2)


def test_plane_error_is_tangent_of_angle():
    assert losses.compute_plane_error(tensor([0.75, 0]), ZERO) == pytest.approx(0.75)
    assert losses.compute_plane_error(tensor([0.5, 0]), tensor([-0.5, 0])) == pytest.approx(4 / 3)


def test_angle_between_two_diagonals_is_60_degrees():
    assert losses.compute_angle_deg(tensor([1.0, 0]), tensor([0, 1.0])) == pytest.approx(60)


def test_nll_matches_2d_normal_distribution():
    log_density = torch.distributions.Normal(0.0, 2.0).log_prob(tensor([3.0, 4.0])).sum()
    nll = losses.compute_gaussian_nll(tensor(5.0), tensor(2.0))
    assert nll == pytest.approx(-log_density.item())


def test_sigma_l1_loss_uses_per_axis_error():
    loss = losses.compute_sigma_l1_loss(tensor(0.3 * math.sqrt(2)), tensor(0.1))
    assert loss == pytest.approx(0.2)


def test_hinge_loss_is_zero_below_limit():
    loss = losses.compute_sigma_hinge_loss(tensor([0.2, 0.7]), tensor(0.5 * math.sqrt(2)))
    assert loss == pytest.approx([0, 0.2])


def test_origin_penalty_is_zero_inside_crop():
    penalty_mm = losses.compute_origin_penalty_mm(tensor([[22.0, -13], [-24.4, 17]]))
    assert penalty_mm == pytest.approx([0, 5])


def test_miss_distance_at_45_degrees_is_target_distance_over_root_two():
    distance_mm = losses.compute_miss_distance_mm(
        tensor([0, 0, 1.0, 0]), torch.zeros(4), tensor(600.0), tensor(500.0)
    )
    assert distance_mm == pytest.approx(500 / math.sqrt(2))


@given(st.lists(st.floats(-1, 1), min_size=6, max_size=6))
def test_miss_distance_and_screen_error_match_camera_space_geometry(values):
    eyes_mm = np.array([[-31.5, 40, 550], [31.5, 45, 555]]) + (100 * values[0], 0, 0)
    cameras = EyeCameras.from_eye_positions(eyes_mm)
    target_mm = np.array([200 * values[1], 150, 0])
    sample = create_samples()
    label_gaze(sample, cameras, eyes_mm, target_mm)
    label_screen(sample, cameras, np.array([(200, 0, 0), (-200, 0, 0), (200, 300, 0)]))
    true_ray = torch.cat([torch.zeros(2, 2), tensor(sample["direction"])], dim=1)
    offset = tensor(values[2:]) * tensor([4, 4, 0.15, 0.15]) * tensor(MIRROR).repeat(1, 2)
    ray = (true_ray + offset).float()

    origins_mm, directions = cameras.compute_rays(ray.numpy())
    expected_mm = norm(np.cross(target_mm - origins_mm, directions))
    distance_mm = losses.compute_miss_distance_mm(
        ray, true_ray, tensor(sample["camera_mm"]), tensor(sample["target_mm"])
    )
    assert distance_mm.numpy() == pytest.approx(expected_mm, abs=0.01)

    _, directions = cameras.compute_rays((ray * tensor([0, 0, 1, 1])).numpy())
    expected_error = compute_screen_error(eyes_mm, directions, target_mm[:2], cameras.distance_mm)
    screen = tensor(sample["screen"])
    error = losses.compute_screen_error(ray[:, 2:], true_ray[:, 2:], screen[:, :2], screen[:, 2])
    assert error.numpy() == pytest.approx(expected_error, abs=1e-4)
    assert screen[:, 3].numpy() * cameras.distance_mm == pytest.approx(500)


def test_ensemble_sigma_sums_both_axes_with_bessel_correction():
    directions = tensor([[0, 0], [0.1, 0], [-0.1, 0], [0, 0.1], [0, -0.1], [0.2, 0], [-0.2, 0]])
    mean, sigma = losses.combine_ensemble(directions)
    assert mean == pytest.approx([0, 0], abs=1e-7)
    assert sigma == pytest.approx(math.sqrt(0.12 / 6))


def test_ensemble_mean_bisects_angle():
    mean, _ = losses.combine_ensemble(tensor([[0, 0], [math.sqrt(3), 0]]))
    assert mean[0] == pytest.approx(math.tan(math.pi / 6))


def test_direction_converts_to_yaw_and_pitch():
    angles_rad = losses.convert_direction_to_angles(tensor([1.0, math.sqrt(2)]))
    assert angles_rad.rad2deg() == pytest.approx([45, 45])


def test_heatmap_is_gaussian_around_angles():
    heatmap = losses.render_heatmap(tensor([math.pi / 3, -math.pi / 3]), std=0.1)
    assert heatmap[0, -1] == 1
    assert heatmap[4, -4] == pytest.approx(math.exp(-((5 / 31) ** 2) / 0.02), rel=1e-5)


def test_heatmap_loss_matches_integral():
    # Two Gaussians d apart differ by 2πε²(1 - exp(-d²/4ε²)), over cells of (1/31)².
    loss = losses.compute_heatmap_loss(ZERO, tensor([0.1 * 2 * math.pi / 3, 0]), std=0.1)
    assert loss == pytest.approx(2 * math.pi * 0.01 * (1 - math.exp(-0.25)) * (31 / 32) ** 2, 1e-3)


def test_fourier_loss_is_mean_squared_chord():
    # A quarter cycle at frequency 1 and a half at 2 give squared chords of 2 and 4, in 8 values.
    min_rad, max_rad = losses.HEATMAP_RANGE_RAD
    angles_rad = tensor([(max_rad - min_rad) / 4, 0])
    assert losses.compute_fourier_loss(angles_rad, ZERO, 2, 2.0) == pytest.approx(6 / 8)


def test_weighted_sum_subtracts_log_weights():
    total = losses.sum_weighted_losses(tensor([3.0, 5.0]), tensor([math.e, 1.0]))
    assert total == pytest.approx(3 * math.e - 1 + 5)
