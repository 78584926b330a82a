"""Errors and losses, with a value for each sample.

Directions are the 2D directions of the thesis's equation 3.17, and equation numbers are the
thesis's unless GazeHELL is named.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, MM_PER_CROP_PX
from gazecore.geometry import MIN_INCIDENCE

HEATMAP_RANGE_RAD = (-math.pi / 3, math.pi / 3)
_HEATMAP_SIZE = 32
_CROP_HALF_SIZE_MM = (CROP_WIDTH_PX * MM_PER_CROP_PX / 2, CROP_HEIGHT_PX * MM_PER_CROP_PX / 2)


def compute_plane_error(predicted: Tensor, true: Tensor) -> Tensor:
    """Return the tangent of the angle between two directions (equation 3.6)."""
    predicted_3d = _to_homogeneous(predicted)
    true_3d = _to_homogeneous(true)
    cross_norm = torch.linalg.cross(predicted_3d, true_3d).norm(dim=-1)
    return cross_norm / (predicted_3d * true_3d).sum(dim=-1).clamp(min=0.3)


def compute_angle_deg(predicted: Tensor, true: Tensor) -> Tensor:
    """Return the angle between two directions."""
    chord = (_to_unit_vector(predicted) - _to_unit_vector(true)).norm(dim=-1)
    return (2 * (chord / 2).asin()).rad2deg()


def compute_screen_error(
    predicted: Tensor, true: Tensor, normal: Tensor, distance: Tensor
) -> Tensor:
    """Return the distance between the two directions' points on the screen (equation 3.3).

    `normal` is the screen normal as a 2D direction. `distance`, from the eye to the screen plane,
    and the result are in units of the camera distance.
    """

    def intersect_screen(direction: Tensor) -> Tensor:
        incidence = (_to_unit_vector(direction) * _to_unit_vector(normal)).sum(dim=-1, keepdim=True)
        return _to_unit_vector(direction) / incidence.clamp(min=MIN_INCIDENCE)

    return (intersect_screen(predicted) - intersect_screen(true)).norm(dim=-1) * distance


def compute_miss_distance_mm(
    predicted: Tensor, true: Tensor, camera_mm: Tensor, target_mm: Tensor
) -> Tensor:
    """Return the distance from the predicted ray to the target, `target_mm` along the true ray.

    Each ray is a 2D origin and a 2D direction, for an eye `camera_mm` from the camera.
    """
    origin_mm, direction = _unproject_ray(predicted, camera_mm)
    true_origin_mm, true_direction = _unproject_ray(true, camera_mm)
    target_position_mm = true_origin_mm + true_direction * target_mm[..., None]
    return torch.linalg.cross(target_position_mm - origin_mm, direction).norm(dim=-1)


def compute_origin_penalty_mm(origin_mm: Tensor) -> Tensor:
    """Return the L1 distance by which `origin_mm` lies outside the crop."""
    return functional.relu(origin_mm.abs() - origin_mm.new_tensor(_CROP_HALF_SIZE_MM)).sum(dim=-1)


def compute_gaussian_nll(error: Tensor, sigma: Tensor) -> Tensor:
    """Return the negative log-likelihood under an isotropic 2D Gaussian (equation 3.9)."""
    return math.log(2 * math.pi) + 2 * sigma.log() + error**2 / (2 * sigma**2)


def compute_sigma_l1_loss(error: Tensor, sigma: Tensor) -> Tensor:
    """Return the absolute difference between the true σ and `sigma` (equation 3.25)."""
    return (error / math.sqrt(2) - sigma).abs()


def compute_sigma_hinge_loss(sigma: Tensor, max_error: Tensor) -> Tensor:
    """Return the excess of `sigma` over the σ of `max_error` (equations 3.22 to 3.24)."""
    return functional.relu(sigma - max_error / math.sqrt(2))


def combine_ensemble(directions: Tensor) -> tuple[Tensor, Tensor]:
    """Return the mean direction and σ̂ over the first axis (equations 3.18 and 3.19).

    As in the printed equation, σ̂ sums both axes, so it is √2 times a per-axis value.
    """
    total = _to_unit_vector(directions).sum(dim=0)
    mean = total[..., :2] / total[..., 2:]
    squared_sum = compute_plane_error(directions, mean.expand_as(directions)).square().sum(dim=0)
    return mean, (squared_sum / (len(directions) - 1)).sqrt()


def convert_direction_to_angles(direction: Tensor) -> Tensor:
    """Return the rightward yaw and the downward pitch in radians."""
    yaw_rad = direction[..., 0].atan()
    pitch_rad = _to_unit_vector(direction)[..., 1].asin()
    return torch.stack([yaw_rad, pitch_rad], dim=-1)


def render_heatmap(angles_rad: Tensor, std: float) -> Tensor:
    """Return GazeHELL's equation 1, with a row for each pitch. `std` is a fraction of the range."""
    min_rad, max_rad = HEATMAP_RANGE_RAD
    cell_centres = torch.linspace(0, 1, _HEATMAP_SIZE, device=angles_rad.device)
    offsets = cell_centres - (angles_rad[..., None] - min_rad) / (max_rad - min_rad)
    horizontal, vertical = torch.exp(-offsets.square() / (2 * std**2)).unbind(dim=-2)
    return vertical[..., :, None] * horizontal[..., None, :]


