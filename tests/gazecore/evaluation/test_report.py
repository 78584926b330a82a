import json

import numpy as np
import pytest

from gazecore import GazePoint, Screen
from gazecore.errors import DatasetError
from gazecore.evaluation import GazePredictions, create_report, format_report

PREDICTIONS = GazePredictions.from_points(
    points=[
        GazePoint(30, 40, 30, 1000),
        GazePoint(30, -40, 10, 1000),
        GazePoint(100, 20, 100, 1000),
        GazePoint(100, 900, 1000, 1000),
        None,
    ],
    targets_px=np.array([[0.0, 0], [0, 0], [100, 0], [100, 0], [100, 0]]),
    is_readable=[True, True, True, False, False],
)


def create_example_report(predictions=PREDICTIONS, size_mm=(400, 300)):
    return create_report(predictions, Screen(800, 600, size_mm), "profile Me", "hash")


def test_accuracy_covers_readable_frames():
    report = create_example_report()
    assert report.accuracy_mean.px == 40
    assert report.accuracy_mean.percent_of_diagonal == pytest.approx(4)
    assert report.accuracy_mean.degrees == pytest.approx(2.29, abs=0.01)
    assert report.accuracy_after_gate.px == 50


def test_precision_covers_steps_within_fixations():
    report = create_example_report()
    assert report.precision_rms.px == 80
    assert report.precision_sd.px == pytest.approx(40 * 2**0.5)


def test_percentages_cover_all_frames():
    report = create_example_report()
    assert report.data_loss_percent == pytest.approx(40)
    assert report.no_face_percent == pytest.approx(20)
    assert report.gate_open_percent == pytest.approx(40)


def test_coverage_covers_frames_with_face():
    assert create_example_report().sigma.coverage_95_percent == 75


def test_report_needs_readable_frame():
    with pytest.raises(DatasetError, match="none of the 2 frames"):
        create_example_report(PREDICTIONS.select_rows(np.s_[3:]))


def test_json_keys_are_stable():
    stored = json.loads(create_example_report().to_json())
    assert list(stored) == [
        "protocol",
        "model_hash",
        "frames",
        "no_face_percent",
        "data_loss_percent",
        "gate_open_percent",
        "accuracy_mean",
        "accuracy_mean_low",
        "accuracy_mean_high",
        "accuracy_median",
        "accuracy_after_gate",
        "precision_rms",
        "precision_sd",
        "sigma",
        "constant_sigma",
    ]
    assert list(stored["accuracy_mean"]) == ["px", "percent_of_diagonal", "degrees"]
    assert list(stored["sigma"]) == [
        "coverage_50_percent",
        "coverage_95_percent",
        "auroc_worst_fifth",
        "thesis_score_median",
        "mean_error_px_by_percent_kept",
    ]
    assert list(stored["sigma"]["mean_error_px_by_percent_kept"]) == ["100", "80", "60", "40", "20"]


def test_degrees_are_omitted_without_screen_size():
    report = create_example_report(size_mm=None)
    assert "degrees" not in report.to_json()
    assert "degrees" not in format_report(report)


def test_table_has_column_for_each_unit():
    lines = format_report(create_example_report()).splitlines()
    assert ["accuracy,", "mean", "40.00", "4.00", "2.29"] in [line.split() for line in lines]
