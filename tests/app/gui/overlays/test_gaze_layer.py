import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from gazecore import DwellConfig, DwellStatus, Frame, Sample
from gazedemo.gui.overlays.gaze_layer import GazeLayer
from helpers.samples import create_point


def test_dwell_holds_in_glare_and_hint_names_cause(calibrated):
    layer = calibrated.window.gaze_layer
    calibrated.fixate_widget(calibrated.home.click_page.grid.buttons[0])
    calibrated.run_for(0.7)
    progress = layer.selection.dwell.progress
    assert progress > 0
    calibrated.user.glare = True
    calibrated.run_for(0.6)
    assert layer.selection.dwell.status is DwellStatus.LOW_CONFIDENCE
    assert layer.selection.dwell.progress == progress
    assert "Glare on your eyes" in calibrated.hint


def test_target_smaller_than_sigma_is_magnified(calibrated):
    home = calibrated.home
    tab_button = home.tabs.buttons[home.plots_page]
    calibrated.user.transform_image = lambda image: cv2.GaussianBlur(image, (0, 0), 2.0)
    calibrated.fixate_widget(tab_button)
    calibrated.run_until(lambda: calibrated.window.gaze_layer.selection.zoomed_targets, timeout_s=3)
    assert home.click_page.isVisible()
    calibrated.dwell_on(tab_button, allows_second_zoom=True)
    assert home.plots_page.isVisible()


def test_partial_repaint_leaves_no_trail(calibrated, qapp):
    if qapp.platformName() != "xcb":
        pytest.skip("needs Xvfb, to read back the screen")
    window = calibrated.window
    grid = calibrated.home.click_page.grid
    rect = grid.rect().translated(grid.mapTo(window, QPoint()))
    calibrated.panel.threshold_slider.setValue(100)  # a rejected circle repaints only its line
    for position, is_dim in [((0.2, 0.3), False), ((0.5, 0.8), True), ((0.3, 0.1), False)]:
        calibrated.user.dim_light = is_dim
        calibrated.fixate_widget(grid, position)
        calibrated.run_for(0.5)
        qapp.processEvents()
        screenshot = qapp.primaryScreen().grabWindow(window.winId()).toImage()
        assert screenshot.copy(rect) == window.grab().toImage().copy(rect)


@pytest.mark.parametrize(
    ("step_px", "elapsed_s", "expects_repaint"),
    [(3, 0.03, False), (3, 0.07, True), (60, 0.03, True)],
)
def test_only_a_continuing_fixation_skips_a_repaint(qtbot, step_px, elapsed_s, expects_repaint):
    parent = QWidget()
    qtbot.addWidget(parent)
    parent.resize(400, 300)
    layer = GazeLayer(DwellConfig(), parent)
    images = []
    for t_s, x_px in ((1.0, 200), (1.0 + elapsed_s, 200 + step_px)):
        sample = Sample(Frame(0, t_s, np.zeros((1, 1, 3), np.uint8)), is_confident=True)
        layer.process_sample(sample, create_point(x_px, 150), None, ())
        images.append(parent.grab().toImage())
    assert (images[0] != images[1]) is expects_repaint
