import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.interaction.timers import DwellTimer, FixationTimer, RegionLatch
from helpers.gaze_traces import FPS
from helpers.samples import create_point


def run_timer(frames):
    """In `frames`, a letter is a key, "." a held frame and "!" an interruption."""
    timer = DwellTimer()
    for index, frame in enumerate(frames):
        if frame == ".":
            timer.hold(index / FPS)
        elif frame == "!":
            timer.interrupt(index / FPS)
        else:
            timer.advance(frame, index / FPS)
    return timer


@pytest.mark.parametrize(
    ("suffix", "expected_key", "expected_interval_count"),
    [
        ("", "a", 20),
        ("ba", "a", 20),
        ("bbba", "a", 16),
        ("b......ba", "a", 20),
        ("bbbbbb", "b", 5),
        ("bbccdd", "d", 1),
        ("!!!!!!", None, 0),
        ("." * 23, None, 0),
    ],
)
def test_timer_after_excursion(suffix, expected_key, expected_interval_count):
    timer = run_timer("a" * 21 + suffix)
    assert timer.key == expected_key
    assert timer.elapsed_s == pytest.approx(expected_interval_count / FPS)


@given(st.text("ab.!", max_size=80))
def test_elapsed_time_never_exceeds_time_on_key(frames):
    timer = run_timer(frames)
    assert 0 <= timer.elapsed_s <= frames.count(timer.key or "none") / FPS


def test_decreasing_time_restarts_timer():
    timer = run_timer("a" * 21)
    timer.advance("a", 0.5)
    assert timer.elapsed_s == 0


def test_fixation_timer_excludes_outlier_from_mean():
    timer = FixationTimer()
    for index, x in enumerate([100, 110, 900, 120]):
        timer.add_point(create_point(x, 0, 40), index / FPS)
    assert timer.key.fixation.x == pytest.approx(110)


@pytest.mark.parametrize(("outside_s", "expected"), [(0.2, "region"), (0.3, None)])
def test_latch_releases_after_sustained_exit(outside_s, expected):
    latch = RegionLatch()
    latch.set_region("region", 1.0)
    latch.update(is_outside=True, t_s=1.0 + outside_s)
    assert latch.region == expected
