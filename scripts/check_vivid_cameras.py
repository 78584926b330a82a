"""Checks the capture code against two vivid cameras. `try_camera_driver` runs it in its guest."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from gazecore import Frame
from gazecore.errors import CameraError, CameraFailure
from gazecore.sources import Camera, list_cameras

_DRIVER_DIRECTORY = Path("/sys/bus/platform/drivers/vivid")
_STALL_S = 2.0


def _check_equal(name: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise SystemExit(f"FAILED {name}: {actual}, not {expected}")
    print(f"ok {name}: {actual}", flush=True)


def _read_until_failure(frames: Iterator[Frame]) -> CameraFailure | None:
    try:
        list(islice(frames, 20))
    except CameraError as error:
        return error.reason
    return None


def main() -> None:
    """Exit with a message at the first check that fails."""
    cameras = list_cameras()
    names = [camera.name for camera in cameras.values()]
    _check_equal("enumeration", names, ["vivid", "vivid (2)"])
    camera = cameras[0]
    with closing(camera.frames()) as frames:
        _check_equal("size without MJPG", next(frames).size_px, (1280, 720))
        _check_equal("busy device", _read_until_failure(Camera(0).frames()), CameraFailure.BUSY)
        _check_equal("second camera", _read_until_failure(cameras[1].frames()), None)

        camera.requested_size_px = (640, 480)
        _check_equal("size of a VGA profile", next(frames).size_px, (640, 480))
        *_, before_stall = islice(frames, 10)
        time.sleep(_STALL_S)
        interval_s = next(frames).t_s - before_stall.t_s
        _check_equal("a queued frame has its capture time", interval_s < _STALL_S / 2, True)

        (_DRIVER_DIRECTORY / "unbind").write_text("vivid.0")
        _check_equal("unplugging", _read_until_failure(frames), CameraFailure.DISCONNECTED)
    _check_equal("unplugged", _read_until_failure(camera.frames()), CameraFailure.NOT_CONNECTED)
    (_DRIVER_DIRECTORY / "bind").write_text("vivid.0")
    _check_equal("plugged in again", _read_until_failure(camera.frames()), None)


if __name__ == "__main__":
    main()
