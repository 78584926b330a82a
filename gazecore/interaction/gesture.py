"""A gesture that needs neither a calibration nor hands: closing the eyes for a few seconds."""

from enum import Enum, auto

_MIN_CLOSURE_S = 2.0  # a shorter closure is a blink
_MAX_CLOSURE_S = 6.0  # a longer closure is a rest
_DEBOUNCE_S = 0.25  # a shorter opening does not end the closure


class ClosurePhase(Enum):
    """What opening the eyes now would do."""

    IDLE = auto()  # nothing: they are open, or have not been closed for long enough
    ARMED = auto()  # complete the gesture
    EXPIRED = auto()  # nothing: they have been closed for too long


class EyeClosureGesture:
    """Detects the end of an eye closure that lasted from 2 to 6 s."""

    def __init__(self) -> None:
        self._closure_interval_s: tuple[float, float] | None = None

    @property
    def phase(self) -> ClosurePhase:
        """The phase of the current closure."""
        start_s, end_s = self._closure_interval_s or (0.0, 0.0)
        if end_s - start_s < _MIN_CLOSURE_S:
            return ClosurePhase.IDLE
        return ClosurePhase.ARMED if end_s - start_s <= _MAX_CLOSURE_S else ClosurePhase.EXPIRED

    def update(self, eyes_closed: bool | None, t_s: float) -> bool:
        """Return True once, just after the eyes reopen. None means that they are not visible."""
        start_s, end_s = self._closure_interval_s or (t_s, t_s)
        if eyes_closed is None or t_s < end_s:
            self._closure_interval_s = None
        elif eyes_closed:
            self._closure_interval_s = (start_s, t_s)
        elif t_s - end_s > _DEBOUNCE_S:
            is_complete = self.phase is ClosurePhase.ARMED
            self._closure_interval_s = None
            return is_complete
        return False
