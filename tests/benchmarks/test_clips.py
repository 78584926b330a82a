import numpy as np
import pytest

from gazebench.clips import track_clip


@pytest.mark.parametrize(("clip_name", "blink_count"), [("cap12.mp4", 1), ("cap13.mp4", 2)])
def test_track_detects_face_and_raises_sigma_in_blinks(shared_data, clip_name, blink_count):
    result = track_clip(shared_data / "clips" / clip_name)
    assert result.face_fraction >= 0.95
    assert len(result.blink_sigma_ratios) == blink_count
    assert min(map(np.median, result.blink_sigma_ratios)) >= 2
