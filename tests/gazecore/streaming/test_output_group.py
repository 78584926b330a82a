from contextlib import closing

import pytest

from gazecore.errors import OutputError
from gazecore.recording import Recording
from gazecore.streaming import OutputConfig, OutputGroup
from helpers.outputs import OpenGazeClient, StubListener, create_sample


@pytest.mark.parametrize("text", ["a=1&copy=2", "-1", 'say "hi" & <go>', "Müller 视线", "=1+1"])
def test_marker_reaches_stream_and_recording_unchanged(tmp_path, profile, text):
    config = OutputConfig(opengaze_port=0, recording_directory=tmp_path / "r")
    with (
        closing(OutputGroup(config, StubListener())) as outputs,
        closing(OpenGazeClient(outputs.config.opengaze_port)) as client,
    ):
        client.enable_records().send_request("SET", "USER_DATA", VALUE=text, DUR=1)
        outputs.send(create_sample(profile))
        assert client.read_message("REC")["USER"] == text
    assert [event.detail for event in Recording(tmp_path / "r").read_events()] == [text]


def test_failed_marker_write_is_reported(tmp_path):
    listener = StubListener()
    config = OutputConfig(opengaze_port=0, recording_directory=tmp_path / "r")
    with (
        closing(OutputGroup(config, listener)) as outputs,
        closing(OpenGazeClient(outputs.config.opengaze_port)) as client,
    ):
        (tmp_path / "r").rename(tmp_path / "moved")
        client.send_request("SET", "USER_DATA", VALUE="trial")
    assert [type(error) for error in listener.errors] == [OutputError]


def test_failed_start_releases_port(tmp_path):
    with closing(OutputGroup(OutputConfig(opengaze_port=0), StubListener())) as outputs:
        port = outputs.config.opengaze_port
    with pytest.raises(OutputError, match="exists already"):
        OutputGroup(OutputConfig(opengaze_port=port, recording_directory=tmp_path), StubListener())
    OutputGroup(OutputConfig(opengaze_port=port), StubListener()).close()
