"""Checks that oversized input is refused before it is loaded."""

import tracemalloc
from contextlib import contextmanager


@contextmanager
def limit_allocation(max_bytes=50 * 2**20):
    """Fail if the block's peak allocation reaches `max_bytes`."""
    tracemalloc.start()
    try:
        yield
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < max_bytes
