"""The table of saved recordings."""

import shutil
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from gazecore import GazeError
from gazecore.recording import HEADER_FILE_NAME, SAMPLES_FILE_NAME, Recording, RecordingHeader
from gazecore.storage import get_recordings_directory
from gazedemo.controllers.notifier import Notifier
from gazedemo.gui.widgets import (
    confirm_action,
    connect_button,
    create_column,
    create_label,
    create_row,
)


class RecordingList(QWidget):
    """Lists the recordings, newest first, with buttons to replay, review or delete one."""

    replay_requested = Signal(Recording)
    review_requested = Signal(Recording)

    def __init__(self, notifier: Notifier) -> None:
        super().__init__()
        self._notifier = notifier
        self._directories: list[Path] = []
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Recordings")
        self.table.setHeaderLabels(["Recording", "Holds", "Frames"])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.replay_button = self._create_button("Re&play", self._request_replay)
        self.review_button = self._create_button("Re&view", self._request_review)
        self.delete_button = self._create_button("De&lete…", self._delete_recording)
        self._buttons = (self.replay_button, self.review_button, self.delete_button)
        toolbar = create_row(
            create_label(f"In {get_recordings_directory()}", "hint"), *self._buttons
        )
        toolbar.setStretch(0, 1)
        heading = create_label("Recordings", "heading")
        heading.setContentsMargins(0, 14, 0, 0)
        self.setLayout(create_column(heading, self.table, toolbar))

    def list_recordings(self) -> None:
        """Fill the table from the recordings directory."""
        header_paths = get_recordings_directory().glob(f"*/{HEADER_FILE_NAME}")
        self._directories = sorted((path.parent for path in header_paths), reverse=True)
        self.table.clear()
        for directory in self._directories:
            self.table.addTopLevelItem(QTreeWidgetItem(_read_row(directory)))
        if first_item := self.table.topLevelItem(0):
            self.table.setCurrentItem(first_item)
        for button in self._buttons:
            button.setEnabled(bool(self._directories))

    def showEvent(self, event: QShowEvent) -> None:
        self.list_recordings()

    def _create_button(self, caption: str, action: Callable[[Path], None]) -> QPushButton:
        def apply_to_selection() -> None:
            try:
                action(self._directories[self.table.currentIndex().row()])
            except (GazeError, OSError) as error:
                self._notifier.post_error(error)

        return connect_button(QPushButton(caption), apply_to_selection)

    def _request_replay(self, directory: Path) -> None:
        self.replay_requested.emit(Recording(directory))

    def _request_review(self, directory: Path) -> None:
        self.review_requested.emit(Recording(directory))

    def _delete_recording(self, directory: Path) -> None:
        if confirm_action(self, f"Delete the recording “{directory.name}” for good?", "Delete"):
            shutil.rmtree(directory)
            self.list_recordings()


def _read_row(directory: Path) -> list[str]:
    try:
        header = RecordingHeader.read(directory)
        with (directory / SAMPLES_FILE_NAME).open("rb") as file:
            frame_count = sum(1 for _ in file) - 1
    except GazeError, OSError:
        return [directory.name, "cannot be read", ""]
    contents = "whole frames" if header.whole_frames else "eye crops"
    return [directory.name, contents, str(frame_count)]
