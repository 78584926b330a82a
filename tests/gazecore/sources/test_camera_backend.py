"""Contract tests. Each fake behaves as the source of OpenCV's back end, or Apple's manual, says."""

import sys
import threading
import time
from contextlib import closing
from itertools import chain, islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from gazecore import watch
from gazecore.errors import CameraError, CameraFailure
from gazecore.sources import Camera, camera, camera_backend, list_cameras
from helpers.samples import FakeCapture, generate_noisy_images

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
PLATFORM_APIS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
NOT_DETERMINED, DENIED, AUTHORISED = 0, 2, 3


class FakeAvCaptureDevice:
    """`AVCaptureDevice`, whose user answers the prompt with `answer` after a delay."""

    def __init__(self):
        self.status = NOT_DETERMINED
        self.answer = AUTHORISED
        self.center_stage_mode = 0
        self.is_center_stage_enabled = True

    def defaultDeviceWithMediaType_(self, media_type):
        return SimpleNamespace(localizedName=lambda: "Built-in")

    def authorizationStatusForMediaType_(self, media_type):
        return self.status

    def requestAccessForMediaType_completionHandler_(self, media_type, handler):
        def answer_prompt():
            self.status = self.answer
            handler(self.status == AUTHORISED)

        threading.Timer(0.05, answer_prompt).start()

    def setCenterStageControlMode_(self, mode):
        self.center_stage_mode = mode

    def setCenterStageEnabled_(self, is_enabled):
        assert self.center_stage_mode != 0, "macOS raises an exception while the user has control"
        self.is_center_stage_enabled = is_enabled


class FakeSystem:
    """Two HD cameras behind the back end of `platform`. Other back ends list them in reverse."""

    def __init__(self, platform):
        self.api = PLATFORM_APIS[platform]
        self.devices = FakeAvCaptureDevice()
        self.opened_names = []
        self.captures = []
        self.create_images = lambda size_px: generate_noisy_images(
            np.full((size_px[1], size_px[0], 3), 90, np.uint8)
        )

    def list_names(self, api):
        return ["Phone", "Built-in"] if api == self.api else ["Built-in", "Phone"]

    def enumerate_devices(self, api):
        names = enumerate(self.list_names(api))
        return [SimpleNamespace(cam_idx=index, cam_name=name) for index, name in names]

    def open_capture(self, index, api, parameters):
        self.opened_names.append(self.list_names(api)[index])
        self.captures.append(FakeDriver(self, api, parameters))
        return self.captures[-1]


class FakeDriver(FakeCapture):
    def __init__(self, system, api, parameters):
        super().__init__(self._generate_images())
        self._system = system
        self._api = api
        self.properties = dict(zip(parameters[::2], parameters[1::2], strict=True))
        self._is_open = True
        if api == cv2.CAP_AVFOUNDATION:
            has_format = cv2.CAP_PROP_FOURCC in self.properties
            self._is_open = system.devices.status == AUTHORISED and not has_format

    def isOpened(self):
        return self._is_open

    def set(self, key, value):
        if self._api == cv2.CAP_DSHOW and key == cv2.CAP_PROP_FPS:
            self.properties.pop(cv2.CAP_PROP_FOURCC, None)
        return super().set(key, value)

    def _generate_images(self):
        width_px = self.properties.get(cv2.CAP_PROP_FRAME_WIDTH, 640)
        height_px = self.properties.get(cv2.CAP_PROP_FRAME_HEIGHT, 480)
        yield from self._system.create_images((width_px, height_px))


