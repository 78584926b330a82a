from dataclasses import replace

import pytest

from gazecore import open_source
from gazecore.errors import OutputError
from gazecore.export import open_overlay_video
from gazecore.export.overlay import CONFIDENT_BGR, LOW_CONFIDENCE_BGR, draw_overlay
from helpers.outputs import limit_file_size, requires_posix, snapshot_directory


def write_overlay(path, samples):
    with open_overlay_video(path) as write_sample:
        for sample in samples:
            write_sample(sample)


@pytest.mark.parametrize("frame_count", [1, 5, 35])
def test_overlay_has_every_frame_with_rays(tmp_path, samples, frame_count):
    write_overlay(tmp_path / "overlay.mp4", samples[:frame_count])
    frames = list(open_source(tmp_path / "overlay.mp4").frames())
    expected_times_s = [sample.frame.t_s for sample in samples[:frame_count]]
    assert [frame.t_s for frame in frames] == pytest.approx(expected_times_s, abs=1e-3)
    blue_increase = frames[0].image_bgr[..., 0].astype(int) - samples[0].frame.image_bgr[..., 0]
    assert (blue_increase[150:350] > 60).sum() > 100


@pytest.mark.parametrize(
    ("is_confident", "colour_bgr"), [(True, CONFIDENT_BGR), (False, LOW_CONFIDENCE_BGR)]
)
def test_ray_colour_follows_sample_confidence(samples, is_confident, colour_bgr):
    image = draw_overlay(replace(samples[0], is_confident=is_confident))
    assert (image == colour_bgr).all(axis=2).sum() > 20


@requires_posix
@pytest.mark.parametrize("missing_bytes", [1, 500, 2000, 20_000])
def test_full_disk_keeps_existing_video(tmp_path, samples, missing_bytes):
    path = tmp_path / "overlay.mp4"
    write_overlay(path, samples)
    expected = snapshot_directory(tmp_path)
    with (
        pytest.raises(OutputError, match=r"cannot write .*overlay\.mp4"),
        limit_file_size(path.stat().st_size - missing_bytes),
    ):
        write_overlay(path, samples)
    assert snapshot_directory(tmp_path) == expected
