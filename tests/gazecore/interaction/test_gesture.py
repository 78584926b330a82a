import pytest

from gazecore.interaction import EyeClosureGesture
from helpers.gaze_traces import expand_segments


@pytest.mark.parametrize(
    ("segments", "expected_count"),
    [
        pytest.param([(True, 0.4)], 0, id="blink"),
        pytest.param([(True, 3)], 1, id="gesture"),
        pytest.param([(True, 20)], 0, id="rest"),
        pytest.param([(True, 1.5), (False, 0.1), (True, 1.5)], 1, id="misclassified frame"),
        pytest.param([(True, 3), (None, 0.1)], 0, id="lost face"),
    ],
)
def test_gesture_requires_closure_of_two_to_six_seconds(segments, expected_count):
    gesture = EyeClosureGesture()
    frames = enumerate(expand_segments((False, 0.5), *segments, (False, 2), fps=10))
    assert sum(gesture.update(closed, index / 10) for index, closed in frames) == expected_count
