import math

import pytest

from gazecore.geometry import Rect
from gazecore.interaction import PointingTask
from gazecore.interaction.pointing_task import Movement, compute_round_throughput_bits_per_s
from helpers.samples import create_point


def run_task(timeout_index=None, wrong_index=None):
    task = PointingTask(1000, 800)
    for index in range(task.step_count):
        target = task.expected_target
        if index == timeout_index:
            task.check_timeout(1.5 * index + 10)
        else:
            name = "other" if index == wrong_index else target.name
            x, y = target.centre
            task.select_target(name, create_point(x + 9, y), 1.5 * index)
    return task


def test_throughput_matches_closed_form():
    target = Rect(380, -20, 40, 40)
    movements = [Movement((0, 0), (400, 0), target, (400 + x, 99), 2.0) for x in (-10, 0, 10)]
    expected = math.log2(400 / 41.33 + 1) / 2
    assert compute_round_throughput_bits_per_s(movements) == pytest.approx(expected)


def test_round_starts_only_on_expected_target():
    task = PointingTask(1000, 800)
    task.select_target("5", create_point(0, 0), 0.0)
    assert task.step_index == 0
    assert task.error_count == 0


def test_every_movement_crosses_ring():
    movements = [movement for movements in run_task().rounds for movement in movements]
    assert len(movements) == 18
    assert min(math.hypot(*movement.axis_px) for movement in movements) > 480


def test_complete_task_has_throughput():
    task = run_task()
    assert task.is_finished
    assert 2 < task.compute_throughput_bits_per_s() < 4


def test_wrong_target_and_timeout_are_errors():
    assert run_task(timeout_index=3, wrong_index=14).error_rate == 2 / 18
