import numpy as np
import pytest

from gazecore.interaction import FoveationStatistics, compute_ring_radii_px
from gazecore.interaction.foveation import compute_fixed_margin_px, compute_rendered_fraction
from helpers.samples import create_point

SIGMAS_PX = np.random.default_rng(0).choice([30.0, 120.0], 20_000, p=[0.8, 0.2])


def test_first_radius_is_fovea_plus_margin():
    assert compute_ring_radii_px(100, 2000)[0] == pytest.approx(100 + 87.3, abs=0.1)


@pytest.mark.parametrize(("x", "margin_px", "expected"), [(500, 5000, 1), (-9000, 10, 1 / 64)])
def test_rendered_fraction_at_limits(x, margin_px, expected):
    assert compute_rendered_fraction(create_point(x, 500), margin_px, (1000, 1000)) == expected


def test_fixed_margin_has_nominal_coverage():
    offsets_px = np.random.default_rng(1).normal(0, SIGMAS_PX, (2, len(SIGMAS_PX)))
    is_covered = np.linalg.norm(offsets_px, axis=0) < compute_fixed_margin_px(SIGMAS_PX)
    assert is_covered.mean() == pytest.approx(0.95, abs=0.005)


def test_adaptive_margin_renders_fewer_pixels_when_sigma_varies():
    statistics = FoveationStatistics()
    for sigma_px in SIGMAS_PX[:90]:
        statistics.add_point(create_point(960, 540, sigma_px))
    adaptive_fraction, fixed_fraction = statistics.compute_rendered_fractions((1920, 1080))
    assert adaptive_fraction < 0.85 * fixed_fraction
