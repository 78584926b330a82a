import pytest

from gazecore.onnx_session import create_session


def test_telemetry_is_disabled_before_session_is_created(monkeypatch):
    calls = []
    monkeypatch.setattr("onnxruntime.disable_telemetry_events", lambda: calls.append("disable"))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, **__: calls.append("create"))
    create_session(b"")
    assert calls == ["disable", "create"]


def test_invalid_graph_raises_value_error():
    with pytest.raises(ValueError, match="not an ONNX graph"):
        create_session(b"text")
