"""Fake camera drivers."""

import threading
from itertools import chain, repeat

from gazecore.sources import camera, camera_backend
from helpers.samples import FakeCapture


class BlockingCapture(FakeCapture):
    """Delivers `images`, and then blocks in `grab` until `unblocked` is set."""

    def __init__(self, images, unblocked):
        super().__init__(images)
        self._unblocked = unblocked
        self.released = threading.Event()

    def grab(self):
        has_image = super().grab()
        if not has_image:
            self._unblocked.wait()
        return has_image

    def release(self):
        self.released.set()


def install_captures(monkeypatch, *captures):
    """Return camera 99, whose successive openings give `captures`, and then fail."""
    remaining = chain(captures, repeat(FakeCapture([])))
    monkeypatch.setattr(camera_backend, "open_capture", lambda *_: next(remaining))
    return camera.Camera(99)


def install_devices(monkeypatch, names):
    """Make `names`, a dictionary by index that may change later, the connected cameras."""
    monkeypatch.setattr(camera_backend.CameraBackend, "list_devices", lambda _: names)
