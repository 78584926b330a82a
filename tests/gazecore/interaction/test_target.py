import pytest

from gazecore import Target
from gazecore.interaction import create_grid
from helpers.samples import create_point


def test_grid_is_row_major_with_gaps():
    assert create_grid(210, 110, 2, 2, 10) == [
        Target("1", 10, 10, 90, 40),
        Target("2", 110, 10, 90, 40),
        Target("3", 10, 60, 90, 40),
        Target("4", 110, 60, 90, 40),
    ]


def test_point_on_edge_has_half_probability():
    assert Target("a", 0, 0, 400, 400).compute_probability(create_point(400, 200)) == pytest.approx(
        0.5
    )


def test_one_sigma_square_has_gaussian_probability():
    probability = Target("a", -1, -1, 2, 2).compute_probability(create_point(0, 0, 1))
    assert probability == pytest.approx(0.6827**2, rel=1e-3)
