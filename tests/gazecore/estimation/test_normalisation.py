import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.estimation.normalisation import FOCAL_PER_DIAGONAL, EyeCameras, NormalisedEyes
from gazecore.geometry import normalise_vectors

SLOPES = st.floats(-0.8, 0.8)
CENTRES = st.tuples(st.floats(-200, 200), st.floats(-200, 200), st.floats(300, 900)).map(np.array)


@given(CENTRES, SLOPES, SLOPES)
def test_virtual_cameras_centre_and_level_eyes(centre_mm, y_slope, z_slope):
    offset_mm = 31.5 * normalise_vectors(np.array([1.0, y_slope, z_slope]))
    eyes_mm = np.array([centre_mm - offset_mm, centre_mm + offset_mm])
    cameras = EyeCameras.from_eye_positions(eyes_mm)
    projected_mm = cameras.project_to_crop_mm(np.stack([eyes_mm, eyes_mm[::-1]], 1))
    assert projected_mm[:, 0] == pytest.approx(np.zeros((2, 2)), abs=1e-6)
    assert projected_mm[:, 1, 1] == pytest.approx([0, 0], abs=1e-6)
    assert (projected_mm[:, 1, 0] > 0).all()  # the other eye is to the right in both crops


def test_doubled_focal_length_doubles_depth():
    cameras = EyeCameras.from_eye_positions(np.array([[-30.0, 20, 500], [33.0, 20, 500]]))
    field_of_view_deg = 2 * math.degrees(math.atan(0.25 / FOCAL_PER_DIAGONAL))
    expected_mm = np.array([[-30, 20, 1000], [33, 20, 1000]])
    assert cameras.with_field_of_view(field_of_view_deg).eyes_mm == pytest.approx(expected_mm)


def test_geometry_matches_stored_keys(grid_observations):
    expected = ["rotation", "distance_mm", "head_turn", "marks_mm", "frame_size_px"]
    assert list(grid_observations[0].views.get_geometry()) == expected


@pytest.mark.parametrize("key", ["rotation", "distance_mm", "frame_size_px"])
def test_restore_names_invalid_array(grid_observations, key):
    eyes = grid_observations[0].views
    geometry = eyes.get_geometry()
    geometry[key] = np.zeros_like(geometry[key])
    with pytest.raises(ValueError, match=key):
        NormalisedEyes.from_geometry(eyes.crops, geometry)
