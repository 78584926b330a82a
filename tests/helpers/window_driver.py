"""Drives the real window with the simulated user, frame by frame and faster than real time."""

import threading
import time
from itertools import count

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gazecore import Frame
from gazecore.calibration import WorkflowState
from gazedemo.demo import SimulatedUser
from gazedemo.gui.coordinates import map_gaze_to_widget
from gazedemo.gui.main_window import MainWindow
from helpers.gaze_typist import GazeTypist

FPS = 10
_SAMPLE_EXPIRY_MS = 600_000
_STIMULUS_REPAINT_INTERVAL_MS = 500
_GAZE_SHIFT_S = 0.6  # outlasts the refractory period of a click
_BLINK_ALLOWANCE_S = 0.8  # the simulated user blinks every 5 s, which holds a dwell


class SteppedUser(SimulatedUser):
    """A simulated user that renders one frame for each `release_frame`."""

    def __init__(self):
        super().__init__()
        self.transform_image = lambda image: image
        self._frame_permits = threading.Semaphore(0)
        self._is_stopped = False

    def release_frame(self):
        self._frame_permits.release()

    def stop(self):
        self._is_stopped = True
        self.release_frame()

    def frames(self):
        rng = np.random.default_rng(0)
        for index in count():
            self._frame_permits.acquire()
            if self._is_stopped:
                return
            image = self.render_degraded_frame(index / FPS, rng)
            yield Frame(index, index / FPS, self.transform_image(image))


def wait_until(condition, timeout_s=60):
    """Process Qt's events until `condition()` is true."""
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, f"the condition is false after {timeout_s} s"
        QApplication.processEvents()
        time.sleep(0.001)


class WindowDriver:
    """Opens a `MainWindow` on `source`, by default `user`. Durations are in frame time."""

    def __init__(self, tracker, profile=None, user=None, source=None, is_guided=False):
        self.user = user or SteppedUser()
        self.frame_count = 0
        self.window = MainWindow(tracker, source or self.user, profile)
        self.state = self.window.state
        self.controllers = self.window.controllers
        if not is_guided:
            self.controllers.guide.stop_guide()
        self.home = self.window.home
        self.panel = self.home.panel
        self.form = self.home.setup_page.form
        self.played_tones = []  # the frequencies of each sound, in place of the audio device
        self.controllers.sound.player.play_tones = self.played_tones.append
        self._latest_frame_index = None
        self.controllers.tracking.sample_received.connect(self._record_frame_index)
        # These two timers assume frames in real time, which stepped frames are not.
        self.controllers.tracking.expiry_timer.setInterval(_SAMPLE_EXPIRY_MS)
        self.window.stimulus_view.repaint_timer.setInterval(_STIMULUS_REPAINT_INTERVAL_MS)
        self.window.show()
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
        self.fixate_empty_area()

    @property
    def collector(self):
        return self.controllers.stimuli.collector

    @property
    def warning(self):
        return self.panel.warning_label.text()

    @property
    def hint(self):
        return self.panel.hint_label.text()

    def close(self):
        self.user.stop()
        self.window.close()
        self.window.deleteLater()

    def step_frame(self):
        """Deliver one frame, and wait for any fit that it starts."""
        self.user.release_frame()
        wait_until(lambda: self._latest_frame_index == self.frame_count)
        self.frame_count += 1
        workflow = self.controllers.calibration.workflow
        wait_until(lambda: workflow.state is not WorkflowState.FITTING)

    def wait_for_updates(self):
        """Wait until every background update of a saved profile has ended."""
        wait_until(lambda: not self.controllers.profiles.updates.pending_count)

    def run_for(self, duration_s):
        for _ in range(round(duration_s * FPS)):
            self.step_frame()

    def run_until(self, condition, timeout_s=90):
        last_frame_count = self.frame_count + round(timeout_s * FPS)
        while not condition():
            assert self.frame_count < last_frame_count, f"not within {timeout_s} s: {self.hint}"
            self.step_frame()

    def run_stimuli(self):
        """Run until the stimulus view has closed."""
        self.run_until(lambda: self.collector is None, timeout_s=200)

    def calibrate(self, method="5 points"):
        """Run a calibration as far as its review, and return its `ValidationResult`."""
        self.form.method_box.setCurrentText(method)
        self.click_button(self.panel.calibrate_button)
        self.run_stimuli()
        assert self.window.validation_view.isVisible(), self.warning
        return self.controllers.calibration.workflow.validation

    def open_page(self, page):
        self.home.tabs.open_page(page)
        return page

    def press_key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.window.windowHandle(), key, modifier)

    def click_button(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(9, button.height() // 2))

    def get_gaze_point(self, widget):
        """Return the latest gaze point relative to `widget`."""
        return map_gaze_to_widget(self.controllers.displays.display, self.state.sample, widget)

    def fixate_widget(self, widget, position=(0.5, 0.5)):
        """Fixate `position`, in fractions of `widget`, or the widget's copy during a zoom."""
        layer = self.window.gaze_layer
        offset = QPointF(position[0] * widget.width(), position[1] * widget.height())
        desktop_position = widget.mapToGlobal(offset)
        for target in layer.selection.zoomed_targets:
            if layer.buttons.get(target.name) is widget:
                desktop_position = layer.mapToGlobal(QPointF(*target.centre))
        QCursor.setPos(desktop_position.toPoint())

    def fixate_empty_area(self):
        QCursor.setPos(self.window.mapToGlobal(self.window.rect().topRight()) + QPoint(-140, 330))

    def dwell_on(self, button, allows_second_zoom=False):
        """Click `button` as the manual says, with one dwell for each zoom and one for the click."""
        clicks = []

        def record_click():
            clicks.append(True)

        button.clicked.connect(record_click)
        layer = self.window.gaze_layer
        self._dwell_until(button, lambda: clicks or layer.selection.zoomed_targets)
        if not clicks and allows_second_zoom:
            first_zoom = layer.selection.zoomed_targets
            self._dwell_until(
                button, lambda: clicks or layer.selection.zoomed_targets != first_zoom
            )
        if not clicks:
            self._dwell_until(button, lambda: clicks)
        button.clicked.disconnect(record_click)

    def close_eyes(self, duration_s=3):
        self.user.eyes_closed = True
        self.run_for(duration_s)
        self.user.eyes_closed = False
        self.run_for(0.5)

    def _dwell_until(self, button, condition):
        """Shift the gaze away, as a second click on one position requires, and dwell once."""
        config = self.controllers.dwell.config
        self.fixate_empty_area()
        self.run_for(_GAZE_SHIFT_S)
        self.fixate_widget(button)
        dwell_s = config.lock_on_s + config.duration_s * button.dwell_multiplier
        # On a marginal target, frames are split between the dwell's timer and the zoom's.
        zoom_s = config.lock_on_s + config.duration_s
        self.run_until(condition, timeout_s=dwell_s + zoom_s + 2 / FPS + _BLINK_ALLOWANCE_S)

    def _record_frame_index(self, sample):
        if sample:
            self._latest_frame_index = sample.frame.index


def create_typist(driver):
    """Return a `GazeTypist` for the Type page of `driver`, which must be open."""
    page = driver.home.keyboard_page

    def step_frame(position_px):
        QCursor.setPos(page.mapToGlobal(QPointF(*position_px)).toPoint())
        driver.step_frame()

    return GazeTypist(step_frame, lambda: page.keyboard.state, FPS)
