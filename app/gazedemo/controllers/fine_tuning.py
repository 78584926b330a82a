"""Runs `gazedemo train --fine-tune` on the saved profile, in a child process."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, QProcess, Signal

from gazecore import GazeError
from gazecore.storage import make_directory, translate_write_errors
from gazedemo import text
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.personal_model import PersonalModelController
from gazedemo.learning import personal_model
from gazedemo.state import AppState

_OUTPUT_NAME = "model.npz"
_MAX_OUTPUT_BYTES = 8192  # of the end of the child's output


class FineTuningController(QObject):
    """The child writes into a temporary directory, so a stop or a failure changes no model."""

    changed = Signal()

    _directory: TemporaryDirectory[str]
    _model_path: Path  # the destination of the running child's model

    def __init__(
        self, state: AppState, models: PersonalModelController, notifier: Notifier
    ) -> None:
        super().__init__()
        self.is_running = False
        self.progress: float | None = None  # from 0 to 1; None before the first training step
        self._state = state
        self._models = models
        self._notifier = notifier
        self._output = b""
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyReadStandardOutput.connect(self._read_output)
        self._process.finished.connect(self._finish_training)
        self._process.errorOccurred.connect(self._handle_process_error)

    def start_training(self) -> None:
        """Start the child, or post the reason why that is impossible."""
        saved = self._state.saved_profile
        if self.is_running or saved is None:
            return
        if not personal_model.has_train_extra():
            self._notifier.post_warning(text.FINE_TUNING_NEEDS_EXTRA)
            return
        if not self._models.is_default_shipped:
            self._notifier.post_warning(text.FINE_TUNING_NEEDS_SHIPPED_MODEL)
            return
        self._model_path = self._models.model_path
        try:
            make_directory(self._model_path.parent)
            with translate_write_errors(self._model_path.parent):
                self._directory = TemporaryDirectory(
                    prefix="training-", dir=self._model_path.parent, ignore_cleanup_errors=True
                )
        except GazeError as error:
            self._notifier.post_error(error)
            return
        self.is_running = True
        self.progress = None
        self._output = b""
        self._notifier.clear_warning()
        arguments = personal_model.create_training_arguments(saved.path, self._get_output_path())
        self._process.start(sys.executable, arguments)
        self.changed.emit()

    def stop_training(self) -> None:
        """Kill the child, if there is one, and delete its files."""
        if self.is_running:
            self.is_running = False
            self._process.kill()
            self._process.waitForFinished()
            self._release_directory()

    def _get_output_path(self) -> Path:
        return Path(self._directory.name) / _OUTPUT_NAME

    def _read_output(self) -> None:
        self._output += bytes(self._process.readAllStandardOutput().data())
        self._output = self._output[-_MAX_OUTPUT_BYTES:]
        self.progress = personal_model.parse_progress(self._output.decode(errors="replace"))
        self.changed.emit()

    def _handle_process_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # `finished` is not emitted
            self._output = self._process.errorString().encode()
            self._finish_training(1, QProcess.ExitStatus.CrashExit)

    def _finish_training(self, exit_code: int, exit_status: QProcess.ExitStatus) -> None:
        if not self.is_running:
            return
        self.is_running = False
        try:
            if exit_code == 0 and exit_status == QProcess.ExitStatus.NormalExit:
                self._adopt_model()
            else:
                cause = personal_model.parse_failure(self._output.decode(errors="replace"))
                self._notifier.post_warning(f"Fine-tuning failed: {cause}.")
        except GazeError as error:
            self._notifier.post_error(error)
        self._release_directory()

    def _adopt_model(self) -> None:
        output_path = self._get_output_path()
        model = personal_model.load_trained_model(output_path, self._models.default_model)
        if model is None:
            self._notifier.post_warning(text.FINE_TUNING_REFUSED)
            return
        personal_model.install_model(output_path, self._model_path)
        if self._model_path == self._models.model_path:  # the person may have changed meanwhile
            self._models.switch_model(model)
        self._notifier.post_status("The profile has a fine-tuned model now.")

    def _release_directory(self) -> None:
        self._directory.cleanup()
        self.changed.emit()
