"""The prior distributions of the calibration's parameters."""

from dataclasses import dataclass

TYPICAL_DIAGONAL_MM = 430.0  # between a laptop and a desktop monitor
TYPICAL_BEZEL_MM = 10.0  # from the top of the display area up to the camera


@dataclass(frozen=True)
class Priors:
    """Standard deviations, unless noted. Angles are in radians."""

    embedding: float = 1.5  # times that of rendered people, since real people differ more
    camera_offset: float = 0.04  # in screen diagonals; heavy-tailed, for cameras placed elsewhere
    measured_camera_offset: float = 0.015
    screen_depth_mm: float = 20.0
    screen_rotation: tuple[float, float, float] = (0.1, 0.05, 0.03)  # tilt, swivel, roll
    log_size: float = 0.18
    measured_log_size: float = 0.05  # an interocular distance other than 63 mm scales every length
    gain: float = 0.12
    shear: float = 0.05

    # The residual model: radians of gaze for one unit of each covariate.
    drift: float = 0.08  # between the calibration and a recentring
    head_turn: float = 0.2
    landmarks_per_mm: float = 0.03
    features: float = 0.15

    noise: float = 0.8  # a frame's error, in units of the confidence network's σ̂
    # The fraction of the extrapolation variance that the person's σ̂ scale does not reduce.
    extrapolation_weight: float = 0.4
    # The extrapolation distance beyond which errors grow faster than linearly.
    extrapolation_scale: float = 0.07
    sigma_scale: float = 0.9  # the mean of the person's σ̂ scale
    sigma_scale_target_count: float = 2.0  # the weight of that mean, in targets


DEFAULT_PRIORS = Priors()
