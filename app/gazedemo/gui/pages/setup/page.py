"""The live image check, beside the settings form."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from gazedemo.gui import advice
from gazedemo.gui.pages.setup.eye_crops import EyeCropsView
from gazedemo.gui.pages.setup.form import SetupForm
from gazedemo.gui.widgets import CameraPreview, create_column, create_label, create_row
from gazedemo.state import AppState


class SetupPage(QWidget):
    """Shows the camera image with advice, and under Advanced the eye crops."""

    def __init__(self, form: SetupForm) -> None:
        super().__init__()
        self.form = form
        self.preview = CameraPreview()
        self._eye_crops = EyeCropsView()
        self.advice_label = create_label(style="lead")
        self.advice_label.setFixedHeight(64)
        self.advice_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setWidget(form)
        scroll_area.setFixedWidth(400)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        image_column = create_column(self.preview, self._eye_crops, self.advice_label)
        self.setLayout(create_row(image_column, scroll_area, margin_px=14))
        self._eye_crops.hide()
        form.advanced_button.toggled.connect(self._eye_crops.setVisible)

    def show_state(self, state: AppState) -> None:
        """Display the latest sample of `state`, with advice on it."""
        sample = state.sample
        self.preview.show_sample(sample)
        self._eye_crops.show_observation(sample.seen if sample else None)
        self.advice_label.setText(advice.describe_image(state))

    def set_threshold(self, threshold: float) -> None:
        """Set the σ̂ from which an eye is marked as hard to read."""
        self._eye_crops.threshold = threshold
