"""The shipped model and the product's calibration, on real patches of single eyes."""

import pytest

from gazebench.patch_datasets import load_columbia, load_mpiigaze
from gazebench.patches import evaluate_patches

UNCALIBRATED_GOAL_DEG = 7


@pytest.fixture(scope="module")
def results_by_name(shared_data, tracker):
    """For speed, there are fewer folds than in the docs, so the calibrated errors differ."""
    columbia = load_columbia(shared_data / "columbia/eyes.npz")
    mpiigaze = load_mpiigaze(shared_data / "mpiigaze/p00.npz")
    return {
        "Columbia": evaluate_patches(tracker.model, columbia, fold_count=2),
        "MPIIGaze": evaluate_patches(tracker.model, mpiigaze, fold_count=6),
    }


@pytest.mark.parametrize(("name", "expected_deg"), [("Columbia", 8.8), ("MPIIGaze", 6.1)])
def test_uncalibrated_error_matches_docs(results_by_name, name, expected_deg):
    assert results_by_name[name].uncalibrated_deg.mean() == pytest.approx(expected_deg, abs=0.1)


@pytest.mark.parametrize(("name", "limit_deg"), [("Columbia", 6.3), ("MPIIGaze", 4.9)])
def test_calibration_beats_constant_offset(results_by_name, name, limit_deg):
    results = results_by_name[name]
    assert results.calibrated_deg.mean() <= limit_deg
    assert results.calibrated_deg.mean() < results.offset_deg.mean()


@pytest.mark.parametrize(
    "name",
    ["MPIIGaze", pytest.param("Columbia", marks=pytest.mark.xfail(reason="8.8°", strict=True))],
)
def test_uncalibrated_error_meets_goal(results_by_name, name):
    assert results_by_name[name].uncalibrated_deg.mean() <= UNCALIBRATED_GOAL_DEG
