"""The question whether a profile may learn from use."""

from PySide6.QtWidgets import QFrame

from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazedemo.controllers.learning import LearningController
from gazedemo.gui.widgets import GazeButton, connect_button, create_label, create_row
from gazedemo.settings import Consent
from gazedemo.state import AppState

_QUESTION = (
    "May your profile learn from use? It would store small pictures of your eyes, and where you "
    "clicked in any program, on this computer only. The Learn page can forget them."
)
_BUTTON_SIZE_PX = (130, 56)


class ConsentBar(QFrame):
    """Appears under the pages once there is a saved profile, until answered. It is not modal."""

    def __init__(self, state: AppState, learning: LearningController) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._state = state
        self._learning = learning
        self.accept_button = connect_button(
            GazeButton("Yes, learn"), lambda: learning.set_enabled(True)
        )
        self.refuse_button = connect_button(
            GazeButton("No, thanks"), lambda: learning.set_enabled(False)
        )
        for button in (self.accept_button, self.refuse_button):
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
            button.setFixedSize(*_BUTTON_SIZE_PX)
        question_label = create_label(_QUESTION)
        self.setLayout(
            create_row(question_label, self.accept_button, self.refuse_button, margin_px=8)
        )
        self.hide()
        learning.changed.connect(self._update_visibility)

    def _update_visibility(self) -> None:
        self.setVisible(self._state.can_learn and self._learning.consent is Consent.UNASKED)
