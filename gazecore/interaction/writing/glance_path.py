"""Collects the fixations on the letters of one word."""

import statistics
from collections import deque
from dataclasses import dataclass, replace

from gazecore.geometry import Rect
from gazecore.interaction.writing.fixation_tracker import KeyFixation
from gazecore.interaction.writing.layout import KeyboardLayout
from gazecore.interaction.writing.posterior import RegionSet
from gazecore.text import PathFixation

_MAX_GLANCE_COUNT = 24
_READING_PRIOR = 0.6  # of each region beside the letters, relative to theirs
_MAX_DISTANCE_SIGMAS = 3.0
_CERTAIN_READING_DENSITY = 1e-6  # per square pixel; far above that of any letter at this distance
_MIN_LETTER_PROBABILITY = 0.1
# The expected numbers of letters that start the first path, and that replace a path.
_START_LETTER_COUNT = 0.5
_RESTART_LETTER_COUNT = 0.9
_SEVERAL_LETTER_COUNT = 1.2
_ABSENCE_LETTER_PROBABILITY = 0.25
_BRIEF_FRACTION = 0.65  # of the median duration
_BRIEF_EXTRA_WEIGHT = 1.5
_END_ABSENCE_S = 0.45
_END_GAP_S = 2.0


@dataclass(frozen=True)
class Glance:
    """A fixation that may be on a letter. See `PathFixation` for the density."""

    fixation: KeyFixation
    letter_probability: float
    reading_density: float

    @property
    def is_on_letters(self) -> bool:
        """Whether the fixation is likelier on the letters than beside them."""
        return self.letter_probability >= 0.5


class GlancePath:
    """`glances` are those of the latest word.

    The word ends when the gaze has been off the letters for 0.45 s. Its glances remain until
    there is evidence of a new word, so that a stray fixation does not change the candidates.
    """

    def __init__(self, layout: KeyboardLayout) -> None:
        self.glances: tuple[Glance, ...] = ()
        self._letters_rect = layout.rows_rect
        self._regions = RegionSet(
            [
                _trim_height(layout.rows_rect, 0.8),
                _trim_height(layout.candidate_rect, 0.2),
                _trim_height(layout.text_rect, 0.5),
                *layout.neighbours,
            ]
        )
        self._open_glances: deque[Glance] = deque(maxlen=_MAX_GLANCE_COUNT)
        self._absence_s = 0.0
        self._end_s = 0.0

    @property
    def has_several_letters(self) -> bool:
        """Whether `glances` are probably on more than one letter."""
        return sum(glance.letter_probability for glance in self.glances) > _SEVERAL_LETTER_COUNT

    def list_fixations(self) -> list[PathFixation]:
        """Return `glances` for the decoder. A brief one is often only the filter settling."""
        frame_counts = [glance.fixation.frame_count for glance in self.glances]
        brief_frame_count = _BRIEF_FRACTION * statistics.median(frame_counts)
        fixations = [
            PathFixation(item.fixation.point, item.reading_density) for item in self.glances
        ]
        return [
            replace(fixation, extra_probability=_BRIEF_EXTRA_WEIGHT)
            if count < brief_frame_count
            else fixation
            for fixation, count in zip(fixations, frame_counts, strict=True)
        ]

    def set_glances(self, glances: tuple[Glance, ...] = ()) -> None:
        """Make `glances` the path of a word that has ended."""
        self.glances = glances
        self._open_glances.clear()

    def add_fixation(self, fixation: KeyFixation) -> bool:
        """Add a fixation that has ended, and return whether `glances` has changed."""
        glance = self._create_glance(fixation)
        if not 0 <= fixation.start_s - self._end_s <= _END_GAP_S:
            self._open_glances.clear()
        self._end_s = fixation.end_s
        if glance.is_on_letters:
            self._absence_s = 0.0
        elif glance.letter_probability < _ABSENCE_LETTER_PROBABILITY:
            self._absence_s += fixation.end_s - fixation.start_s
        if self._absence_s >= _END_ABSENCE_S:
            self._open_glances.clear()
        self._open_glances.append(glance)
        if glance.letter_probability < _MIN_LETTER_PROBABILITY:
            return False
        is_restart = bool(self.glances) and self.glances[-1] not in self._open_glances
        letter_count = sum(glance.letter_probability for glance in self._open_glances)
        if letter_count < (_RESTART_LETTER_COUNT if is_restart else _START_LETTER_COUNT):
            return False
        self.glances = tuple(self._open_glances)
        return True

    def _create_glance(self, fixation: KeyFixation) -> Glance:
        point = fixation.point
        if self._letters_rect.compute_distance_px(point) > _MAX_DISTANCE_SIGMAS * point.sigma:
            return Glance(fixation, 0.0, _CERTAIN_READING_DENSITY)
        letter_density, *densities = self._regions.compute_densities(point).tolist()
        reading_density = _READING_PRIOR * sum(densities)
        letter_probability = letter_density / (letter_density + reading_density)
        return Glance(fixation, letter_probability, reading_density)


def _trim_height(rect: Rect, fraction: float) -> Rect:
    """Return the central `fraction` of the height of `rect`, where its labels are."""
    height_px = fraction * rect.height
    return replace(rect, top=rect.centre[1] - height_px / 2, height=height_px)
