"""A private X server and D-Bus session, with real programs that publish accessibility trees."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from gazecore.interaction.desktop import AccessibilityError
from helpers.x_server import start_x_server

HAS_ACCESSIBILITY_BUS = all(map(shutil.which, ("Xvfb", "xdotool", "dbus-daemon"))) and bool(
    [*Path("/usr/share/dbus-1/services").glob("org.a11y.Bus.service")]
)
CHROMIUM_PATH = shutil.which("chromium")
_CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--force-renderer-accessibility",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--password-store=basic",
    "--test-type",  # hides the bar that warns of these flags
)


class AccessibleDesktop:
    """A context manager. `variables` are the environment variables that select this desktop."""

    def __init__(self, directory, size_px):
        self._directory = Path(directory)
        self._processes = []
        self.variables = {
            "DISPLAY": start_x_server(*size_px),
            "HOME": str(directory),
            "XDG_CONFIG_HOME": str(self._directory / "config"),
            "XDG_RUNTIME_DIR": str(directory),
            "GSETTINGS_BACKEND": "memory",
            "QT_QPA_PLATFORM": "xcb",
        }
        self.start_process("xdotool", "sleep", "3600")  # the X server exits without a client
        bus = self.start_process("dbus-daemon", "--session", "--nofork", "--print-address")
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in reversed(self._processes):
            self.stop_process(process)

    def start_process(self, *command, **variables):
        """Start `command` in a process group of its own, with its output in a pipe."""
        process = subprocess.Popen(
            command,
            env=os.environ | self.variables | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self._processes.append(process)
        return process

    def stop_process(self, process):
        self._processes.remove(process)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()

    def start_qt_window(self, scale=1):
        script_path = Path(__file__).parents[1] / "e2e" / "control_window.py"
        return self.start_process(sys.executable, script_path, QT_SCALE_FACTOR=str(scale))

    def start_chromium(self, html, size_px):
        """Show `html`, whose title must be "Test page", and give its window the focus."""
        page_path = self._directory / "page.html"
        page_path.write_text(html, encoding="utf-8")
        flags = [*_CHROMIUM_FLAGS, f"--user-data-dir={self._directory / 'chromium'}"]
        flags += ["--window-position=0,0", "--window-size={},{}".format(*size_px)]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        process = self.start_process(
            CHROMIUM_PATH, *flags, f"--app={page_path.as_uri()}", ACCESSIBILITY_ENABLED="1"
        )
        self.run_xdotool("windowfocus", self.wait_for_window("Test page"))
        return process

    def wait_for_window(self, title, timeout_s=90):
        """Return the ID of the visible window whose title contains `title`."""
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            # xdotool also fails if any window is destroyed during its search.
            with suppress(subprocess.CalledProcessError):
                return self.run_xdotool("search", "--onlyvisible", "--name", title).split()[0]
            time.sleep(0.2)
        raise AssertionError(f"no window is called {title!r} after {timeout_s} s")

    def run_xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(
            command, env=os.environ | self.variables, text=True, timeout=90
        )


def wait_for_control(backend, name, timeout_s=60):
    """Return the controls of `backend` by name, once a program has published `name`."""
    deadline_s = time.monotonic() + timeout_s
    controls = {}
    while name not in controls:
        assert time.monotonic() < deadline_s, f"{name!r} is not among {list(controls)}"
        time.sleep(0.2)
        with suppress(AccessibilityError):  # until the program has started and has the focus
            controls = {control.name: control for control in backend.list_controls()}
    return controls
