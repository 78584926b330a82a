"""The posterior probability of each control, given a fixation and its σ̂."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.target import Target

_UNLISTED_PRIOR = 0.1  # that the intended position is on no listed control
_BUTTON_PRIOR = 0.01  # for each button of the toolbar
_OUTLIER_WEIGHT = 0.05  # the error is a mixture of two Gaussians
_OUTLIER_SIGMA_RATIO = 2.0
_MAX_DISTANCE_SIGMAS = 4.0
_MIN_PROBABILITY = 0.001
_MAX_CONTROL_COUNT = 40


class CandidateKind(Enum):
    """What the selection of a candidate does."""

    CONTROL = auto()  # acts at the centre of a control of another program
    BUTTON = auto()  # activates a button of the toolbar
    UNLISTED = auto()  # continues with the magnifier or the head pointer
    CANCEL = auto()


@dataclass(frozen=True)
class Candidate:
    """One hypothesis for the user's intention. Only a control or a button has a `target`."""

    kind: CandidateKind
    probability: float
    target: Target | None = None


def compute_posterior(
    point: GazePoint, controls: Sequence[Target], buttons: Sequence[Target], screen: Rect
) -> list[Candidate]:
    """Return the candidates for `point`, the likeliest first. One of them is always `UNLISTED`.

    All controls have the same prior, and the gaze is uniform within the intended one. Controls
    under `buttons` are left out.
    """
    radius_px = _MAX_DISTANCE_SIGMAS * point.sigma
    toolbar_left_px = min((button.left for button in buttons), default=screen.width)
    control_prior = (1 - _UNLISTED_PRIOR) / max(len(controls), 1)
    uncovered_controls = [control for control in controls if control.centre[0] < toolbar_left_px]
    weighted = [
        Candidate(kind, prior * _compute_likelihood(point, target), target)
        for kind, prior, targets in (
            (CandidateKind.CONTROL, control_prior, uncovered_controls),
            (CandidateKind.BUTTON, _BUTTON_PRIOR, buttons),
        )
        for target in targets
        if target.compute_distance_px(point) <= radius_px
    ]
    unlisted_likelihood = _compute_likelihood(point, replace(screen, width=toolbar_left_px))
    # The floor keeps the sum positive for a point that is far from everything.
    unlisted_weight = max(_UNLISTED_PRIOR * unlisted_likelihood, 1e-300)
    total = unlisted_weight + sum(candidate.probability for candidate in weighted)
    candidates = [
        replace(candidate, probability=candidate.probability / total)
        for candidate in _sort_by_probability(weighted)[:_MAX_CONTROL_COUNT]
        if candidate.probability / total >= _MIN_PROBABILITY
    ]
    # The controls that were left out can be reached only as an unlisted position.
    remainder = 1 - sum(candidate.probability for candidate in candidates)
    return _sort_by_probability([*candidates, Candidate(CandidateKind.UNLISTED, remainder)])


def _compute_likelihood(point: GazePoint, rect: Rect) -> float:
    outlier_point = GazePoint(
        point.x, point.y, _OUTLIER_SIGMA_RATIO * point.sigma, point.distance_px
    )
    inlier_probability = (1 - _OUTLIER_WEIGHT) * rect.compute_probability(point)
    outlier_probability = _OUTLIER_WEIGHT * rect.compute_probability(outlier_point)
    return (inlier_probability + outlier_probability) / (rect.width * rect.height)


def _sort_by_probability(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.probability)
