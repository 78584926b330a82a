from itertools import combinations

import numpy as np
import pytest

from gazecore import GazePoint
from gazecore.calibration import VALIDATION_STIMULI, TargetResult, ValidationResult
from gazedemo.gui.calibration.error_map import ErrorMap, is_target_missed


@pytest.mark.parametrize("sigma_px", [15, 40, 70])
def test_labels_cover_neither_circles_nor_each_other(qtbot, window_profile, sigma_px):
    rng = np.random.default_rng(0)
    targets = []
    for index, stimulus in enumerate(VALIDATION_STIMULI):
        target_px = np.multiply(stimulus.position, window_profile.screen.size_px)
        point = GazePoint(*rng.normal(target_px, sigma_px), sigma_px, 2000)
        targets.append(TargetResult(index, tuple(target_px), point, is_validation=True))
    error_map = ErrorMap()
    qtbot.addWidget(error_map)
    error_map.resize(1000, 600)
    error_map.show_result(ValidationResult(window_profile, targets))
    rects = error_map.label_rects.values()
    assert len(rects) == len(targets)
    assert not any(
        circle.intersects_rect(rect) for circle in error_map.list_circles() for rect in rects
    )
    assert not any(first.intersects(second) for first, second in combinations(rects, 2))


@pytest.mark.parametrize(
    ("point", "is_missed"),
    [
        pytest.param(GazePoint(20, 0, 20, 2000), False, id="inside its circle"),
        pytest.param(GazePoint(60, 0, 20, 2000), True, id="outside its circle"),
        pytest.param(GazePoint(200, 0, 200, 2000), True, id="poor error"),
        pytest.param(None, True, id="not read"),
    ],
)
def test_missed_target(point, is_missed):
    assert is_target_missed(TargetResult(0, (0, 0), point, is_validation=True)) == is_missed
