import pytest

from gazecore.interaction.desktop.blink_trigger import BlinkTrigger
from helpers.gaze_traces import FPS, expand_segments


@pytest.mark.parametrize(
    ("segments", "expected_count"),
    [
        ([(True, 0.7)], 1),
        ([(True, 0.35), (False, 1 / FPS), (True, 0.35)], 1),
        ([(True, 0.4)], 0),
        ([(True, 2.0)], 0),
        ([(True, 0.7), (None, 0.1)], 0),
        ([(True, 0.1), (False, 0.07)] * 6, 0),
    ],
    ids=["deliberate", "one open frame", "natural", "gesture", "lost face", "burst"],
)
def test_trigger_counts_only_deliberate_blinks(segments, expected_count):
    trigger = BlinkTrigger()
    frames = expand_segments((False, 0.5), *segments, (False, 0.5))
    results = [trigger.update(closed, index / FPS, 0.5) for index, closed in enumerate(frames)]
    assert sum(results) == expected_count
