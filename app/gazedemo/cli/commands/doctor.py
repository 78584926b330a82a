"""`gazedemo doctor`: checks each requirement of the app, and names the fix."""

import ctypes
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from gazecore import GazeError, ModelError, Tracker
from gazecore.calibration import read_saved_profiles
from gazecore.errors import ConfigError, MissingDependencyError, OutputError
from gazecore.sources import Camera, list_cameras
from gazecore.storage import get_data_directory, make_directory
from gazedemo.cli.bug_report import describe_system, read_log_tail, redact_home
from gazedemo.demo import SimulatedUser
from gazedemo.platform.desktop_entry import write_desktop_entry

type _Check = Callable[[], str]  # returns a description, or raises `GazeError` or `OSError`

_WARM_UP_FRAME_COUNT = 30  # automatic exposure lowers the frame rate only after it has settled
_TIMED_FRAME_COUNT = 15
_MIN_CAMERA_FPS = 12
_XCB_PLUGIN_PATH = "Qt/plugins/platforms/libqxcb.so"
_DEBIAN_PACKAGES = (
    "libgl1 libegl1 libgles2 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo doctor`."""

    add_to_menu: bool
    report: bool
    model: Path | None


def run(options: Options) -> None:
    """Print a line for each check, and raise `ConfigError` if a required one fails."""
    if options.add_to_menu:
        print(f"wrote {write_desktop_entry()}")
    if options.report:
        print(*describe_system(), sep="\n")
    checker = _Checker(is_redacted=options.report)
    checker.run_check("models", partial(_check_models, options.model))
    _check_cameras(checker)
    checker.run_check("display", _check_display)
    checker.run_check("user directory", _check_user_directory)
    checker.run_check("desktop pointer", _check_pointer, is_required=False)
    checker.run_check("speech", _check_speech, is_required=False)
    if options.report:
        print("end of the log:", *map(redact_home, read_log_tail()), sep="\n")
    if checker.failed_names:
        raise ConfigError(f"failed checks: {', '.join(checker.failed_names)}")


class _Checker:
    """Prints the result of each check, and collects the names of the required ones that fail."""

    def __init__(self, is_redacted: bool) -> None:
        self.failed_names: list[str] = []
        self._is_redacted = is_redacted

    def run_check(self, name: str, check: _Check, is_required: bool = True) -> bool:
        label = "ok"
        try:
            description = check()
        except (GazeError, ImportError, OSError) as error:
            description = str(error)
            label = "PROBLEM" if is_required else "note"
        if label == "PROBLEM":
            self.failed_names.append(name)
        print(f"{label:8}{name}: {redact_home(description) if self._is_redacted else description}")
        return label == "ok"


def _check_cameras(checker: _Checker) -> None:
    """Require one working camera. Another may be an idle virtual or infrared one."""
    cameras = list(list_cameras().values()) or [Camera(0)]
    has_working_camera = False
    for camera in cameras:
        is_required = camera is cameras[-1] and not has_working_camera
        if checker.run_check(camera.name, partial(_check_camera, camera), is_required):
            has_working_camera = True
    if not has_working_camera:
        print(f"{'note':8}`gazedemo --demo` needs no camera")


def _check_models(model_path: Path | None) -> str:
    with Tracker(model_path) as tracker:
        if tracker.observe(SimulatedUser().render_frame((0.5, 0.5))) is None:
            raise ModelError("the simulated user's face was not detected: reinstall gazedemo")
    return "they estimate the simulated user's gaze"


def _check_camera(camera: Camera) -> str:
    with closing(camera.frames()) as frames:
        first, *_, last = islice(
            frames, _WARM_UP_FRAME_COUNT, _WARM_UP_FRAME_COUNT + _TIMED_FRAME_COUNT
        )
    fps = (last.index - first.index) / max(last.t_s - first.t_s, 1e-3)
    width_px, height_px = last.size_px
    description = f"{width_px}×{height_px} at {fps:.0f} frames a second"
    if fps < _MIN_CAMERA_FPS:
        description += "; more light would raise the frame rate"
    return description


def _check_display() -> str:
    if sys.platform == "linux" and (qt_spec := find_spec("PySide6")) and qt_spec.origin:
        try:
            ctypes.CDLL(str(Path(qt_spec.origin).parent / _XCB_PLUGIN_PATH))
        except OSError as error:
            raise MissingDependencyError(
                f"{error}; on Debian or Ubuntu: apt install {_DEBIAN_PACKAGES}"
            ) from error
    result = subprocess.run(
        [sys.executable, "-m", "gazedemo.cli.qt_probe"], capture_output=True, text=True
    )
    if result.returncode:
        raise ConfigError(result.stderr.strip().rpartition("error: ")[2])
    return f"Qt starts on {result.stdout.strip()}"


def _check_pointer() -> str:
    from gazedemo.platform.system_input import check_input_support  # Qt may be unable to load

    return check_input_support()


def _check_speech() -> str:
    from gazedemo.platform.speech import SpeechSynthesiser  # Qt may be unable to load

    synthesiser = SpeechSynthesiser()
    voices = synthesiser.list_voices("en")
    if not voices:
        raise MissingDependencyError(f"no English voice: install {synthesiser.program}")
    return f"{synthesiser.program} has {len(voices)} English voices"


def _check_user_directory() -> str:
    directory = get_data_directory()
    make_directory(directory)
    try:
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise OutputError(
            f"cannot write in {directory}: set GAZEDEMO_HOME to another directory"
        ) from error
    profiles, errors = read_saved_profiles()
    if errors:
        raise errors[0]
    free_gb = shutil.disk_usage(directory).free / 1e9
    return f"{directory} (saved profiles: {len(profiles)}; {free_gb:.0f} GB free)"
