"""Live cameras, and the detection of their failures."""

import logging
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from functools import partial

import cv2
import numpy as np

from gazecore.arrays import Array, Image
from gazecore.errors import CameraError, CameraFailure
from gazecore.sources.camera_backend import create_backend, get_device_path
from gazecore.sources.capture_thread import CaptureThread, count_capture_threads
from gazecore.sources.frame import Frame

logger = logging.getLogger(__name__)

DEFAULT_CAMERA_SIZE_PX = (1280, 720)

_START_TIMEOUT_S = 8.0  # for opening, and again for the first frame
_READ_TIMEOUT_S = 3.0
_RETRY_INTERVAL_S = 0.02
_MIN_FRAME_INTERVAL_S = 1e-4
_MAX_THREAD_COUNT = 4  # per camera; each blocked driver call holds one
_BLACK_LEVEL = 20
_MAX_BRIGHT_FRACTION = 0.002  # of a black image, which can have hot pixels
_SUBSAMPLING_STEP = 16
_MESSAGES = {
    CameraFailure.NOT_CONNECTED: "cannot open {name}: it is not plugged in",
    CameraFailure.PERMISSION_DENIED: (
        "cannot open {name}: there is no permission for {path}, which joining the video group gives"
    ),
    CameraFailure.ACCESS_REFUSED: (
        "cannot open {name}: allow it in System Settings, under Privacy & Security, Camera"
    ),
    CameraFailure.BUSY: "cannot open {name}: another program is using it",
    CameraFailure.BUSY_OR_DENIED: (
        "cannot open {name}: close other programs that use it, and allow camera access in the "
        "privacy settings"
    ),
    CameraFailure.DISCONNECTED: "{name} stopped sending frames: check its cable",
    CameraFailure.BLOCKED: "{name} is not responding: unplug it, and plug it in again",
    CameraFailure.FROZEN: "{name} has frozen: unplug it, and plug it in again",
    CameraFailure.BLACK: (
        "{name} sends a black image: check its cover, its privacy switch and the light"
    ),
}


