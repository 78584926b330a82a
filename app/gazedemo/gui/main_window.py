"""The main window: it shows the current `View`, and directs the gaze layer by `InputMode`."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from gazecore import Profile, Sample, Tracker
from gazecore.calibration import NormalisedPoint, SampleCollector, ValidationResult
from gazecore.interaction.desktop import OverlayState
from gazecore.sources import Source
from gazedemo.controllers.group import ControllerGroup
from gazedemo.gui import advice, theme
from gazedemo.gui.calibration.remote_target import RemoteTargetWindow
from gazedemo.gui.calibration.stimulus_view import StimulusView
from gazedemo.gui.calibration.validation_view import ValidationView
from gazedemo.gui.coordinates import map_gaze_to_widget
from gazedemo.gui.full_screen import FullScreenSwitch
from gazedemo.gui.guide.view import GuideView
from gazedemo.gui.home_view import HomeView
from gazedemo.gui.overlays.desktop import DesktopOverlay
from gazedemo.gui.overlays.gaze_layer import GazeLayer
from gazedemo.gui.widgets import create_column
from gazedemo.gui.window_status import WindowProblem, find_window_problem
from gazedemo.settings import THEME, Settings
from gazedemo.state import InputMode, View

_CLICK_EVENTS = (QEvent.Type.MouseButtonRelease, QEvent.Type.KeyRelease)
_WINDOW_STATE_EVENTS = (QEvent.Type.ActivationChange, QEvent.Type.WindowStateChange)


class MainWindow(QMainWindow):
    """Runs `source`, by default the last camera, with `profile`, by default the saved one."""

    def __init__(
        self, tracker: Tracker, source: Source | None = None, profile: Profile | None = None
    ) -> None:
        settings = Settings()
        theme.apply_theme(settings.get(THEME))
        super().__init__()
        self.controllers = ControllerGroup(tracker, source, settings)
        self.state = self.controllers.state
        self._is_closing = False
        self._was_full_screen = False  # before the current calibration or recording
        self._create_views(settings)
        screen = self.controllers.displays.display.screen
        self.setGeometry(screen.availableGeometry().adjusted(24, 36, -24, -24))
        self._full_screen = FullScreenSwitch(self)
        self._connect_controllers()
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self._handle_escape)
        QShortcut(QKeySequence(Qt.Key.Key_F11), self, self._toggle_full_screen)
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)

        self.controllers.tracking.start_source(self.state.source, profile)
        if settings.problems:
            self.controllers.notifier.post_warning(str(settings.problems[0]))
        home = self.home
        home.tabs.open_page(home.click_page if self.state.profile else home.setup_page)
        home.panel.calibrate_button.setFocus()
        self.controllers.guide.start_guide()

    def show(self) -> None:
        """Show the window, and monitor its mouse and keyboard events."""
        super().show()
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self.controllers.learning.add_window_click(event.globalPosition())
        if event.type() in _CLICK_EVENTS:
            self.gaze_layer.reset_selection()
        if event.type() in (*_CLICK_EVENTS, QEvent.Type.MouseMove):
            self.controllers.calibration.restart_review_timeout()
            self.controllers.guide.restart_countdown()
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _WINDOW_STATE_EVENTS:
            self.controllers.router.set_window_state(self.isActiveWindow(), self.isMinimized())
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._is_closing = True
        self.home.record_page.review_view.cancel_review()
        self.controllers.shut_down()
        super().closeEvent(event)

    def _create_views(self, settings: Settings) -> None:
        controllers = self.controllers
        self.home = HomeView(controllers, settings)
        self.guide_view = GuideView(controllers)
        self.stimulus_view = StimulusView(controllers.displays)
        self.validation_view = ValidationView(controllers.calibration, controllers.profiles)
        self.remote_target = RemoteTargetWindow()
        self._views = {
            View.STIMULUS: self.stimulus_view,
            View.VALIDATION: self.validation_view,
        }
        self._view_stack = QStackedWidget()
        for view in (self.home, self.guide_view, *self._views.values()):
            self._view_stack.addWidget(view)
        root = QWidget()
        root.setLayout(create_column(self._view_stack))
        self.setCentralWidget(root)
        self.gaze_layer = GazeLayer(controllers.dwell.config, root)

    def _connect_controllers(self) -> None:
        controllers = self.controllers
        controllers.tracking.sample_received.connect(self._show_sample)
        controllers.tracking.source_started.connect(self._update_title)
        controllers.tracking.source_stopped.connect(self._report_source_error)
        controllers.stimuli.started.connect(self._show_stimuli)
        controllers.stimuli.stopped.connect(self.stimulus_view.stop_animation)
        controllers.calibration.review_started.connect(self._show_validation)
        controllers.calibration.finished.connect(self._finish_calibration)
        controllers.guide.step_changed.connect(self._show_current_view)
        controllers.recording.finished.connect(self._return_to_pages)
        controllers.exercise.finished.connect(self._return_to_pages)
        controllers.streaming.target_moved.connect(self._show_remote_target)
        controllers.desktop.toggled.connect(self._apply_desktop_mode)
        controllers.desktop.toggled.connect(self._toggle_desktop_overlay)
        controllers.desktop.overlay_changed.connect(self._show_desktop_overlay)
        controllers.notifier.warning_posted.connect(self.validation_view.warning_label.setText)
        self.stimulus_view.arrow_pressed.connect(controllers.stimuli.submit_response)
        self.stimulus_view.marker_pressed.connect(controllers.recording.add_marker)
        self.remote_target.key_pressed.connect(controllers.streaming.dismiss_calibration)

    def _show_sample(self, sample: Sample | None) -> None:
        state = self.state
        if state.input_mode is InputMode.DESKTOP and (self.isMinimized() or self.isHidden()):
            return
        display = self.controllers.displays.display
        self.home.show_sample(sample)
        self.stimulus_view.show_sample(sample, state.quality_issues)
        gaze_scope = self._get_gaze_scope()
        window_problem = find_window_problem(self, display)
        point = map_gaze_to_widget(display, sample, self.gaze_layer) if gaze_scope else None
        if state.mismatch or window_problem:
            gaze_scope = None
        is_zoomed = bool(self.gaze_layer.selection.zoomed_targets)
        self.home.keyboard_page.process_sample(sample, gaze_scope is self.home and not is_zoomed)
        if self.home.keyboard_page.has_gaze:
            gaze_scope = None
        self.gaze_layer.set_gate_enabled(state.is_gate_enabled)
        self.gaze_layer.process_sample(sample, point, gaze_scope, state.quality_issues)
        self._show_advice(window_problem)

    def _get_gaze_scope(self) -> QWidget | None:
        """Return the widget at or under which gaze buttons can be clicked."""
        scopes = {
            InputMode.WINDOW: self._get_pages_view(),
            InputMode.PRACTICE: self.home.click_page.grid,
            InputMode.RESTING: self.home.panel.rest_button,
            InputMode.VALIDATION: self.validation_view,
        }
        return scopes.get(self.state.input_mode)

    def _show_advice(self, window_problem: WindowProblem | None) -> None:
        command = self.controllers.router.gesture_command
        status = self.gaze_layer.selection.dwell.status
        is_writing = self.home.keyboard_page.has_gaze
        hint = advice.select_hint(self.state, window_problem, status, command, is_writing)
        self.home.panel.show_advice(hint, command)
        if self.state.guide_step:
            self.guide_view.show_sample(hint, command)

    def _get_pages_view(self) -> QWidget:
        return self.guide_view if self.state.guide_step else self.home

    def _update_title(self) -> None:
        self.setWindowTitle(f"gazedemo: {self.state.source.name}")

    def _report_source_error(self, error: Exception | None) -> None:
        if error:
            self._leave_full_screen()
            print(f"gazedemo: {error}; `gazedemo --demo` needs no camera", file=sys.stderr)

    def _show_current_view(self) -> None:
        self._view_stack.setCurrentWidget(self._views.get(self.state.view, self._get_pages_view()))
        self.gaze_layer.reset_selection()

    def _show_stimuli(self, collector: SampleCollector) -> None:
        controllers = self.controllers
        if self._view_stack.currentWidget() is self._get_pages_view():
            self._was_full_screen = self.isFullScreen()
        self._show_current_view()
        self._full_screen.enter_full_screen(controllers.displays.display)
        self.stimulus_view.start_animation(
            collector, controllers.recording.is_recording, controllers.demo.user is not None
        )

    def _show_validation(self, result: ValidationResult) -> None:
        self._show_current_view()
        self.validation_view.show_result(result)

    def _finish_calibration(self, is_successful: bool) -> None:
        self._return_to_pages(is_successful)
        if is_successful and self.home.tabs.current_page is self.home.setup_page:
            self.home.tabs.open_page(self.home.click_page)

    def _return_to_pages(self, is_successful: bool) -> None:
        """After a failure, also undo the full screen, which the gaze may be unable to leave."""
        if self._is_closing:
            return
        self._show_current_view()
        if self.state.is_desktop_active:
            self._apply_desktop_mode(is_active=True)
        elif not (is_successful or self._was_full_screen):
            self._leave_full_screen()

    def _show_remote_target(self, position: NormalisedPoint | None, draw: bool) -> None:
        if position and draw:
            screen = self.controllers.displays.display.screen
            self.remote_target.show_target(position, screen.geometry())
        else:
            self.remote_target.hide()

    def _toggle_desktop_overlay(self, is_active: bool) -> None:
        if is_active:
            screen = self.controllers.displays.display.screen
            self.desktop_overlay = DesktopOverlay(screen, self.controllers.desktop.capture_screen)
        else:
            self.desktop_overlay.close()

    def _show_desktop_overlay(self, overlay_state: OverlayState | None, message: str) -> None:
        if overlay_state:
            self.desktop_overlay.show_state(overlay_state, message)
        else:
            self.desktop_overlay.clear_state()

    def _apply_desktop_mode(self, is_active: bool) -> None:
        if is_active:
            self._leave_full_screen()
            self.showMinimized()
        elif not self._is_closing:
            self._full_screen.restore_window()
            self.gaze_layer.reset_selection()

    def _leave_full_screen(self) -> None:
        self._full_screen.leave_full_screen(self.controllers.displays.display)

    def _handle_escape(self) -> None:
        if self.guide_view.isVisible():
            self.controllers.guide.stop_guide()
        self._cancel_full_screen()

    def _cancel_full_screen(self) -> None:
        self.controllers.streaming.dismiss_calibration()
        self.controllers.stimuli.stop_stimuli()
        self._leave_full_screen()

    def _toggle_full_screen(self) -> None:
        if self.isFullScreen():
            self._cancel_full_screen()
        else:
            self._full_screen.enter_full_screen(self.controllers.displays.display)
