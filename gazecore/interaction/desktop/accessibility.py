"""The interface to the accessibility tree, and a cache that queries it on another thread."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Protocol

from gazecore.errors import GazeError
from gazecore.interaction.target import Target

logger = logging.getLogger(__name__)

_REFRESH_AGE_S = 2.0
_MAX_AGE_S = 3.5
_WAIT_TIMEOUT_S = 2.5


class AccessibilityError(GazeError):
    """The accessibility tree cannot be read."""


class AccessibilityBackend(Protocol):
    """Reads the accessibility tree. All calls come from one thread, which they may block."""

    def list_controls(self) -> Sequence[Target]:
        """Return the active window's enabled controls, or raise `AccessibilityError`.

        Each is named by its accessible name, which need not be unique. Its bounds are its visible
        part, in pixels of the controlled screen.
        """

    def close(self) -> None:
        """Release the connection."""


@dataclass(frozen=True)
class _Query:
    start_s: float
    future: Future[Sequence[Target]]


class ControlCache:
    """Holds the latest controls of `backend`. It queries only on demand, and never blocks.

    `executor` must have one thread, and is shut down by `close`.
    """

    def __init__(self, backend: AccessibilityBackend, executor: Executor) -> None:
        self._backend = backend
        self._executor = executor
        self._query: _Query | None = None
        self._is_query_stale = False
        self._controls: Sequence[Target] = ()
        self._controls_s = -math.inf  # the start of the query that returned them

    def request_controls(self, t_s: float) -> Sequence[Target] | None:
        """Return controls that are at most 3.5 s old, or None while they are being read.

        The result is empty if the query failed, or has taken more than 2.5 s.
        """
        self._collect_result()
        age_s = abs(t_s - self._controls_s)
        if self._query is None and age_s > _REFRESH_AGE_S:
            self._query = _Query(t_s, self._executor.submit(self._list_controls))
            self._is_query_stale = False
            self._collect_result()
            age_s = abs(t_s - self._controls_s)
        if age_s <= _MAX_AGE_S:
            return self._controls
        is_overdue = self._query is not None and abs(t_s - self._query.start_s) > _WAIT_TIMEOUT_S
        return () if is_overdue else None

    def invalidate(self) -> None:
        """Discard the controls, and the result of a running query."""
        self._controls_s = -math.inf
        self._is_query_stale = True

    def close(self) -> None:
        """Close the backend after any running query, without waiting."""
        self._executor.submit(self._backend.close)
        self._executor.shutdown(wait=False)

    def _collect_result(self) -> None:
        query = self._query
        if query and query.future.done():
            self._query = None
            if not self._is_query_stale:
                self._controls = query.future.result()
                self._controls_s = query.start_s

    def _list_controls(self) -> Sequence[Target]:
        try:
            return self._backend.list_controls()
        except AccessibilityError as error:
            logger.info("no controls to snap to: %s", error)
            return ()
