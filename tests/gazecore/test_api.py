import threading
from itertools import islice

import pytest

from gazecore import ProfileError, SourceError, open_source, watch
from gazecore.calibration import ProfileMismatch
from gazecore.errors import CameraError, CameraFailure
from gazecore.sources import camera
from helpers.cameras import BlockingCapture, install_captures
from helpers.samples import FakeCapture, generate_noisy_images


def test_open_source_names_missing_path(tmp_path):
    with pytest.raises(SourceError, match=r"no such file or directory: .*clip\.mp4"):
        open_source(tmp_path / "clip.mp4")


def test_watch_yields_live_samples_until_camera_error(monkeypatch, user, profile):
    images = islice(generate_noisy_images(user.render_frame((0.25, 0.75))), 400)
    install_captures(monkeypatch, FakeCapture(images))
    samples = []
    with pytest.raises(CameraError, match="stopped sending"):
        samples.extend(watch(99, profile))
    assert samples[-1].is_confident
    assert samples[-1].filtered.x == pytest.approx(480, abs=90)
    assert samples[-1].filtered.y == pytest.approx(810, abs=90)


def test_watch_raises_for_blocked_camera(monkeypatch, request):
    monkeypatch.setattr(camera, "_READ_TIMEOUT_S", 0.3)
    unblocked = threading.Event()
    request.addfinalizer(unblocked.set)
    install_captures(monkeypatch, BlockingCapture(islice(generate_noisy_images(), 1), unblocked))
    with pytest.raises(CameraError) as caught:
        list(watch(99))
    assert caught.value.reason is CameraFailure.BLOCKED


def test_watch_refuses_profile_of_other_camera(monkeypatch, profile):
    install_captures(monkeypatch, FakeCapture(generate_noisy_images()))
    with pytest.raises(ProfileError, match="another camera: Integrated, not camera 99"):
        next(watch(99, profile.with_metadata(camera_name="Integrated")))


def test_watch_reports_aspect_ratio_mismatch(monkeypatch, user, profile):
    cropped_image = user.render_frame((0.5, 0.5))[:, 80:-80]
    install_captures(monkeypatch, FakeCapture(generate_noisy_images(cropped_image)))
    sample = next(watch(99, profile))
    assert sample.mismatch is ProfileMismatch.ASPECT_RATIO
    assert not sample.is_confident
