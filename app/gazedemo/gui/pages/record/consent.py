"""Asks the participant for consent before each recording."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from gazedemo import text
from gazedemo.gui.widgets import STRETCH, connect_button, create_column, create_label, create_row
from gazedemo.settings import RecordingContents

_TERMS = (
    "While you follow some dots, this will store where the dots were, and {contents}.\n\n"
    "It stays on this computer, and nothing is sent anywhere. Whoever can use this account can "
    "copy it. Press Esc to stop at any time. You can delete the recording afterwards on this page."
)
_STORED_DATA = {
    RecordingContents.EYE_CROPS: (
        "small grey pictures of your eyes with the position of your head. It also stores "
        f"{text.BACKGROUND_FEATURES}"
    ),
    RecordingContents.WHOLE_FRAMES: "whole camera pictures, which show your face and your room",
}


class ConsentView(QWidget):
    """States what will be stored. It has no gaze buttons, so a dwell cannot give consent."""

    accepted = Signal(str)  # the text that the participant agreed to
    declined = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.terms_label = create_label(style="lead")
        self.agree_box = QCheckBox("I &agree to be recorded")
        self.begin_button = connect_button(
            QPushButton("&Begin recording"),
            lambda: self.accepted.emit(self.terms_label.text()),
            "main",
        )
        self.agree_box.toggled.connect(self.begin_button.setEnabled)
        decline_button = connect_button(QPushButton("&Not now"), self.declined.emit)
        layout = create_column(
            create_label("May we record you?", "heading"),
            self.terms_label,
            self.agree_box,
            create_row(self.begin_button, decline_button, STRETCH),
            STRETCH,
            margin_px=40,
        )
        layout.setSpacing(18)
        self.setLayout(layout)

    def request_consent(self, contents: RecordingContents) -> None:
        """Show the terms for `contents`, and clear any earlier agreement."""
        self.terms_label.setText(_TERMS.format(contents=_STORED_DATA[contents]))
        self.agree_box.setChecked(False)
        self.begin_button.setEnabled(False)
        self.agree_box.setFocus()
