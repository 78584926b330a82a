"""What differs between the operating systems in listing, permitting and opening a camera."""

import os
import sys
import threading
import time
from pathlib import Path

import cv2

from gazecore.errors import CameraFailure
from gazecore.sources.capture import open_capture

_FRAME_RATE_HZ = 30
# Uncompressed 720p exceeds USB 2 at 30 frames a second, yet the back ends try it first.
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_MAX_FRAME_AGE_S = 60.0  # an older timestamp comes from another clock
_PERMISSION_TIMEOUT_S = 120.0


class CameraBackend:
    """Lists and opens cameras through the same OpenCV back end, so that their indices agree."""

    api: int

    def list_devices(self) -> dict[int, str]:
        """Return the name of each camera by index."""
        devices = cv2.videoio_registry.enumerateDevices(self.api)
        return {device.cam_idx: device.cam_name for device in devices}

    def find_default_name(self) -> str | None:
        """Return the name of the system's default camera, or None if the first is the default."""
        return None

    def request_permission(self) -> bool:
        """Wait for any prompt for camera access, and return False if access is denied."""
        return True

    def open_device(self, device: int | str, size_px: tuple[int, int]) -> cv2.VideoCapture:
        """Open `device` in the mode nearest to `size_px`. The call can block indefinitely."""
        raise NotImplementedError

    def measure_frame_age_s(self, capture: cv2.VideoCapture) -> float:
        """Return the time since the driver captured the latest frame, or 0 if it is unknown."""
        return 0.0

    def is_disconnected(self, device: int | str) -> bool:
        """Return True if `device` is known to be absent."""
        return False

    def diagnose_open_failure(self, device: int | str) -> CameraFailure:
        """Return why `device` has delivered no frame."""
        return CameraFailure.BUSY_OR_DENIED


class V4l2Backend(CameraBackend):
    """Linux."""

    api = cv2.CAP_V4L2

    def open_device(self, device: int | str, size_px: tuple[int, int]) -> cv2.VideoCapture:
        # As constructor parameters, a value that the camera lacks would fail the opening.
        capture = open_capture(device, self.api)
        capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
        _set_size(capture, size_px)
        capture.set(cv2.CAP_PROP_FPS, _FRAME_RATE_HZ)
        return capture

    def measure_frame_age_s(self, capture: cv2.VideoCapture) -> float:
        age_s = time.monotonic() - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return age_s if 0 <= age_s < _MAX_FRAME_AGE_S else 0.0

    def is_disconnected(self, device: int | str) -> bool:
        return not get_device_path(device).exists()

    def diagnose_open_failure(self, device: int | str) -> CameraFailure:
        if self.is_disconnected(device):
            return CameraFailure.NOT_CONNECTED
        if not os.access(get_device_path(device), os.R_OK | os.W_OK):
            return CameraFailure.PERMISSION_DENIED
        return CameraFailure.BUSY


class DirectShowBackend(CameraBackend):
    """Windows, where OpenCV's headless wheel has no Media Foundation."""

    api = cv2.CAP_DSHOW

    def open_device(self, device: int | str, size_px: tuple[int, int]) -> cv2.VideoCapture:
        # Setting a property later restarts the device, and setting the frame rate drops MJPG.
        parameters = [cv2.CAP_PROP_FOURCC, _MJPG]
        parameters += [cv2.CAP_PROP_FRAME_WIDTH, size_px[0], cv2.CAP_PROP_FRAME_HEIGHT, size_px[1]]
        return open_capture(device, self.api, parameters)


class AvFoundationBackend(CameraBackend):
    """macOS."""

    api = cv2.CAP_AVFOUNDATION

    def __init__(self) -> None:
        import AVFoundation

        self._framework = AVFoundation
        self._devices = AVFoundation.AVCaptureDevice

    def find_default_name(self) -> str | None:
        # OpenCV sorts by unique ID, which can put a phone or a virtual camera first.
        device = self._devices.defaultDeviceWithMediaType_(self._framework.AVMediaTypeVideo)
        return str(device.localizedName()) if device else None

    def request_permission(self) -> bool:
        # OpenCV would show the prompt too, but fails without waiting for the answer.
        media_type = self._framework.AVMediaTypeVideo
        answered = threading.Event()
        self._devices.requestAccessForMediaType_completionHandler_(
            media_type, lambda _: answered.set()
        )
        answered.wait(_PERMISSION_TIMEOUT_S)
        status = self._devices.authorizationStatusForMediaType_(media_type)
        return status == self._framework.AVAuthorizationStatusAuthorized

    def open_device(self, device: int | str, size_px: tuple[int, int]) -> cv2.VideoCapture:
        # Center Stage pans and zooms. This disables it for this process only.
        self._devices.setCenterStageControlMode_(self._framework.AVCaptureCenterStageControlModeApp)
        self._devices.setCenterStageEnabled_(False)
        capture = open_capture(device, self.api)  # this back end rejects a pixel format
        _set_size(capture, size_px)
        return capture


def create_backend() -> CameraBackend:
    """Return the back end of this operating system."""
    backends = {"win32": DirectShowBackend, "darwin": AvFoundationBackend}
    return backends.get(sys.platform, V4l2Backend)()


def get_device_path(device: int | str) -> Path:
    """Return the Linux device file of an index or a path."""
    return Path(f"/dev/video{device}" if isinstance(device, int) else device)


def _set_size(capture: cv2.VideoCapture, size_px: tuple[int, int]) -> None:
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
