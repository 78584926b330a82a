"""The Learn tab: learning from use, the exercise, fine-tuning and the error chart."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazedemo.controllers.exercise import ExerciseController
from gazedemo.controllers.fine_tuning import FineTuningController
from gazedemo.controllers.learning import LearningController
from gazedemo.controllers.personal_model import PersonalModelController
from gazedemo.gui.icons import Icon
from gazedemo.gui.pages.learn.error_chart import ErrorChart
from gazedemo.gui.widgets import TileButton, connect_button, create_column, create_label, create_row
from gazedemo.settings import Consent
from gazedemo.state import AppState

_NO_SAVED_PROFILE = "Calibrate with a camera and keep the result. Then the profile can learn."
_SOURCES = (
    "Learning from use stores small pictures of your eyes and a point, on this computer only, for "
    "each highlighted target that you select and each mouse click in {scope}."
)
_FORGET_QUESTION = (
    "Forget the samples from use, and any model tuned on them? Calibrations and exercises stay."
)
_REVERT_QUESTION = "Delete the fine-tuned model, and use the shipped one? The samples stay."


class _Confirmation(NamedTuple):
    question: str
    action: Callable[[], object]


class LearnPage(QWidget):
    """A deletion is confirmed on the page and not in a dialog, so that gaze can answer."""

    def __init__(
        self,
        state: AppState,
        learning: LearningController,
        exercise: ExerciseController,
        models: PersonalModelController,
        fine_tuning: FineTuningController,
    ) -> None:
        super().__init__()
        self._state = state
        self._learning = learning
        self._exercise = exercise
        self._models = models
        self._fine_tuning = fine_tuning
        self._confirmation: _Confirmation | None = None
        self.summary_label = create_label(style="lead")
        self.sources_label = create_label(style="hint")
        self.progress_bar = QProgressBar()
        self.progress_bar.setAccessibleName("Progress of fine-tuning")
        self.chart = ErrorChart()
        button_row = create_row(*self._create_buttons())
        labels = (self.summary_label, self.sources_label)
        layout = create_column(*labels, button_row, self.progress_bar, self.chart, margin_px=12)
        layout.setStretchFactor(button_row, 1)
        layout.setStretchFactor(self.chart, 2)
        self.setLayout(layout)
        for signal in (learning.changed, models.changed, fine_tuning.changed):
            signal.connect(self._refresh_widgets)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_widgets()

    def hideEvent(self, event: QHideEvent) -> None:
        self._confirmation = None

    def _create_buttons(self) -> list[TileButton]:
        forgetting = _Confirmation(_FORGET_QUESTION, self._learning.forget_samples)
        reverting = _Confirmation(_REVERT_QUESTION, self._models.remove_personal_model)
        self.switch_button = connect_button(TileButton("", Icon.LEARN), self._toggle_learning)
        self.switch_button.setCheckable(True)
        self.exercise_button = connect_button(
            TileButton("E&xercise\n(30 s)", Icon.HEAD_MOVEMENT), self._exercise.start_exercise
        )
        self.train_button = connect_button(TileButton("", Icon.SLIDERS), self._toggle_training)
        # These two lie where Cancel appears, so that a continued fixation cannot confirm.
        self.revert_button = connect_button(
            TileButton("Use the shipped &model…", Icon.BACK),
            lambda: self._set_confirmation(reverting),
        )
        self.forget_button = connect_button(
            TileButton("&Forget samples from use…", Icon.BIN),
            lambda: self._set_confirmation(forgetting),
        )
        self.confirm_button = connect_button(
            TileButton("&Yes", Icon.CHECK), self._run_confirmed_action
        )
        self.cancel_button = connect_button(
            TileButton("&No", Icon.CROSS), lambda: self._set_confirmation(None)
        )
        buttons = [
            self.switch_button,
            self.exercise_button,
            self.train_button,
            self.revert_button,
            self.forget_button,
            self.confirm_button,
            self.cancel_button,
        ]
        for button in buttons:
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
        return buttons

    def _toggle_learning(self) -> None:
        self._learning.set_enabled(self.switch_button.isChecked())

    def _toggle_training(self) -> None:
        if self._fine_tuning.is_running:
            self._fine_tuning.stop_training()
        else:
            self._fine_tuning.start_training()

    def _set_confirmation(self, confirmation: _Confirmation | None) -> None:
        self._confirmation = confirmation
        self._refresh_widgets()
        (self.cancel_button if confirmation else self.forget_button).setFocus()

    def _run_confirmed_action(self) -> None:
        if self._confirmation:
            self._confirmation.action()
        self._set_confirmation(None)

    def _refresh_widgets(self) -> None:
        if not self.isVisible():
            return
        saved = self._state.saved_profile
        self._refresh_buttons()
        self.summary_label.setText(self._describe_profile())
        self.sources_label.setText(self._describe_sources())
        self.chart.draw_history(saved.profile.error_history if saved else ())
        progress = self._fine_tuning.progress
        self.progress_bar.setVisible(self._fine_tuning.is_running)
        self.progress_bar.setMaximum(0 if progress is None else 100)  # 0 is the busy indicator
        self.progress_bar.setValue(round(100 * (progress or 0)))

    def _refresh_buttons(self) -> None:
        has_saved_profile = self._state.saved_profile is not None
        is_enabled = self._learning.consent is Consent.GIVEN
        is_training = self._fine_tuning.is_running
        self.switch_button.setChecked(is_enabled)
        self.switch_button.setText(f"&Learn\nfrom use:\n{'on' if is_enabled else 'off'}")
        self.exercise_button.setEnabled(self._state.can_learn)
        self.train_button.setText("S&top\nfine-tuning" if is_training else "Fine-&tune\nthe model")
        self.train_button.setEnabled(has_saved_profile or is_training)
        self.forget_button.setEnabled(has_saved_profile)
        is_confirming = self._confirmation is not None
        for button in (self.switch_button, self.exercise_button, self.train_button):
            button.setVisible(not is_confirming)
        self.revert_button.setVisible(self._models.model_path.is_file() and not is_confirming)
        self.forget_button.setVisible(not is_confirming)
        self.confirm_button.setVisible(is_confirming)
        self.cancel_button.setVisible(is_confirming)

    def _describe_profile(self) -> str:
        saved = self._state.saved_profile
        if self._confirmation:
            return self._confirmation.question
        if saved is None:
            return _NO_SAVED_PROFILE
        model_name = "its fine-tuned" if self._models.is_personal else "the default"
        return (
            f"The profile “{saved.path.stem}” holds {len(saved.profile.views)} pictures of your "
            f"eyes, {saved.profile.use_sample_count} of them from use. It uses {model_name} model."
        )

    def _describe_sources(self) -> str:
        if problem := self._learning.listener_problem:
            return f"{_SOURCES.format(scope='this window')} Not in other programs: {problem}."
        return _SOURCES.format(scope="any program")
