"""An output that records the served samples and the clients' markers."""

import threading
from pathlib import Path

from gazecore.processing import Sample
from gazecore.recording import MARKER_EVENT, RecordingHeader, RecordingWriter


class RecordingOutput:
    """Serialises access to a `RecordingWriter`, as samples and markers arrive on two threads."""

    def __init__(self, directory: Path, header: RecordingHeader) -> None:
        self._writer = RecordingWriter(directory, header, is_served=True)
        self._lock = threading.Lock()

    def send(self, sample: Sample) -> None:
        """Append `sample`, with its profile and confidence."""
        with self._lock:
            self._writer.add_sample(sample)

    def add_marker(self, text: str) -> None:
        """Append a marker at the time of the latest sample."""
        with self._lock:
            self._writer.add_event(MARKER_EVENT, text)

    def close(self) -> None:
        """Do nothing, as the writer keeps no file open."""
