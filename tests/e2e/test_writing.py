"""The desktop keyboard on a private X server: from rendered frames to another program's text."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers.samples import SCREEN
from helpers.x_server import start_x_server


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_sentence_is_written_into_another_program_by_gaze(profile, tmp_path, user_directory):
    profile.save(tmp_path / "profile")
    environment = os.environ | {
        "DISPLAY": start_x_server(SCREEN.width_px, SCREEN.height_px),
        "QT_QPA_PLATFORM": "xcb",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path]),
    }
    command = [sys.executable, Path(__file__).with_name("writing_session.py"), tmp_path / "profile"]
    output = subprocess.check_output(command, env=environment, text=True, timeout=600)
    assert json.loads(output) == "Can I see José at 3?"
    stored_text = "".join(path.read_text() for path in user_directory.glob("writing/*/*.json"))
    assert '"see"' in stored_text
    assert "Jos" not in stored_text
