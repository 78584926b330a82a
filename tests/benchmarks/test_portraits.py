import numpy as np

from gazebench.portraits import score_portraits


def test_uncalibrated_gaze_of_portraits_points_at_camera(shared_data, tracker):
    errors_deg, _ = score_portraits(shared_data / "london", tracker)
    assert np.median(errors_deg) <= 5
