"""Assigns the clients' markers to the USER field of successive records."""

from collections import deque

_MAX_DELAY_RECORDS = 30
_MAX_PENDING_MARKERS = 1024  # reached only while no frames arrive
_SEPARATOR = "; "


class MarkerQueue:
    """Gives each marker a record of its own, in order of arrival.

    A persistent marker is repeated until the next marker. Markers that would be delayed by more
    than `_MAX_DELAY_RECORDS` share a record, so the delay is bounded.
    """

    def __init__(self) -> None:
        self._pending: deque[str] = deque(maxlen=_MAX_PENDING_MARKERS)
        self._persistent_text = ""

    @property
    def current_text(self) -> str:
        """The latest marker if it is pending or persistent, else an empty string."""
        return self._pending[-1] if self._pending else self._persistent_text

    def add_marker(self, text: str, is_persistent: bool) -> None:
        """Queue `text`, which ends the repetition of an earlier persistent marker."""
        self._pending.append(text)
        self._persistent_text = text if is_persistent else ""

    def pop_text(self) -> str:
        """Return the USER value of the next record."""
        if not self._pending:
            return self._persistent_text
        marker_count = max(len(self._pending) - _MAX_DELAY_RECORDS, 1)
        return _SEPARATOR.join(self._pending.popleft() for _ in range(marker_count))
