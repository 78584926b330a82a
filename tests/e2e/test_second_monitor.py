import json
import os
import subprocess
import sys
from pathlib import Path

SCREENS = [
    {"name": "main", "x": 0, "y": 0, "width": 1280, "height": 720},
    {"name": "side", "x": -1600, "y": -100, "width": 1600, "height": 900},
]


def test_gaze_clicks_on_monitor_with_negative_origin(tmp_path, monkeypatch):
    (tmp_path / "screens.json").write_text(json.dumps({"screens": SCREENS}))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen:configfile=screens.json")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    script_path = Path(__file__).with_name("second_monitor_session.py")
    result = json.loads(subprocess.check_output([sys.executable, script_path], cwd=tmp_path))
    assert result["screen_name"] == "side"
    assert result["screen_size_px"] == [1600, 900]
    assert result["window_x"] == -1600
    assert result["correct_click_count"] == 3
