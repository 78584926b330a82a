import statistics

import pytest
from PySide6.QtCore import Qt

from helpers.window_driver import wait_until


def measure_median_sigma(driver):
    sigmas = []
    for _ in range(15):
        driver.step_frame()
        if point := driver.state.sample.filtered:
            sigmas.append(point.sigma)
    assert len(sigmas) >= 10
    return statistics.median(sigmas)


@pytest.mark.parametrize("key", [Qt.Key.Key_F5, Qt.Key.Key_F6, Qt.Key.Key_F7, Qt.Key.Key_F8])
def test_condition_key_increases_sigma(calibrated, key):
    clean_sigma = measure_median_sigma(calibrated)
    calibrated.press_key(key)
    wait_until(lambda: any(box.isChecked() for box in calibrated.panel.condition_boxes.values()))
    assert measure_median_sigma(calibrated) > 1.5 * clean_sigma
