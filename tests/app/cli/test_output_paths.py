import pytest

from gazecore.errors import OutputError
from gazedemo.cli.output_paths import check_output, check_profile_output
from helpers.samples import CALIBRATION_POINTS, to_pixels


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "output"
    path.write_text("contents")
    return path


def test_existing_file_needs_force(output):
    with pytest.raises(OutputError, match="--force"):
        check_output(output, [], force=False)
    check_output(output, [], force=True)


def test_earlier_result_needs_no_force(output):
    check_output(output, [], force=False, is_earlier_result=lambda path: True)


def test_input_is_refused_with_force_and_under_another_name(output, tmp_path):
    (tmp_path / "link").hardlink_to(output)
    with pytest.raises(OutputError, match="one of the inputs"):
        check_output(tmp_path / "link", [None, output], force=True)


def test_profile_of_input_frames_is_replaceable(output, profile, grid_observations):
    profile.save(output)
    check_profile_output(output, [], False, [None, *grid_observations])


@pytest.mark.parametrize("frame_count", [0, 15])
def test_profile_with_other_frames_needs_force(output, profile, grid_observations, frame_count):
    profile.save(output)
    with pytest.raises(OutputError, match="--force"):
        check_profile_output(output, [], False, grid_observations[:frame_count])


@pytest.mark.parametrize("field", ["person", "camera_name", "screen_name"])
def test_named_profile_needs_force(output, profile, grid_observations, field):
    profile.with_metadata(**{field: "name"}).save(output)
    with pytest.raises(OutputError, match="--force"):
        check_profile_output(output, [], False, grid_observations)


def test_recentred_profile_needs_force(output, profile, grid_observations):
    profile.recentred([grid_observations[5]], to_pixels(CALIBRATION_POINTS[5])).save(output)
    with pytest.raises(OutputError, match="--force"):
        check_profile_output(output, [], False, grid_observations)
