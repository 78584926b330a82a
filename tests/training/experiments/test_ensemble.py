import pytest


def test_ensemble_learns_gaze_and_rescaling_keeps_ranking(run_experiment, mean_gaze_error_deg):
    tables = run_experiment("ensemble")
    performance = tables["Performance"]
    printed = performance["ensemble, as printed"]
    rescaled = performance["ensemble, over √2"]
    assert len(performance) == 4
    assert printed["AUROC"] == pytest.approx(rescaled["AUROC"], abs=0.01)
    assert printed["coverage 95%"] > rescaled["coverage 95%"]
    assert performance["constant σ̂"]["AUROC"] == 0.5
    error_deg = float(tables["Gaze prediction"]["ensemble"]["mean error (°)"].split(" ± ")[0])
    assert error_deg < 0.8 * mean_gaze_error_deg
