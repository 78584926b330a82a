import pytest

from gazecore.geometry import GazePoint, degrees_to_sigma, sigma_to_degrees


def test_default_radius_contains_95_percent():
    assert GazePoint(0, 0, 10, 1000).radius_px() == pytest.approx(24.48, abs=0.01)


def test_sigma_converts_to_degrees_and_back():
    assert sigma_to_degrees(0.07) == pytest.approx(5.654, abs=1e-3)
    assert degrees_to_sigma(sigma_to_degrees(0.07)) == pytest.approx(0.07)


def test_unreliable_point_fails_every_threshold():
    assert not GazePoint(0, 0, 10, 1000).mark_unreliable().is_confident(threshold=10)
