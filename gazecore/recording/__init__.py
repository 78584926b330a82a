"""Recordings: directories of images and CSV tables that are written as the frames arrive."""

from gazecore.recording.events import MARKER_EVENT, Event, escape_event_text
from gazecore.recording.labelled_dataset import (
    TARGETS_FILE_NAME,
    LabelledDataset,
    label_recording,
    read_labelled_dataset,
)
from gazecore.recording.reader import ProfileSpan, Recording, is_recording
from gazecore.recording.schema import (
    HEADER_FILE_NAME,
    PROFILE_FILE_NAME,
    SAMPLES_FILE_NAME,
    RecordingHeader,
)
from gazecore.recording.writer import RecordingWriter

__all__ = [
    "HEADER_FILE_NAME",
    "MARKER_EVENT",
    "PROFILE_FILE_NAME",
    "SAMPLES_FILE_NAME",
    "TARGETS_FILE_NAME",
    "Event",
    "LabelledDataset",
    "ProfileSpan",
    "Recording",
    "RecordingHeader",
    "RecordingWriter",
    "escape_event_text",
    "is_recording",
    "label_recording",
    "read_labelled_dataset",
]
