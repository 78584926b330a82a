import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.recording import Event, Recording, RecordingWriter, escape_event_text
from gazecore.recording.events import decode_event_text, encode_event_text
from helpers.outputs import CROP_HEADER, create_sample, read_csv_rows
from helpers.samples import STORED_DIRECTORY


@pytest.mark.parametrize("text", ["-1", "+2", "-0.5", "-.5", "-1e-3", "+", "a=1", "it's"])
def test_number_or_plain_text_is_not_escaped(text):
    assert escape_event_text(text) == text


@pytest.mark.parametrize("text", ["=1", "-1+1", "+A1", "@SUM(A1)", " =1", "-inf", "-1\n+1"])
def test_formula_is_escaped(text):
    assert escape_event_text(text) == "'" + text


@given(st.text("'=+-@ 1a.", max_size=5))
def test_decoding_inverts_encoding(text):
    assert decode_event_text(encode_event_text(text)) == text


def test_formula_marker_is_stored_escaped_and_read_unescaped(tmp_path):
    text = '=HYPERLINK("x"), then\na new line'
    writer = RecordingWriter(tmp_path / "r", CROP_HEADER)
    writer.add_sample(create_sample(None, 3))
    writer.add_sample(create_sample(None, 6))
    writer.add_event("marker", text)
    assert read_csv_rows(writer.directory / "events.csv")[0]["detail"] == "'" + text
    assert Recording(writer.directory).read_events() == [Event(0.1, "marker", text)]


def test_format_1_negative_marker_is_unescaped(tmp_path):
    directory = shutil.copytree(STORED_DIRECTORY / "1" / "recording", tmp_path / "r")
    (directory / "events.csv").write_text("t,event,detail\n0.0,marker,'-1\n")
    assert Recording(directory).read_events() == [Event(0.0, "marker", "-1")]
