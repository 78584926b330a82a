import pytest

from gazecore import SourceError
from gazecore.recording import read_labelled_dataset
from helpers.samples import CALIBRATION_POINTS, to_pixels


def test_targets_are_converted_to_pixels(stills):
    dataset = read_labelled_dataset(stills)
    assert dataset.targets_px == pytest.approx(to_pixels(CALIBRATION_POINTS), abs=0.02)
    assert dataset.screen.size_px == (1920, 1080)
    assert dataset.source.paths[1] == stills / "01.jpg"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("00.jpg,960,540,1920,1080", "fractions of the screen"),
        ("00.jpg,0.5,,1920,1080", "y must be a number"),
        ("00.jpg,0.5,0.5,1.920,1.080", "not a screen size"),
        ("00.jpg,0,5,0,5,1920,1080", "more cells"),
        ("00.jpg,0.5,0.5,800,600", "screen size differs"),
        ("absent.jpg,0.5,0.5,1920,1080", "no image 'absent.jpg'"),
    ],
)
def test_invalid_row_is_reported_with_line_number(stills, row, message):
    with (stills / "targets.csv").open("a") as table:
        table.write(row)
    with pytest.raises(SourceError, match=f"line 18: .*{message}"):
        read_labelled_dataset(stills)
