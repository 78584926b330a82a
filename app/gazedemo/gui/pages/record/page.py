"""The options of a new recording, with the views for consent and for reviewing labels."""

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLayout, QLineEdit, QPushButton, QStackedWidget, QWidget

from gazecore.estimation import Model
from gazecore.recording import Recording
from gazedemo import settings as schema
from gazedemo import text
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.recording import RecordingController
from gazedemo.gui.pages.record.consent import ConsentView
from gazedemo.gui.pages.record.recording_list import RecordingList
from gazedemo.gui.pages.record.review import ReviewView
from gazedemo.gui.settings_binding import create_setting_check_box, create_setting_combo_box
from gazedemo.gui.widgets import (
    STRETCH,
    connect_button,
    create_column,
    create_form,
    create_label,
    create_row,
)


class RecordPage(QStackedWidget):
    """Starts recordings, and lists the saved ones."""

    def __init__(
        self,
        settings: schema.Settings,
        controller: RecordingController,
        model: Model,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._controller = controller
        self.recording_list = RecordingList(notifier)
        self.consent_view = ConsentView()
        self.review_view = ReviewView(model)
        self._overview = QWidget()
        layout = create_column(
            create_label("New recording", "heading"),
            self._create_options(settings),
            self.recording_list,
            margin_px=18,
        )
        layout.setStretchFactor(self.recording_list, 1)
        self._overview.setLayout(layout)
        for view in (self._overview, self.consent_view, self.review_view):
            self.addWidget(view)
        self.consent_view.accepted.connect(self._start_recording)
        self.consent_view.declined.connect(self._show_overview)
        self.recording_list.review_requested.connect(self._show_review)
        self.review_view.closed.connect(self._show_overview)
        controller.finished.connect(self._show_overview)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.currentWidget() is self.consent_view:  # consent is for one person, at one time
            self._show_overview()

    def _create_options(self, settings: schema.Settings) -> QLayout:
        self.participant_edit = QLineEdit(placeholderText="a code, such as P01", maxLength=40)
        self.protocol_box = create_setting_combo_box(
            settings, schema.RECORDING_PROTOCOL, text.RECORDING_PROTOCOL_CAPTIONS
        )
        self.contents_box = create_setting_combo_box(settings, schema.RECORDING_CONTENTS)
        self.attention_box = create_setting_check_box(
            settings, schema.ATTENTION_CHECKS, "Attention checks"
        )
        self.pose_box = create_setting_check_box(
            settings, schema.POSE_PROMPTS, "Prompts for head pose"
        )
        self.light_box = create_setting_check_box(
            settings, schema.LIGHT_PROMPTS, "A prompt to change the light"
        )
        self.start_button = connect_button(QPushButton("&Start…"), self._show_consent, "main")
        layout = create_row(
            create_form(
                ("Participant", self.participant_edit),
                ("Protocol", self.protocol_box),
                ("Store", self.contents_box),
            ),
            create_column(self.attention_box, self.pose_box, self.light_box),
            create_column(STRETCH, self.start_button),
        )
        layout.setSpacing(24)
        layout.setStretch(0, 1)
        return layout

    def _start_recording(self, consent_text: str) -> None:
        self._controller.start_recording(self.participant_edit.text().strip(), consent_text)
        self._show_overview()

    def _show_consent(self) -> None:
        self.setCurrentWidget(self.consent_view)
        self.consent_view.request_consent(self._controller.get_contents())

    def _show_review(self, recording: Recording) -> None:
        self.setCurrentWidget(self.review_view)
        self.review_view.start_review(recording)

    def _show_overview(self) -> None:
        self.setCurrentWidget(self._overview)
        self.recording_list.list_recordings()
