"""The eyes and the timing of the simulated user, which are the same for both keyboards."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from gazebench.writing.errors import ErrorSession
from gazecore import DwellConfig, GazeFilter, GazePoint
from gazecore.geometry import CLOSED_SIGMA, Rect

type Position = tuple[float, float]

AREA_WIDTH_FRACTION = 0.92  # the desktop toolbar has the rest of the screen
FRAME_S = 1 / 30
REACTION_S = 0.25  # from a change on the screen to the next saccade
SEARCH_S = 0.25  # one more fixation, to find a key
READING_S = 0.25  # for each candidate, and to check the text after a word
GLANCE_S = 0.3
_DURATION_LOG_SIGMA = 0.25
_WRONG_FEEDBACK_S = 0.4  # until the user abandons a dwell on the wrong key
_NO_FEEDBACK_S = 1.0
_LOCAL_ATTEMPT_COUNT = 3  # then the user shifts their head, and errors come from the whole session
_JITTER_SIGMAS = 0.2
_BLINK_INTERVAL_S = 4.0
_BLINK_S = 0.2
_MISS_PROBABILITY = 0.05
_EXTRA_PROBABILITY = 0.1
_DOUBLE_FIXATION_PROBABILITY = 0.3


class Feedback(Enum):
    """What the keyboard shows during a dwell."""

    NONE = auto()
    EXPECTED = auto()
    WRONG = auto()
    KEY_REPLACED = auto()


class TimeLimitError(Exception):
    """The user has given the sentence up."""


def plan_glances(
    keys: str, centres_px: dict[str, Position], rng: np.random.Generator
) -> Iterator[Position]:
    """Yield the fixations for the letters `keys`: 5% are missed, and 10% follow a random one."""
    for index, key in enumerate(keys):
        if index and key == keys[index - 1] and rng.random() > _DOUBLE_FIXATION_PROBABILITY:
            continue
        if rng.random() < _EXTRA_PROBABILITY:
            yield centres_px[rng.choice(list(centres_px))]
        if len(keys) == 1 or rng.random() > _MISS_PROBABILITY:
            yield centres_px[key]


class SimulatedWriter(ABC):
    """Each fixation has one real error and σ̂, plus jitter, and passes the product's filter."""

    def __init__(self, session: ErrorSession, rng: np.random.Generator, threshold: float) -> None:
        self.t_s = 0.0
        self.deadline_s = np.inf
        self.stall_timeout_s = np.inf  # the time without a selection after which the user gives up
        self.selection_count = 0
        self.config = DwellConfig(threshold=threshold)
        self._last_selection = 0, 0.0
        self.area = Rect(0, 0, AREA_WIDTH_FRACTION * session.size_px[0], session.size_px[1])
        self._session = session
        self._rng = rng
        self._filter = GazeFilter()
        self._point = session.draw_point(self.area.centre, rng)
        self._blink_start_s = rng.exponential(_BLINK_INTERVAL_S)

    @property
    @abstractmethod
    def text(self) -> str:
        """What has been written."""

    @abstractmethod
    def write_sentence(self, sentence: str) -> None:
        """Write `sentence` and correct every mistake. Raises `TimeLimitError` at `deadline_s`."""

    @abstractmethod
    def _process_point(self, point: GazePoint) -> None:
        """Pass a frame to the keyboard, and increase `selection_count` if a dwell completes."""

    @abstractmethod
    def _look_away(self, rect: Rect) -> None:
        """Leave `rect` in the way that this keyboard needs before another dwell on it."""

    def fixate_position(self, aim_px: Position, duration_s: float) -> None:
        """Make a saccade to `aim_px`, and stay there for about `duration_s`."""
        self._make_saccade(aim_px)
        self._hold_gaze(duration_s)

    def _hold_gaze(self, duration_s: float) -> None:
        for _ in range(round(duration_s * self._rng.lognormal(0, _DURATION_LOG_SIGMA) / FRAME_S)):
            self._step_frame(self._point)

    def _search_keys(self, rects: Sequence[Rect]) -> None:
        self.fixate_position(rects[int(self._rng.integers(len(rects)))].centre, SEARCH_S)

    def _dwell_on(
        self, rect: Rect, get_feedback: Callable[[], Feedback], is_fixating: bool = False
    ) -> None:
        """Fixate `rect` until a dwell completes. On wrong or no feedback, look away and retry."""
        initial_count = self.selection_count
        attempt_count = 0
        self._dwell_rect = rect
        while self.selection_count == initial_count:
            if attempt_count or not is_fixating:
                self._make_saccade(rect.centre, is_local=attempt_count < _LOCAL_ATTEMPT_COUNT)
            durations_s = dict.fromkeys(Feedback, 0.0)
            while (
                self.selection_count == initial_count
                and durations_s[Feedback.WRONG] < _WRONG_FEEDBACK_S
                and durations_s[Feedback.KEY_REPLACED] < _WRONG_FEEDBACK_S
                and durations_s[Feedback.NONE] < _NO_FEEDBACK_S
            ):
                self._step_frame(self._point)
                durations_s[get_feedback()] += FRAME_S
            if durations_s[Feedback.KEY_REPLACED] >= _WRONG_FEEDBACK_S:
                return
            if self.selection_count == initial_count:
                self._look_away(rect)
            attempt_count += 1
        self._hold_gaze(REACTION_S)

    def _make_saccade(self, aim_px: Position, is_local: bool = True) -> None:
        start = self._point
        self._point = end = self._session.draw_point(aim_px, self._rng, is_local)
        self._step_frame(replace(end, x=(start.x + end.x) / 2, y=(start.y + end.y) / 2))

    def _step_frame(self, point: GazePoint) -> None:
        self.t_s += FRAME_S
        if self.selection_count != self._last_selection[0]:
            self._last_selection = self.selection_count, self.t_s
        if self.t_s > min(self.deadline_s, self._last_selection[1] + self.stall_timeout_s):
            raise TimeLimitError
        if self.t_s > self._blink_start_s + _BLINK_S:
            self._blink_start_s = self.t_s + self._rng.exponential(_BLINK_INTERVAL_S)
        is_blinking = self.t_s >= self._blink_start_s
        sigma_px = CLOSED_SIGMA * point.distance_px if is_blinking else point.sigma
        x, y = self._rng.normal((point.x, point.y), _JITTER_SIGMAS * point.sigma).tolist()
        self._process_point(
            self._filter.update(GazePoint(x, y, sigma_px, point.distance_px), self.t_s)
        )
