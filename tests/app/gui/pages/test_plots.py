import numpy as np
import pytest

from gazedemo.gui import theme
from gazedemo.gui.pages.plots.history import GazeHistory
from gazedemo.settings import Theme
from helpers.window_driver import wait_until


def count_plotted_frames(charts):
    values = charts.left_eye_curves.error.yData
    return 0 if values is None else len(values)


def test_charts_show_gaze_sigma_and_fixations(calibrated):
    page = calibrated.open_page(calibrated.home.plots_page)
    for position, duration_s in (((0.2, 0.5), 3), ((0.7, 0.3), 1), ((0.5, 0.7), 1)):
        calibrated.fixate_widget(calibrated.window, position)
        calibrated.run_for(duration_s)
    charts = page.charts
    wait_until(lambda: count_plotted_frames(charts) == calibrated.frame_count)
    rightward_deg = charts.right_eye_curves.rightward.yData
    assert rightward_deg[40] - rightward_deg[20] == pytest.approx(25, abs=7)
    assert charts.frame_rate_curve.yData[-1] == pytest.approx(10, abs=1)
    assert np.median(charts.latency_curve.yData) > 0
    assert charts.left_eye_curves.error.yData.max() == 14  # the blink
    heat_map = charts.heat_map.image
    peak = np.divide(np.unravel_index(heat_map.argmax(), heat_map.shape), heat_map.shape)
    assert peak == pytest.approx((0.2, 0.5), abs=0.06)
    longest = max(page.history.fixations, key=lambda fixation: fixation.duration_s)
    assert longest.duration_s == pytest.approx(2.9, rel=0.2)
    assert longest.x / calibrated.window.width() == pytest.approx(0.2, rel=0.2)


def test_empty_history_is_drawn_after_theme_change(launch):
    driver = launch()
    theme.apply_theme(Theme.DARK)
    charts = driver.open_page(driver.home.plots_page).charts
    theme.apply_theme(Theme.LIGHT)
    charts.draw_history(GazeHistory(), 5.7, (1366, 768))
    assert charts.backgroundBrush().color().name() == theme.LIGHT.panel
