"""Resolves an ambiguous fixation by the selection of cards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.choice_layout import Choice, create_cards, create_choices
from gazecore.interaction.desktop.fixation_tracker import FixationTracker, create_square
from gazecore.interaction.desktop.pointing_input import PointingInput
from gazecore.interaction.desktop.posterior import Candidate, CandidateKind
from gazecore.interaction.dwell import DwellConfig, DwellState, DwellStatus
from gazecore.interaction.timers import DwellTimer
from gazecore.processing import DISPERSION_SIGMAS

PREVIEW_DWELL_MULTIPLIER = 0.5  # for a step that only shows choices
_CONFIRMATION_DWELL_MULTIPLIER = 0.7  # the fixation on the control was part of the dwell
_DOUBTFUL_DWELL_MULTIPLIER = 1.25  # for any card, if the user may be ignoring the cards
_READING_MEMORY_S = 10.0
_MAX_DIRECT_FIXATION_COUNT = 3
_SETTLING_S = 0.2
_MAX_FIXATION_COUNT = 7  # for one set of cards; a user who makes more is ignoring them
_MIN_CARD_PROBABILITY = 0.7
_PAGE_PRIOR = 0.5  # that the gaze is elsewhere on the screen, relative to one card


@dataclass(frozen=True)
class ChoiceSelection:
    """The result of `ChoiceSelector.update` for one frame."""

    dwell: DwellState  # its target is a card
    candidate: Candidate | None = None  # once it is selected


class ChoiceSelector:
    """Shows `candidates` on cards. Selecting a card that has several shows those on all cards.

    With `rejects_drift`, even a small saccade restarts a dwell, and many fixations cancel.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate],
        fixation: GazePoint,
        screen: Rect,
        config: DwellConfig,
        rejects_drift: bool,
    ) -> None:
        self._fixation = fixation
        self._screen = screen
        self._config = config
        self._rejects_drift = rejects_drift
        self._cards = create_cards(screen, fixation)
        self._tracker = FixationTracker(screen)
        self._timer = DwellTimer[Choice]()
        self.choices = create_choices(candidates, self._cards)

    def update(self, frame: PointingInput) -> ChoiceSelection:
        """Advance by one frame."""
        status = self._update_timer(frame)
        fixation_count = self._tracker.fixation_count
        if self._rejects_drift and frame.uses_dwell and fixation_count > _MAX_FIXATION_COUNT:
            return ChoiceSelection(DwellState(status), Candidate(CandidateKind.CANCEL, 0.0))
        choice = self._timer.key
        if choice is None:
            return ChoiceSelection(DwellState(status))
        is_group = len(choice.candidates) > 1
        progress = 0.0
        if frame.uses_dwell:
            multiplier = self._select_multiplier(frame, is_group)
            progress = self._config.compute_progress(self._timer.elapsed_s, multiplier)
        if not (frame.is_triggered or (status is DwellStatus.OPEN and progress == 1)):
            return ChoiceSelection(DwellState(status, choice.card, progress))
        if not is_group:
            return ChoiceSelection(DwellState(status, choice.card, progress), choice.candidates[0])
        self.choices = create_choices(choice.candidates, self._cards)
        self._timer.reset()
        self._tracker = FixationTracker(self._screen)
        point = frame.point
        region = create_square(point.x, point.y, 2 * DISPERSION_SIGMAS * point.sigma)
        self._tracker.block_region(region, frame.t_s)
        return ChoiceSelection(DwellState(DwellStatus.REFRACTORY))

    def _select_multiplier(self, frame: PointingInput, is_group: bool) -> float:
        was_reading = frame.t_s - frame.last_reading_s < _READING_MEMORY_S
        is_indirect = self._tracker.fixation_count > _MAX_DIRECT_FIXATION_COUNT
        if self._rejects_drift and (was_reading or is_indirect):
            return _DOUBTFUL_DWELL_MULTIPLIER
        return PREVIEW_DWELL_MULTIPLIER if is_group else _CONFIRMATION_DWELL_MULTIPLIER

    def _update_timer(self, frame: PointingInput) -> DwellStatus:
        status = self._tracker.update(frame)
        if status is DwellStatus.LOW_CONFIDENCE:
            self._timer.hold(frame.t_s)
            return status
        is_fixating = status is DwellStatus.OPEN
        point = self._tracker.compute_mean_point() if is_fixating else frame.point
        choice = None if status is DwellStatus.REFRACTORY else self._find_choice(point)
        if choice is None:
            self._timer.interrupt(frame.t_s)
            return DwellStatus.NO_TARGET if is_fixating else status
        # Only the saccade to the card may fall into the dwell.
        has_moved = self._tracker.detect_drift() if is_fixating else self._timer.key == choice
        is_settled = self._timer.elapsed_s > _SETTLING_S
        if self._rejects_drift and frame.uses_dwell and has_moved and is_settled:
            self._timer.reset()
        is_current = self._timer.advance(choice, frame.t_s)
        return DwellStatus.OPEN if is_current else DwellStatus.NO_TARGET

    def _find_choice(self, point: GazePoint) -> Choice | None:
        """Return the choice whose card explains `point` better than the control or the page."""
        densities = [_compute_density(point, choice.card) for choice in self.choices]
        fixation = self._fixation
        control_density = _compute_density(point, create_square(fixation.x, fixation.y, 1))
        page_density = _PAGE_PRIOR / (self._screen.width * self._screen.height)
        # A point beyond a card is better explained by that card than by the page.
        page_density *= self._screen.compute_probability(point)
        total = math.fsum([*densities, control_density, page_density])
        density = max(densities)
        if density <= _MIN_CARD_PROBABILITY * total:
            return None
        return self.choices[densities.index(density)]


def _compute_density(point: GazePoint, rect: Rect) -> float:
    return rect.compute_probability(point) / (rect.width * rect.height)
