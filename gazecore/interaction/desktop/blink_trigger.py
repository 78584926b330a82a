"""Detects a deliberate blink: longer than a natural one, shorter than the recentring gesture."""

_MAX_BLINK_S = 1.8
_DEBOUNCE_S = 0.1  # a shorter opening does not end the closure
_MIN_CLOSED_FRACTION = 0.8  # of the frames, so that a burst of natural blinks does not count


class BlinkTrigger:
    """Reports the end of each deliberate blink once."""

    def __init__(self) -> None:
        self._start_s = 0.0
        self._end_s = 0.0
        self._frames: list[bool] = []  # whether the eyes were closed, from `_start_s` on

    @property
    def is_closure_ongoing(self) -> bool:
        """Whether the eyes are closed, or have only just opened."""
        return bool(self._frames)

    def update(self, eyes_closed: bool | None, t_s: float, min_duration_s: float) -> bool:
        """Return True just after the eyes reopen. None means that they are not visible."""
        if eyes_closed is None or t_s < self._end_s:
            self._frames.clear()
            self._end_s = t_s
            return False
        if eyes_closed:
            if not self._frames:
                self._start_s = t_s
            self._end_s = t_s
        elif not self._frames:
            return False
        if t_s - self._start_s <= _MAX_BLINK_S:
            self._frames.append(eyes_closed)
        if t_s - self._end_s <= _DEBOUNCE_S:
            return False
        while not self._frames[-1]:
            self._frames.pop()
        is_continuous = sum(self._frames) >= _MIN_CLOSED_FRACTION * len(self._frames)
        self._frames.clear()
        return is_continuous and min_duration_s <= self._end_s - self._start_s <= _MAX_BLINK_S