def compute_heatmap_loss(predicted_rad: Tensor, true_rad: Tensor, std: float) -> Tensor:
    """Return the mean squared difference between the heat maps of two pairs of angles."""
    difference = render_heatmap(predicted_rad, std) - render_heatmap(true_rad, std)
    return difference.square().mean(dim=(-2, -1))


def compute_fourier_loss(
    predicted_rad: Tensor, true_rad: Tensor, band_count: int, max_frequency: float
) -> Tensor:
    """Return the mean squared difference between the encodings of GazeHELL's equation 2.

    Frequencies are in cycles over `HEATMAP_RANGE_RAD`, as its equation 1 normalises the angles.
    """
    min_rad, max_rad = HEATMAP_RANGE_RAD
    frequencies = torch.linspace(1, max_frequency, band_count, device=true_rad.device)

    def encode_angles(angles_rad: Tensor) -> Tensor:
        phases = 2 * math.pi * frequencies * (angles_rad[..., None] - min_rad) / (max_rad - min_rad)
        return torch.cat([phases.sin(), phases.cos()], dim=-1)

    return (encode_angles(predicted_rad) - encode_angles(true_rad)).square().mean(dim=(-2, -1))


def sum_weighted_losses(losses: Tensor, weights: Tensor) -> Tensor:
    """Return GazeHELL's equation 3, over the last axis."""
    return (weights * losses - weights.log()).sum(dim=-1)


def _to_homogeneous(direction: Tensor) -> Tensor:
    return functional.pad(direction, (0, 1), value=1.0)


def _to_unit_vector(direction: Tensor) -> Tensor:
    return functional.normalize(_to_homogeneous(direction), dim=-1)


def _unproject_ray(ray: Tensor, camera_mm: Tensor) -> tuple[Tensor, Tensor]:
    """Return the 3D origin and unit direction (equation 3.17).

    The camera is at zero, and z points from the eye towards it.
    """
    z_axis = _to_unit_vector(-ray[..., :2] / camera_mm[..., None])
    vertical = z_axis.new_tensor((0, 1, 0)).expand_as(z_axis)
    x_axis = functional.normalize(torch.linalg.cross(vertical, z_axis), dim=-1)
    direction = x_axis * ray[..., 2:3] + torch.linalg.cross(z_axis, x_axis) * ray[..., 3:] + z_axis
    return -z_axis * camera_mm[..., None], functional.normalize(direction, dim=-1)
