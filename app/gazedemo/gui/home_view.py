"""The tabbed pages beside the status panel, connected to their controllers."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from gazecore import GazePoint, Sample, Target
from gazedemo import text
from gazedemo.controllers.group import ControllerGroup
from gazedemo.demo import SimulatedUser
from gazedemo.gui.coordinates import map_gaze_to_widget
from gazedemo.gui.icons import Icon
from gazedemo.gui.pages.click import ClickPage
from gazedemo.gui.pages.connect import ConnectPage
from gazedemo.gui.pages.foveation.page import FoveationPage
from gazedemo.gui.pages.keyboard import KeyboardPage
from gazedemo.gui.pages.learn.consent_bar import ConsentBar
from gazedemo.gui.pages.learn.page import LearnPage
from gazedemo.gui.pages.plots.page import PlotsPage
from gazedemo.gui.pages.pointing import PointingPage
from gazedemo.gui.pages.record.page import RecordPage
from gazedemo.gui.pages.settings.options import create_sections
from gazedemo.gui.pages.settings.page import SettingsPage
from gazedemo.gui.pages.setup.form import SetupForm
from gazedemo.gui.pages.setup.page import SetupPage
from gazedemo.gui.status_panel import StatusPanel
from gazedemo.gui.widgets import TabStack, connect_button, create_column, create_row
from gazedemo.settings import Settings
from gazedemo.state import DemoCondition


class HomeView(QWidget):
    """Creates the pages, and gives each of them the data that it displays."""

    def __init__(self, controllers: ControllerGroup, settings: Settings) -> None:
        super().__init__()
        self._controllers = controllers
        self._state = controllers.state
        self._create_pages(settings)
        self.panel = StatusPanel(settings)
        self.consent_bar = ConsentBar(self._state, controllers.learning)
        pages_layout = create_column(self.tabs, self.consent_bar)
        pages_layout.setStretchFactor(self.tabs, 1)
        pages_layout.setSpacing(0)
        layout = create_row(pages_layout, self.panel)
        layout.setSpacing(0)
        self.setLayout(layout)
        self._connect_pages()
        self._connect_panel()
        self._show_threshold()

    def show_sample(self, sample: Sample | None) -> None:
        """Pass `sample` to the panel and to every page that uses it."""
        self.panel.preview.show_sample(sample)
        self.panel.headline_label.setText(text.describe_sample(sample, self._state.is_running))
        self.panel.checklist.show_issues(self._state.quality_issues if sample else None)
        self.setup_page.show_state(self._state)
        for page in (self.pointing_page, self.foveation_page, self.plots_page):
            page.process_sample(sample)

    def _create_pages(self, settings: Settings) -> None:
        controllers = self._controllers
        notifier = controllers.notifier
        form = SetupForm(
            settings, controllers.displays, controllers.tracking, controllers.profiles, notifier
        )
        self.setup_page = SetupPage(form)
        self.click_page = ClickPage()
        self.keyboard_page = KeyboardPage(self._map_gaze, controllers.writing)
        self.pointing_page = PointingPage()
        self.foveation_page = FoveationPage(self._map_gaze, notifier)
        self.plots_page = PlotsPage()
        model = controllers.tracking.tracker.model
        self.record_page = RecordPage(settings, controllers.recording, model, notifier)
        self.connect_page = ConnectPage(controllers.desktop, controllers.streaming)
        self.settings_page = SettingsPage(create_sections(controllers, settings), notifier)
        self.learn_page = LearnPage(
            self._state,
            controllers.learning,
            controllers.exercise,
            controllers.models,
            controllers.fine_tuning,
        )
        self.tabs = TabStack(
            {
                self.setup_page: ("Set up", Icon.CAMERA),
                self.click_page: ("Click", Icon.POINTER),
                self.keyboard_page: ("Type", Icon.KEYBOARD),
                self.pointing_page: ("Pointing test", Icon.TARGET),
                self.foveation_page: ("Foveation", Icon.FOCUS),
                self.plots_page: ("Plots", Icon.CHART),
                self.record_page: ("Record", Icon.RECORD),
                self.connect_page: ("Connect", Icon.PLUG),
                self.learn_page: ("Learn", Icon.LEARN),
                self.settings_page: ("Settings", Icon.SLIDERS),
            }
        )

    def _connect_pages(self) -> None:
        controllers = self._controllers
        self.setup_page.form.dwell_times_changed.connect(controllers.dwell.apply_settings)
        self.click_page.gate_box.toggled.connect(controllers.dwell.set_gate_enabled)
        self.click_page.selection_confirmed.connect(controllers.tracking.correct_drift)
        self.click_page.selection_confirmed.connect(self._learn_from_selection)
        self.pointing_page.selection_confirmed.connect(self._learn_from_selection)
        self.keyboard_page.close_requested.connect(lambda: self.tabs.open_page(self.click_page))
        self.record_page.recording_list.replay_requested.connect(controllers.tracking.start_file)
        controllers.profiles.changed.connect(self._show_selection)
        controllers.displays.display_list_changed.connect(self._show_selection)
        controllers.dwell.changed.connect(self._show_threshold)

    def _connect_panel(self) -> None:
        controllers = self._controllers
        tracking = controllers.tracking
        panel = self.panel
        connect_button(panel.demo_button, lambda: tracking.start_source(SimulatedUser()), "main")
        connect_button(panel.retry_button, tracking.restart_source)
        connect_button(panel.save_button, controllers.profiles.save_active_profile)
        connect_button(panel.new_person_button, controllers.profiles.save_as_new_person)
        connect_button(panel.desktop_button, controllers.desktop.start_control)
        connect_button(panel.calibrate_button, controllers.calibration.start_calibration)
        connect_button(panel.recentre_button, controllers.calibration.start_recentring)
        panel.rest_button.toggled.connect(controllers.router.set_resting)
        panel.threshold_slider.valueChanged.connect(controllers.dwell.apply_settings)
        panel.condition_toggled.connect(controllers.demo.set_condition)

        controllers.notifier.warning_posted.connect(panel.show_warning)
        controllers.notifier.status_posted.connect(panel.show_status)
        controllers.streaming.changed.connect(
            lambda: panel.recording_label.setVisible(controllers.streaming.is_recording)
        )
        for signal in (
            controllers.profiles.changed,
            controllers.learning.changed,
            controllers.calibration.finished,
            controllers.router.resting_changed,
            tracking.source_stopped,
            tracking.source_recovered,
        ):
            signal.connect(self._show_state)
        tracking.source_stopped.connect(self._focus_recovery_button)
        self.tabs.page_opened.connect(
            lambda page: panel.preview.setVisible(page is not self.setup_page)
        )

    def _map_gaze(self, sample: Sample | None, widget: QWidget) -> GazePoint | None:
        return map_gaze_to_widget(self._controllers.displays.display, sample, widget)

    def _learn_from_selection(self, _point: GazePoint, target: Target) -> None:
        self._controllers.learning.add_selection(self.mapToGlobal(QPointF(*target.centre)))

    def _show_selection(self) -> None:
        """Display the current source, person and profile."""
        demo = self._controllers.demo
        conditions = set(filter(demo.get_condition, DemoCondition)) if demo.user else None
        self.panel.show_demo_conditions(conditions)
        for preview in (self.panel.preview, self.setup_page.preview):
            preview.is_simulated = demo.user is not None
        self.setup_page.form.show_selection(self._state.source, self._state.eyes)
        self.settings_page.show_values()

    def _show_state(self) -> None:
        self.panel.show_state(self._state)
        is_unsaved = self._state.is_profile_unsaved
        has_saved_profile = is_unsaved and self._controllers.profiles.find_saved_path() is not None
        self.panel.show_save_buttons(is_unsaved, has_saved_profile)

    def _show_threshold(self) -> None:
        threshold = self._controllers.dwell.config.threshold
        self.panel.show_threshold()
        self.settings_page.show_values()
        self.setup_page.set_threshold(threshold)
        self.plots_page.set_threshold(threshold)

    def _focus_recovery_button(self, error: Exception | None) -> None:
        button = self.panel.demo_button if error else self.panel.retry_button
        button.setFocus()
