"""The Connect tab: the desktop pointer, and outputs for other programs."""

from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazecore.storage import find_unique_path, get_recordings_directory
from gazecore.streaming import OPENGAZE_PORT, OPTIKEY_PORT, OutputConfig
from gazedemo.controllers.desktop_mode import DesktopModeController
from gazedemo.controllers.streaming import StreamingController
from gazedemo.gui.icons import Icon
from gazedemo.gui.widgets import (
    STRETCH,
    TileButton,
    connect_button,
    create_column,
    create_label,
    create_row,
)
from gazedemo.platform.system_input import PAUSE_KEYS_NAME
from gazedemo.text import describe_outputs

_DESKTOP_INSTRUCTIONS = (
    "A bar appears at the right edge of the screen. Look at an action on it, then at the place. "
    f"Pause on the bar, with {PAUSE_KEYS_NAME}, or by moving the mouse."
)


class ConnectPage(QWidget):
    """Starts and stops the pointer and the outputs. None of its choices is stored."""

    def __init__(self, desktop: DesktopModeController, streaming: StreamingController) -> None:
        super().__init__()
        self._desktop = desktop
        self._streaming = streaming
        self.desktop_button = connect_button(
            TileButton("", Icon.DESKTOP), self._toggle_desktop, "main"
        )
        self.desktop_button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
        self.desktop_button.setMinimumSize(300, 70)
        self.desktop_button.setMaximumSize(300, 140)
        self.opengaze_box = QCheckBox("Open Gaze API, for PsychoPy and PyGaze")
        self.optikey_box = QCheckBox("OptiKey")
        self.lsl_box = QCheckBox("Lab Streaming Layer (the local network can see it)")
        self.record_box = QCheckBox("Also record eye crops and the programs' markers")
        self.serve_button = connect_button(QPushButton(), self._toggle_outputs)
        self.status_label = create_label(style="hint")
        self._stream_boxes = (self.opengaze_box, self.optikey_box, self.lsl_box)
        layout = create_column(
            create_label("Desktop pointer", "heading"),
            create_label(_DESKTOP_INSTRUCTIONS, "hint"),
            create_row(self.desktop_button, STRETCH),
            create_label("Other programs", "heading"),
            *self._stream_boxes,
            self.record_box,
            create_row(self.serve_button, STRETCH),
            self.status_label,
            STRETCH,
            margin_px=24,
        )
        layout.setStretch(2, 10)  # the desktop button takes spare height first
        layout.insertSpacing(3, 24)
        self.setLayout(layout)
        desktop.toggled.connect(self._refresh_widgets)
        streaming.changed.connect(self._refresh_widgets)
        for box in self._stream_boxes:
            box.toggled.connect(self._refresh_widgets)
        self._refresh_widgets()

    def _toggle_desktop(self) -> None:
        if self._desktop.is_active:
            self._desktop.stop_control()
        else:
            self._desktop.start_control()

    def _toggle_outputs(self) -> None:
        if self._streaming.outputs:
            self._streaming.stop_outputs()
        else:
            self._streaming.start_outputs(self._create_output_config())

    def _create_output_config(self) -> OutputConfig:
        recording_directory = None
        if self.record_box.isChecked():
            name = f"{datetime.now():%Y-%m-%d %H-%M-%S} served"
            recording_directory = find_unique_path(get_recordings_directory(), name)
        return OutputConfig(
            opengaze_port=OPENGAZE_PORT if self.opengaze_box.isChecked() else None,
            optikey_port=OPTIKEY_PORT if self.optikey_box.isChecked() else None,
            lsl=self.lsl_box.isChecked(),
            recording_directory=recording_directory,
        )

    def _refresh_widgets(self) -> None:
        outputs = self._streaming.outputs
        self.desktop_button.setText(
            "Stop the &desktop pointer" if self._desktop.is_active else "Control the &desktop"
        )
        self.serve_button.setText("Stop &serving" if outputs else "Start &serving")
        self.serve_button.setEnabled(any(box.isChecked() for box in self._stream_boxes))
        for box in (*self._stream_boxes, self.record_box):
            box.setEnabled(outputs is None)
        self.status_label.setText("\n".join(describe_outputs(outputs.config)) if outputs else "")