@pytest.fixture
def install_system(monkeypatch):
    def install(platform):
        system = FakeSystem(platform)
        framework = SimpleNamespace(
            AVCaptureDevice=system.devices,
            AVMediaTypeVideo="vide",
            AVAuthorizationStatusAuthorized=AUTHORISED,
            AVCaptureCenterStageControlModeApp=1,
        )
        monkeypatch.setitem(sys.modules, "AVFoundation", framework)
        monkeypatch.setattr(camera_backend, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", system.enumerate_devices)
        monkeypatch.setattr(cv2, "VideoCapture", system.open_capture)
        return system

    return install


def read_frames(source, frame_count):
    with closing(source.frames()) as frames:
        return list(islice(frames, frame_count))


def test_installed_opencv_has_backend_of_this_system():
    assert camera_backend.create_backend().api in cv2.videoio_registry.getCameraBackends()


@pytest.mark.parametrize("platform", PLATFORM_APIS)
def test_listed_camera_opens_at_720p(install_system, platform):
    system = install_system(platform)
    source = next(source for source in list_cameras().values() if source.name == "Built-in")
    assert read_frames(source, 1)[0].size_px == (1280, 720)
    assert system.opened_names == ["Built-in"]


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_compressed_format_is_requested(install_system, platform):
    system = install_system(platform)
    read_frames(Camera(0), 1)
    assert system.captures[0].properties[cv2.CAP_PROP_FOURCC] == MJPG


def test_granted_size_is_used(install_system):
    install_system("linux").create_images = lambda size_px: generate_noisy_images()
    assert read_frames(Camera(0), 1)[0].size_px == (64, 48)


def test_new_size_request_reopens_camera(install_system):
    install_system("linux")
    source = Camera(0)
    with closing(source.frames()) as frames:
        next(frames)
        source.requested_size_px = (640, 480)
        frame = next(frames)
    assert frame.size_px == (640, 480)
    assert frame.index == 1


def test_vga_profile_keeps_its_camera_mode(install_system, user, profile):
    image = user.render_frame((0.5, 0.5))
    system = install_system("linux")
    system.create_images = lambda size_px: generate_noisy_images(cv2.resize(image, size_px))
    with closing(watch(0, profile)) as samples:
        sample = next(samples)
    assert sample.frame.size_px == (640, 480)
    assert sample.is_confident


def test_directshow_timeout_yields_no_uninitialised_frame(install_system, monkeypatch):
    install_system("win32")
    monkeypatch.setattr(camera, "_START_TIMEOUT_S", 0.5)
    monkeypatch.setattr(FakeDriver, "retrieve", lambda self: (False, self._image))
    with pytest.raises(CameraError, match="close other programs"):
        read_frames(Camera(0), 1)


@pytest.mark.parametrize("failure_index", [0, 2])
def test_failed_reads_are_retried_without_reopening(install_system, failure_index):
    system = install_system("darwin")
    images = generate_noisy_images()
    system.create_images = lambda _: chain(islice(images, failure_index), [None] * 3, images)
    assert len(read_frames(Camera(0), 5)) == 5
    assert len(system.captures) == 1


def test_macos_waits_for_permission_and_disables_center_stage(install_system):
    system = install_system("darwin")
    assert read_frames(Camera(0), 1)
    assert not system.devices.is_center_stage_enabled


def test_macos_refusal_names_the_setting(install_system):
    install_system("darwin").devices.answer = DENIED
    with pytest.raises(CameraError, match="Privacy & Security") as caught:
        read_frames(Camera(0), 1)
    assert caught.value.reason is CameraFailure.ACCESS_REFUSED


def test_macos_default_camera_is_listed_first(install_system):
    install_system("darwin")
    names = [(index, source.name) for index, source in list_cameras().items()]
    assert names == [(1, "Built-in"), (0, "Phone")]


def test_queued_frames_keep_their_capture_times(install_system):
    system = install_system("linux")
    start_s = time.monotonic() - 1

    def generate_queued_images(size_px):
        for index, image in enumerate(generate_noisy_images()):
            system.captures[0].properties[cv2.CAP_PROP_POS_MSEC] = 1000 * (start_s + index / 10)
            yield image

    system.create_images = generate_queued_images
    times_s = [frame.t_s for frame in read_frames(Camera(0), 4)]
    assert times_s == pytest.approx([0, 0.1, 0.2, 0.3], abs=0.04)
