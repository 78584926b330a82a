"""A random edit of a text file either leaves it readable or raises an error that names it."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import SourceError
from gazecore.recording import Recording, read_labelled_dataset
from helpers.samples import write_recording, write_stills

EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 12),
    st.binary(max_size=6)
    | st.sampled_from([b'"', b",", b"\0", b"1e999", b"nan", b"[]", b"x" * 300]),
)


@pytest.fixture(scope="module")
def directory(tmp_path_factory, tracker, user):
    directory = tmp_path_factory.mktemp("fuzzing")
    write_stills(directory / "stills", user)
    writer = write_recording(directory / "recording", tracker, user, frames_per_fixation=0)
    writer.add_event("marker", "text")
    return directory


@contextmanager
def apply_edit(path, relative_offset, deleted_length, inserted_bytes):
    original = path.read_bytes()
    offset = int(relative_offset * len(original))
    path.write_bytes(original[:offset] + inserted_bytes + original[offset + deleted_length :])
    try:
        yield
    except SourceError as error:
        assert str(path.parent) in str(error)
    finally:
        path.write_bytes(original)


@given(edit=EDITS)
def test_edited_targets_table(directory, edit):
    with apply_edit(directory / "stills" / "targets.csv", *edit):
        assert np.isfinite(read_labelled_dataset(directory / "stills").targets_px).all()


@pytest.mark.parametrize("name", ["samples.csv", "events.csv", "recording.json"])
@given(edit=EDITS)
def test_edited_recording(directory, name, edit):
    with apply_edit(directory / "recording" / name, *edit):
        recording = Recording(directory / "recording")
        assert len(list(recording.frames())) <= 16
        assert len(recording.read_events()) <= 16
