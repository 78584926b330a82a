import pytest

from gazecore import Frame, Sample
from gazecore.calibration import ProfileMismatch
from gazedemo.learning.use_samples import (
    BATCH_CLICK_COUNT,
    MAX_BATCH_AGE_S,
    MIN_BATCH_CLICK_COUNT,
    UseSampleBuffer,
)
from helpers.samples import SCREEN


@pytest.fixture
def buffer():
    return UseSampleBuffer()


@pytest.fixture
def add_frame(buffer, grid_observations, user):
    image = user.render_frame((0.5, 0.5))

    def add_sample(t_s, observation=grid_observations[0], **fields):
        buffer.add_frame(Sample(Frame(0, t_s, image), observation, **fields))

    return add_sample


def add_clicks(buffer, add_frame, click_count):
    for index in range(click_count):
        add_frame(index)
        buffer.add_click((index, 0))


def test_click_labels_only_recent_frames(buffer, add_frame, grid_observations):
    add_clicks(buffer, add_frame, MIN_BATCH_CLICK_COUNT)
    for t_s, observation in zip((10.0, 10.4, 10.5), grid_observations, strict=False):
        add_frame(t_s, observation)
    buffer.add_click((7, 8))
    batch = buffer.take_batch(SCREEN)
    assert batch.observations[MIN_BATCH_CLICK_COUNT:] == grid_observations[1:3]
    assert batch.targets_px[MIN_BATCH_CLICK_COUNT:].tolist() == [[7, 8], [7, 8]]


@pytest.mark.parametrize(
    "fields",
    [{"observation": None}, {"mismatch": ProfileMismatch.MIRRORING}, {"needs_recentring": True}],
)
def test_click_after_unusable_frame_is_ignored(buffer, add_frame, fields):
    add_frame(0.0)
    add_frame(0.1, **fields)
    buffer.add_click((1, 1))
    assert buffer.click_count == 0


def test_click_with_closed_eyes_is_ignored(buffer, add_frame, tracker, user):
    add_frame(0.0, tracker.observe(user.render_frame((0.5, 0.5), eyes_closed=True)))
    buffer.add_click((1, 1))
    assert buffer.click_count == 0


def test_double_click_counts_once(buffer, add_frame):
    for t_s in (0.0, 0.1):
        add_frame(t_s)
        buffer.add_click((1, 1))
    assert buffer.click_count == 1


@pytest.mark.parametrize(
    ("click_count", "t_s", "is_due"),
    [
        (BATCH_CLICK_COUNT, BATCH_CLICK_COUNT, True),
        (BATCH_CLICK_COUNT - 1, BATCH_CLICK_COUNT, False),
        (MIN_BATCH_CLICK_COUNT, MAX_BATCH_AGE_S, True),
        (MIN_BATCH_CLICK_COUNT - 1, MAX_BATCH_AGE_S, False),
    ],
)
def test_batch_is_due_by_size_or_age(buffer, add_frame, click_count, t_s, is_due):
    add_clicks(buffer, add_frame, click_count)
    add_frame(t_s)
    assert buffer.is_batch_due == is_due


def test_small_batch_is_dropped(buffer, add_frame):
    add_clicks(buffer, add_frame, MIN_BATCH_CLICK_COUNT - 1)
    assert buffer.take_batch(SCREEN) is None
    assert buffer.click_count == 0


def test_batch_does_not_keep_order_of_clicks(buffer, add_frame):
    for t_s, x_px in enumerate((30, 10, 40, 20)):
        add_frame(t_s)
        buffer.add_click((x_px, 0))
    assert buffer.take_batch(SCREEN).targets_px[:, 0].tolist() == [10, 20, 30, 40]
