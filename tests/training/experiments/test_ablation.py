import pytest


def test_ablation_beats_mean_gaze_baseline(run_experiment, mean_gaze_error_deg):
    table = run_experiment("ablation")["Mean error in degrees"]
    assert list(table) == ["fold 1", "fold 2", "mean"]
    means = table["mean"]
    assert len(means) == 8
    for column, mean_deg in means.items():
        assert mean_deg == pytest.approx((table["fold 1"][column] + table["fold 2"][column]) / 2)
    assert means["mean gaze"] == pytest.approx(mean_gaze_error_deg, rel=0.03)
    assert means["Base ViT-Conv"] < 0.8 * mean_gaze_error_deg
