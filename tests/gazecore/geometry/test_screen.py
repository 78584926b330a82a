import math
from dataclasses import asdict

import numpy as np
import pytest

from gazecore import Screen


def test_field_names_match_stored_keys():
    expected = ["width_px", "height_px", "size_mm", "camera_mm", "field_of_view_deg"]
    assert list(asdict(Screen(800, 600))) == expected


def test_lists_and_arrays_become_tuples():
    screen = Screen(np.int64(800), 600, [400, 300], np.array([200, 0]))
    assert screen == Screen(800, 600, (400, 300), (200, 0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size_mm": (0, 300)}, "positive"),
        ({"size_mm": (1, 2, 3)}, "pair"),
        ({"camera_mm": (math.nan, 0)}, "finite"),
        ({"field_of_view_deg": 10}, "from 20 to 150"),
    ],
)
def test_invalid_measurement_raises(arguments, message):
    with pytest.raises(ValueError, match=message):
        Screen(800, 600, **arguments)
