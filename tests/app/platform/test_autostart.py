import plistlib
import shlex
import sys
from configparser import ConfigParser
from contextlib import nullcontext
from pathlib import Path

import pytest

from gazecore.errors import OutputError
from gazedemo.platform import autostart
from gazedemo.platform.autostart import create_login_item

RUN_KEY = ("HKCU", r"Software\Microsoft\Windows\CurrentVersion\Run")


class FakeWinreg:
    """The parts of `winreg` that the login item uses, with their exceptions."""

    HKEY_CURRENT_USER = "HKCU"
    REG_SZ = 1

    def __init__(self):
        self.keys = {}

    def OpenKey(self, *path):
        if path not in self.keys:
            raise FileNotFoundError
        return nullcontext(self.keys[path])

    def CreateKey(self, *path):
        return nullcontext(self.keys.setdefault(path, {}))

    def QueryValueEx(self, key, name):
        if name not in key:
            raise FileNotFoundError
        return key[name]

    def SetValueEx(self, key, name, _reserved, value_type, value):
        key[name] = (value, value_type)

    def DeleteValue(self, key, name):
        self.QueryValueEx(key, name)
        del key[name]


@pytest.fixture(autouse=True)
def winreg(tmp_path, monkeypatch):
    """Redirects the login items of all three systems, and returns the fake registry."""
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(autostart, "user_config_path", (tmp_path / ".config").joinpath)
    monkeypatch.setitem(sys.modules, "winreg", FakeWinreg())
    return sys.modules["winreg"]


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_state_persists_and_changes_are_idempotent(platform):
    assert not create_login_item(platform).is_enabled()
    for is_enabled in (False, True, True, False):
        create_login_item(platform).set_enabled(is_enabled)
        assert create_login_item(platform).is_enabled() == is_enabled


def test_xdg_entry_starts_desktop_control(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my programs/python")
    create_login_item("linux").set_enabled(True)
    entry = ConfigParser(interpolation=None)
    entry.read(tmp_path / ".config/autostart/gazedemo.desktop", "utf-8")
    command = shlex.split(entry["Desktop Entry"]["Exec"])
    assert command == ["/my programs/python", "-m", "gazedemo", "--desktop"]


def test_launch_agent_starts_desktop_control_at_load(tmp_path):
    create_login_item("darwin").set_enabled(True)
    (path,) = (tmp_path / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [sys.executable, "-m", "gazedemo", "--desktop"]
    assert agent["RunAtLoad"]
    assert path.name == f"{agent['Label']}.plist"


@pytest.mark.parametrize(
    ("name", "expected_name"), [("python.exe", "pythonw.exe"), ("gazedemo.exe", "gazedemo.exe")]
)
def test_run_value_starts_desktop_control_without_console(winreg, monkeypatch, name, expected_name):
    monkeypatch.setattr(sys, "executable", rf"C:\Zoë B\{name}")
    create_login_item("win32").set_enabled(True)
    expected_command = rf'"C:\Zoë B\{expected_name}" -m gazedemo --desktop'
    assert winreg.keys == {RUN_KEY: {"gazedemo": (expected_command, winreg.REG_SZ)}}


def test_unwritable_directory_raises_output_error(tmp_path):
    (tmp_path / ".config").write_text("not a directory")
    with pytest.raises(OutputError, match="autostart"):
        create_login_item("linux").set_enabled(True)
