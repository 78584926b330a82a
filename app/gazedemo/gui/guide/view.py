"""The screens of the guided start, apart from the calibration's own."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QProgressBar, QPushButton, QWidget

from gazecore.calibration import VALIDATION_STIMULI, StimulusType
from gazedemo import text
from gazedemo.controllers.group import ControllerGroup
from gazedemo.demo import SimulatedUser
from gazedemo.gui import advice
from gazedemo.gui.guide.step_bar import StepBar
from gazedemo.gui.icons import Icon
from gazedemo.gui.pages.setup.selectors import DisplayBox, PersonBox, SourceBox
from gazedemo.gui.widgets import (
    STRETCH,
    CameraPreview,
    QualityChecklist,
    TileButton,
    connect_button,
    create_column,
    create_form,
    create_label,
    create_row,
)
from gazedemo.state import GestureCommand, GuideStep

READY = "You are ready. Practise here, or look at Type, Connect or Settings."
_TITLES = {
    GuideStep.CAMERA: "Welcome. Can you see yourself?",
    GuideStep.POSITION: "Sit as you usually do",
    GuideStep.FIRST_CLICK: "Click with your eyes",
}
_CAMERA_INSTRUCTION = "Four short steps let you click and write by looking. They need no hands."
_CLICK_INSTRUCTION = "Keep looking at the button until its ring is full."
_DEMO_INSTRUCTION = "The simulated user looks at your mouse pointer."
_PROGRESS_STEP_COUNT = 200
_SIDE_WIDTH_PX = 360


class GuideView(QWidget):
    """Shows `AppState.guide_step` in place of the pages."""

    def __init__(self, controllers: ControllerGroup) -> None:
        super().__init__()
        self._controllers = controllers
        self._state = controllers.state
        self._guide = controllers.guide
        self._step_bar = StepBar()
        self._create_labels()
        self._create_buttons()
        self._preparation = self._create_preparation()
        self._first_click = self._create_first_click()
        layout = create_column(
            self._step_bar,
            self.title_label,
            self.instruction_label,
            self._preparation,
            self._first_click,
            self.advice_label,
            self.warning_label,
            self._progress_bar,
            create_row(self.skip_button, STRETCH, self.demo_button, self.next_button),
            margin_px=20,
        )
        layout.setStretchFactor(self._preparation, 1)
        layout.setStretchFactor(self._first_click, 1)
        self.setLayout(layout)
        self._first_click.hide()
        self._guide.step_changed.connect(self._show_step)
        controllers.notifier.warning_posted.connect(self._show_warning)
        controllers.profiles.changed.connect(self._show_selection)
        controllers.displays.display_list_changed.connect(self._show_selection)

    def show_sample(self, hint: str, gesture_command: GestureCommand | None) -> None:
        """Display the latest sample. `hint` is the advice on clicking."""
        state = self._state
        if QApplication.activePopupWidget():
            self._guide.restart_countdown()
        self._preview.show_sample(state.sample)
        self._checklist.show_issues(state.quality_issues if state.sample else None)
        self._progress_bar.setValue(round(_PROGRESS_STEP_COUNT * self._guide.progress))
        self.demo_button.setVisible(not state.is_running)
        self.next_button.setEnabled(state.is_running)
        if state.guide_step is GuideStep.FIRST_CLICK:
            self.advice_label.setText(f"{hint}\n{advice.describe_gesture(gesture_command)}")
        else:
            self.advice_label.setText(self._select_advice(gesture_command))

    def _create_labels(self) -> None:
        self.title_label = create_label(style="title")
        self.instruction_label = create_label(style="lead")
        self.advice_label = create_label(style="lead")
        self.advice_label.setFixedHeight(44)  # a new text must not move the button above it
        self.warning_label = create_label(style="notice")
        self.warning_label.hide()
        labels = (self.title_label, self.instruction_label, self.advice_label, self.warning_label)
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._progress_bar = QProgressBar(maximum=_PROGRESS_STEP_COUNT, textVisible=False)
        self._progress_bar.setAccessibleName("Countdown to the next step")
        self._progress_bar.setFixedHeight(8)
        self._progress_bar.setObjectName("countdown")

    def _create_buttons(self) -> None:
        tracking = self._controllers.tracking
        self.skip_button = connect_button(QPushButton("&Skip the guide"), self._guide.stop_guide)
        self.next_button = connect_button(QPushButton(), self._guide.advance_step, "main")
        self.demo_button = connect_button(
            QPushButton("Try the &demo"), lambda: tracking.start_source(SimulatedUser()), "main"
        )
        self.demo_button.hide()
        for button in (self.skip_button, self.next_button, self.demo_button):
            button.setMinimumSize(160, 44)

    def _create_preparation(self) -> QWidget:
        controllers = self._controllers
        self._preview = CameraPreview()
        self._checklist = QualityChecklist(font_size_px=18)
        self.source_box = SourceBox(controllers.tracking, controllers.notifier, offers_video=False)
        self.display_box = DisplayBox(controllers.displays)
        self.person_box = PersonBox(controllers.profiles)
        self._form = QWidget()
        self._form.setLayout(
            create_form(
                ("Camera", self.source_box),
                ("Screen", self.display_box),
                ("Your name", self.person_box),
            )
        )
        self._checklist.hide()
        side = QWidget()
        side.setFixedWidth(_SIDE_WIDTH_PX)
        side.setLayout(create_column(STRETCH, self._form, self._checklist, STRETCH, margin_px=20))
        layout = create_row(STRETCH, self._preview, side, STRETCH)
        for index, stretch in enumerate((1, 4, 0, 1)):
            layout.setStretch(index, stretch)
        widget = QWidget()
        widget.setLayout(layout)
        return widget

    def _create_first_click(self) -> QWidget:
        self.click_button = connect_button(
            TileButton("Look here", Icon.TARGET), self._finish_guide, "cell"
        )
        self.click_button.set_highlighted(True)
        widget = QWidget()
        layout = QGridLayout(widget)
        layout.addWidget(self.click_button, 1, 1)
        for index, (row_stretch, column_stretch) in enumerate(((1, 3), (8, 4), (1, 3))):
            layout.setRowStretch(index, row_stretch)
            layout.setColumnStretch(index, column_stretch)
        return widget

    def _show_step(self) -> None:
        step = self._state.guide_step
        if step is None or step is GuideStep.CALIBRATION:
            return
        is_first_click = step is GuideStep.FIRST_CLICK
        self._step_bar.show_step(step)
        self.title_label.setText(_TITLES[step])
        self._preparation.setVisible(not is_first_click)
        self._first_click.setVisible(is_first_click)
        self._form.setVisible(step is GuideStep.CAMERA or self._guide.has_attempted_calibration)
        self._checklist.setVisible(step is GuideStep.POSITION)
        self._progress_bar.setVisible(not self._guide.has_attempted_calibration)
        self.next_button.setVisible(not is_first_click)
        self.next_button.setText("&Continue" if step is GuideStep.CAMERA else "&Calibrate now")
        self.next_button.setFocus()
        self._show_selection()

    def _show_selection(self) -> None:
        state = self._state
        if state.guide_step is None:
            return
        self._preview.is_simulated = isinstance(state.source, SimulatedUser)
        self.source_box.list_sources(state.source)
        self.display_box.list_displays()
        self.person_box.list_people()
        self.instruction_label.setText(self._select_instruction())

    def _select_instruction(self) -> str:
        if self._state.guide_step is GuideStep.CAMERA:
            return _CAMERA_INSTRUCTION
        if self._state.guide_step is GuideStep.FIRST_CLICK:
            is_demo = self._preview.is_simulated
            return f"{_CLICK_INSTRUCTION} {_DEMO_INSTRUCTION}" if is_demo else _CLICK_INSTRUCTION
        stimuli = self._controllers.calibration.create_stimuli() + VALIDATION_STIMULI
        is_pursuit = stimuli[0].stimulus_type is StimulusType.PURSUIT
        task = "Follow each with your eyes." if is_pursuit else "Look at each until it moves."
        return f"Next, {len(stimuli)} targets appear one after another. {task}"

    def _select_advice(self, gesture_command: GestureCommand | None) -> str:
        state = self._state
        if state.sample is None:
            return text.WAITING_FOR_FRAMES if state.is_running else ""
        is_relevant = state.guide_step is GuideStep.POSITION or state.sample.seen is None
        issue_advice = ""
        if state.quality_issues and is_relevant:
            issue_advice = text.format_quality_issue(state.quality_issues[0])
        if gesture_command is None:  # there is no face, or the window is in the background
            return issue_advice or "Click this window to continue."
        if self._guide.has_attempted_calibration:
            return f"{issue_advice}\n{advice.describe_gesture(gesture_command)}".strip()
        subject = "The next step" if state.guide_step is GuideStep.CAMERA else "The calibration"
        return f"{issue_advice}\n{subject} starts when the bar is full.".strip()

    def _show_warning(self, message: str) -> None:
        self.warning_label.setText(message)
        self.warning_label.setVisible(bool(message))

    def _finish_guide(self) -> None:
        if not self._state.is_profile_unsaved:  # a status would clear the warning about that
            self._controllers.notifier.post_status(READY)
        self._guide.stop_guide()
