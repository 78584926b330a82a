import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gazecore.sources import Camera
from gazedemo.cli.commands import doctor
from helpers.cameras import install_captures
from helpers.command_line import run_main
from helpers.samples import FakeCapture, generate_noisy_images


@pytest.mark.skipif(sys.platform != "linux", reason="the causes and the menu are Linux's")
def test_doctor_names_each_problem_and_adds_menu_entry(capfd, monkeypatch, tmp_path):
    monkeypatch.setattr(doctor, "list_cameras", lambda: {99: Camera(99)})
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")

    assert run_main("doctor", "--add-to-menu") == 1

    menu_line, *lines = capfd.readouterr().out.splitlines()
    assert menu_line == f"wrote {tmp_path / 'applications' / 'gazedemo.desktop'}"
    assert [line.split()[0] for line in lines[:5]] == ["ok", "PROBLEM", "note", "PROBLEM", "ok"]
    assert "not plugged in" in lines[1]
    assert "--demo" in lines[2]
    assert "no display" in lines[3]
    assert lines[-1] == "note    speech: no English voice: install espeak-ng"


def test_report_passes_with_one_working_camera_and_hides_home(capfd, monkeypatch, user_directory):
    source = install_captures(monkeypatch, FakeCapture([]), FakeCapture(generate_noisy_images()))
    monkeypatch.setattr(doctor, "list_cameras", lambda: {98: Camera(98), 99: source})
    monkeypatch.setattr(Path, "home", lambda: user_directory.parent)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    run_main("track", str(user_directory / "missing.mp4"))
    capfd.readouterr()

    assert run_main("doctor", "--report") == 0

    report = capfd.readouterr().out
    assert "note    camera 98" in report
    assert "ok      camera 99: 64×48" in report
    assert f"numpy: {np.__version__}" in report
    assert "missing.mp4" in report
    assert str(user_directory.parent) not in report


def test_doctor_loads_without_qt():
    program = "import sys; sys.modules['PySide6'] = None; import gazedemo.cli.commands.doctor"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