class Camera:
    """A live source. Frame indices and times continue when it is reopened.

    `device` is an index or a device file. With a `name`, the index is looked up on each opening,
    because indices change when cameras are reconnected. Frames have the size that the camera
    grants for `requested_size_px`; a change of that attribute reopens the camera.
    """

    is_live = True

    def __init__(self, device: int | str, name: str = "") -> None:
        self.name = name or f"camera {device}"
        self.requested_size_px = DEFAULT_CAMERA_SIZE_PX
        self._backend = create_backend()
        self._device = device
        self._is_identified_by_name = bool(name)
        self._frame_count = 0
        self._t_s = 0.0
        self._previous_clocks_s: Array | None = None
        self._previous_image: Image | None = None

    def frames(self) -> Generator[Frame]:
        """Open the camera, and yield each new frame until a `CameraError`."""
        if not self._backend.request_permission():
            raise self._create_error(CameraFailure.ACCESS_REFUSED)
        while count_capture_threads(self.name) < _MAX_THREAD_COUNT:
            size_px = self.requested_size_px
            with closing(CaptureThread(self.name)) as thread:
                try:
                    thread.open_capture(partial(self._open_device, size_px), _START_TIMEOUT_S)
                    yield from self._read_frames(thread, size_px)
                except TimeoutError as error:
                    raise self._create_error(CameraFailure.BLOCKED) from error
        raise self._create_error(CameraFailure.BLOCKED)

    def _open_device(self, size_px: tuple[int, int]) -> cv2.VideoCapture:
        if self._is_identified_by_name:
            indices = {camera.name: index for index, camera in list_cameras().items()}
            if self.name not in indices:
                raise self._create_error(CameraFailure.NOT_CONNECTED)
            self._device = indices[self.name]
        capture = self._backend.open_device(self._device, size_px)
        if not capture.isOpened():
            raise self._create_error(self._backend.diagnose_open_failure(self._device))
        return capture

    def _read_frames(self, thread: CaptureThread, size_px: tuple[int, int]) -> Generator[Frame]:
        """Yield the usable frames until `requested_size_px` changes, or none arrives in time."""
        has_started = False
        timeout_s = _START_TIMEOUT_S
        waited_s = 0.0  # excludes the consumer's time, and a suspension of the process
        granted_size_px = size_px
        while self.requested_size_px in (size_px, granted_size_px):
            read_start_s = time.monotonic()
            image, age_s = thread.call(partial(self._read_image, thread.capture), timeout_s)
            failure = self._find_failure(image)
            if image is not None and failure is None:
                if not has_started:
                    logger.debug("opened %s, with frames of shape %s", self.name, image.shape)
                has_started = True
                granted_size_px = image.shape[1], image.shape[0]
                timeout_s = _READ_TIMEOUT_S
                waited_s = 0.0
                self._previous_image = image
                self._frame_count += 1
                yield Frame(self._frame_count - 1, self._advance_clock(age_s), image)
                continue
            if image is None:
                time.sleep(_RETRY_INTERVAL_S)
            waited_s += min(time.monotonic() - read_start_s, timeout_s / 2)
            is_absent = image is None and self._backend.is_disconnected(self._device)
            if failure and (is_absent or waited_s > timeout_s):
                if image is None and not has_started:
                    failure = self._backend.diagnose_open_failure(self._device)
                raise self._create_error(failure)

    def _read_image(self, capture: cv2.VideoCapture) -> tuple[Image | None, float]:
        """Return the next image, or None if the read fails, and the image's age in seconds."""
        try:
            # Not `read`: after a DirectShow timeout it returns uninitialised memory as an image.
            has_image, image = capture.retrieve() if capture.grab() else (False, None)
        except cv2.error as error:
            logger.info("reading %s failed: %s", self.name, error)
            return None, 0.0
        if not has_image or image is None:
            return None, 0.0
        return _convert_to_bgr(image), self._backend.measure_frame_age_s(capture)

    def _find_failure(self, image: Image | None) -> CameraFailure | None:
        """Return the failure that `image` indicates if it persists, or None if it is usable."""
        if image is None:
            return CameraFailure.DISCONNECTED
        samples = image[::_SUBSAMPLING_STEP, ::_SUBSAMPLING_STEP]
        if np.count_nonzero(samples >= _BLACK_LEVEL) <= _MAX_BRIGHT_FRACTION * samples.size:
            return CameraFailure.BLACK
        # Sensor noise makes every frame unique, so an identical one is stale.
        if self._previous_image is not None and _are_identical(image, self._previous_image):
            return CameraFailure.FROZEN
        return None

    def _advance_clock(self, age_s: float) -> float:
        """Return the capture time of a frame `age_s` old, including any system sleep."""
        # The monotonic clock stops during sleep, and the wall clock can step backwards.
        clocks_s = np.array([time.monotonic(), time.time()]) - age_s
        if self._previous_clocks_s is not None:
            elapsed_s = float((clocks_s - self._previous_clocks_s).max())
            self._t_s += max(elapsed_s, _MIN_FRAME_INTERVAL_S)
        self._previous_clocks_s = clocks_s
        return self._t_s

    def _create_error(self, reason: CameraFailure) -> CameraError:
        path = get_device_path(self._device)
        return CameraError(_MESSAGES[reason].format(name=self.name, path=path), reason)


def list_cameras() -> dict[int, Camera]:
    """Return the connected cameras by index, the system's default first.

    A repeated name gets a suffix such as ` (2)`.
    """
    backend = create_backend()
    cameras = {}
    name_counts = Counter[str]()
    for index, name in sorted(backend.list_devices().items()):
        name_counts[name] += 1
        count = name_counts[name]
        cameras[index] = Camera(index, name if count == 1 else f"{name} ({count})")
    default_name = backend.find_default_name()
    return dict(sorted(cameras.items(), key=lambda item: item[1].name != default_name))


def _convert_to_bgr(image: cv2.typing.MatLike) -> Image:
    """Return 8-bit BGR. An infrared camera delivers one channel, of 8 or 16 bits."""
    if image.dtype != np.uint8:
        image = cv2.convertScaleAbs(image, alpha=255 / max(float(image.max()), 1))
    if np.atleast_3d(image).shape[2] == 1:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    return np.asarray(image, np.uint8)


def _are_identical(first: Image, second: Image) -> bool:
    rows = slice(None, None, _SUBSAMPLING_STEP)  # a subset rejects most pairs cheaply
    return np.array_equal(first[rows], second[rows]) and np.array_equal(first, second)
