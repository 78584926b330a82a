import pytest


def test_designs_learn_gaze_and_report_each_method(run_experiment, tmp_path, mean_gaze_error_deg):
    tables = run_experiment("designs")
    performance = tables["Performance"]
    assert len(performance) == 12
    assert len(list(tmp_path.glob("recipes/*"))) == 7
    assert performance["constant σ̂"]["AUROC"] == 0.5
    assert performance["constant σ̂"]["coverage 95%"] > 0.8
    # At the thesis's rate, the L1 design barely leaves its initial σ̂.
    assert performance["connected, NLL"]["median score"] > performance["L1 loss"]["median score"]

    fusion = {name: row["mean error (°)"] for name, row in tables["Fusing the eyes"].items()}
    assert fusion["one eye"] < 0.8 * mean_gaze_error_deg
    assert fusion["mean of both"] < fusion["one eye"]

    # Layers of 131, 32 and 32 inputs with biases, and two batch normalisations.
    head_parameter_count = 132 * 32 + 33 * 32 + 33 * 2 + 2 * 64
    size_mb = tables["Time and memory"]["connected, NLL"]["weights (MB)"]
    assert size_mb == pytest.approx(4 * head_parameter_count / 2**20)
