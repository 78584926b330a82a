"""By default the program opens no network socket, and its dependencies send no telemetry."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers.x_server import start_x_server

_RUN_DEMO_SCRIPT = """
import os, signal
from gazedemo.cli.main import main
from gazedemo.demo import SimulatedUser

generate_frames = SimulatedUser.frames

def generate_frames_and_terminate(user):
    for frame in generate_frames(user):
        if frame.index == 60:
            os.kill(os.getpid(), signal.SIGTERM)
        yield frame

SimulatedUser.frames = generate_frames_and_terminate
raise SystemExit(main(["--demo"]))
"""
_TELEMETRY_IS_OFF_STATUS = 7
_EXIT_ON_IMPORT_SCRIPT = f"""
import os, sys

def exit_on_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        os._exit({_TELEMETRY_IS_OFF_STATUS} if os.getenv("ORT_DISABLE_TELEMETRY") == "1" else 1)

sys.addaudithook(exit_on_import)
"""


@pytest.fixture(autouse=True)
def default_telemetry_setting(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)


@pytest.mark.skipif(
    not (shutil.which("strace") and shutil.which("Xvfb")), reason="needs strace and Xvfb"
)
def test_window_and_commands_open_no_network_socket(tmp_path, stills):
    environment = os.environ | {"DISPLAY": start_x_server(1366, 768), "QT_QPA_PLATFORM": "xcb"}

    def opens_network_socket(*python_arguments):
        trace_path = tmp_path / "trace"
        strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", trace_path]
        command = [*strace, sys.executable, *python_arguments]
        subprocess.run(command, env=environment, cwd=tmp_path, check=True, timeout=120)
        return "AF_INET" in trace_path.read_text()

    assert opens_network_socket("-c", "import socket; socket.socket()")
    assert not opens_network_socket("-c", _RUN_DEMO_SCRIPT)
    assert not opens_network_socket("-m", "gazedemo", "calibrate", stills, "-o", "me")
    assert not opens_network_socket("-m", "gazedemo", "track", stills, "--profile", "me")


@pytest.mark.parametrize(
    "statement", ["import gazetrain.export.quantisation", "import gazecore; gazecore.Tracker()"]
)
def test_telemetry_is_off_before_onnx_runtime_is_imported(statement):
    result = subprocess.run([sys.executable, "-c", _EXIT_ON_IMPORT_SCRIPT + statement])
    assert result.returncode == _TELEMETRY_IS_OFF_STATUS
