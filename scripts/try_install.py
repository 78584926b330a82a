"""Installs a wheel into a clean environment outside the checkout, and smoke-tests it."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
_MAX_WHEEL_MB = 20
_OPEN_DEMO_SCRIPT = """
import importlib.util, sys
from PySide6.QtCore import QTimer
from gazecore import Tracker
from gazedemo.demo import SimulatedUser
from gazedemo.gui.application import create_application
from gazedemo.gui.main_window import MainWindow

def exit_on_face(sample):
    if sample and sample.seen:
        application.exit(0)

if importlib.util.find_spec("torch"):
    sys.exit("the plain install has torch")
application = create_application()
with Tracker() as tracker:
    window = MainWindow(tracker, SimulatedUser())
    window.controllers.tracking.sample_received.connect(exit_on_face)
    QTimer.singleShot(60_000, lambda: application.exit(1))
    window.show()
    status = application.exec()
    window.close()
sys.exit(status)
"""


def main() -> None:
    """Exit with an error unless the wheel is small, tracks a face and opens the window.

    The window needs a display, or `QT_QPA_PLATFORM=offscreen`.
    """
    with tempfile.TemporaryDirectory(suffix="Müller") as directory:
        environment = os.environ | {"GAZEDEMO_HOME": directory}
        venv.create(directory, with_pip=True, symlinks=sys.platform != "win32")
        python = Path(directory, "Scripts" if sys.platform == "win32" else "bin", "python")

        def run_python(*arguments: str | Path) -> str:
            return subprocess.check_output(
                [python, *arguments], cwd=directory, env=environment, encoding="utf-8"
            )

        run_python("-m", "pip", "wheel", "--quiet", "--no-deps", _CHECKOUT)
        (wheel_path,) = Path(directory).glob("*.whl")
        size_mb = wheel_path.stat().st_size / 2**20
        if size_mb > _MAX_WHEEL_MB:
            sys.exit(f"the wheel has {size_mb:.1f} MB, and the limit is {_MAX_WHEEL_MB} MB")
        run_python("-m", "pip", "install", "--quiet", "--no-compile", wheel_path)
        table = run_python("-m", "gazedemo", "track", _CHECKOUT / "assets/gazeassets/demo/face.jpg")
        if not table.splitlines()[1].startswith("0,0.0000,1,"):
            sys.exit(f"no face was detected:\n{table}")
        run_python("-c", _OPEN_DEMO_SCRIPT)
    print(f"a wheel of {size_mb:.1f} MB tracks and opens the demo on Python {sys.version}")


if __name__ == "__main__":
    main()
