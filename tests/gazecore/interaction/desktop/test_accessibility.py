import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from gazecore import Target
from gazecore.interaction.desktop import AccessibilityError, ControlCache
from helpers.control_driver import ManualExecutor, StaticTree

CONTROLS = [Target("OK", 0, 0, 24, 24)]


@pytest.fixture
def executor():
    return ManualExecutor()


def test_continuous_requests_query_every_two_seconds(executor):
    tree = StaticTree(CONTROLS)
    cache = ControlCache(tree, executor)
    assert all(cache.request_controls(index / 30) == CONTROLS for index in range(300))
    assert tree.query_count == 5


def test_result_of_query_from_before_invalidation_is_discarded(executor):
    executor.is_paused = True
    cache = ControlCache(StaticTree(CONTROLS), executor)
    cache.request_controls(0.0)
    cache.invalidate()
    executor.run_calls()
    assert cache.request_controls(0.1) is None
    executor.run_calls()
    assert cache.request_controls(0.2) == CONTROLS


def test_failed_query_has_no_controls(executor):
    backend = Mock(list_controls=Mock(side_effect=AccessibilityError("no bus")))
    assert ControlCache(backend, executor).request_controls(0.0) == ()


def test_blocked_backend_blocks_neither_request_nor_close():
    is_released = threading.Event()
    backend = Mock(list_controls=is_released.wait)
    executor = ThreadPoolExecutor(1)
    cache = ControlCache(backend, executor)
    results = [cache.request_controls(t_s) for t_s in (0.0, 2.0, 3.0)]
    cache.close()
    is_released.set()
    executor.shutdown()
    assert results == [None, None, ()]
    backend.close.assert_called_once()
