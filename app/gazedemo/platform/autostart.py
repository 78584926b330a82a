"""Starts gazedemo in desktop control when the user logs in."""

import plistlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

from platformdirs import user_config_path

from gazecore.errors import OutputError
from gazecore.storage import atomic_write, make_directory, translate_write_errors
from gazedemo.platform.desktop_entry import format_desktop_entry

_ARGUMENTS = ("-m", "gazedemo", "--desktop")
_LAUNCH_AGENT_LABEL = "gazedemo.desktop-control"
_RUN_KEY_PATH = r"Software\Microsoft\Windows\CurrentVersion\Run"
_RUN_VALUE_NAME = "gazedemo"


class LoginItem(Protocol):
    """The current user's registration of gazedemo. Changing it needs no administrator."""

    def is_enabled(self) -> bool:
        """Return whether gazedemo is registered."""

    def set_enabled(self, is_enabled: bool) -> None:
        """Register this interpreter, or remove the registration. Raises `OutputError`."""


def create_login_item(platform: str = sys.platform) -> LoginItem:
    """Return the login item of `platform`, which is a value of `sys.platform`."""
    if platform == "win32":
        import winreg

        interpreter = PureWindowsPath(sys.executable)
        if interpreter.name.casefold() == "python.exe":  # and not the bundled app
            interpreter = interpreter.with_name("pythonw.exe")  # opens no console
        return _RegistryLoginItem(winreg, subprocess.list2cmdline([str(interpreter), *_ARGUMENTS]))
    if platform == "darwin":
        launch_agent = {
            "Label": _LAUNCH_AGENT_LABEL,
            "ProgramArguments": [sys.executable, *_ARGUMENTS],
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",  # launchd throttles any other type
        }
        path = Path.home() / "Library" / "LaunchAgents" / f"{_LAUNCH_AGENT_LABEL}.plist"
        return _FileLoginItem(path, plistlib.dumps(launch_agent))
    path = user_config_path("autostart") / "gazedemo.desktop"
    return _FileLoginItem(path, format_desktop_entry(_ARGUMENTS))


@dataclass(frozen=True)
class _FileLoginItem:
    """An XDG autostart entry, or a launchd agent."""

    path: Path
    contents: bytes

    def is_enabled(self) -> bool:
        return self.path.is_file()

    def set_enabled(self, is_enabled: bool) -> None:
        if is_enabled:
            make_directory(self.path.parent)
            with atomic_write(self.path) as file:
                file.write(self.contents)
        else:
            with translate_write_errors(self.path):
                self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class _RegistryLoginItem:
    """A value of the `Run` key under `HKEY_CURRENT_USER`."""

    winreg: Any  # the module, which exists only on Windows
    command_line: str

    def is_enabled(self) -> bool:
        winreg = self.winreg
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY_PATH) as key:
                winreg.QueryValueEx(key, _RUN_VALUE_NAME)
        except OSError:
            return False
        return True

    def set_enabled(self, is_enabled: bool) -> None:
        winreg = self.winreg
        try:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY_PATH) as key:
                if is_enabled:
                    winreg.SetValueEx(key, _RUN_VALUE_NAME, 0, winreg.REG_SZ, self.command_line)
                elif self.is_enabled():
                    winreg.DeleteValue(key, _RUN_VALUE_NAME)
        except OSError as error:
            raise OutputError(f"cannot write the registry key {_RUN_KEY_PATH}: {error}") from error
