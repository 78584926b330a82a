"""Checks calibration samples, and fits a profile to them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gazecore.arrays import Array
from gazecore.calibration.profile import Profile
from gazecore.calibration.selection import (
    MAX_FRAMES,
    MAX_PROFILE_FRAMES,
    MIN_TARGET_COUNT,
    select_frames,
    validate_targets,
)
from gazecore.calibration.sessions import Session, follows_targets
from gazecore.calibration.setup import EyeSelection
from gazecore.errors import CalibrationError
from gazecore.estimation import Observation, align_observations
from gazecore.geometry import GazePoint, Screen

_MIN_TARGET_STD = 0.04  # in every direction, in screen sizes


@dataclass
class CalibrationData:
    """Observations with the target of each, in capture order. None is a frame without a face."""

    observations: list[Observation | None] = field(default_factory=list)
    targets_px: list[tuple[float, float]] = field(default_factory=list)
    session_starts: list[int] = field(default_factory=list)  # row indices, except the first

    def start_session(self) -> None:
        """Mark the following samples as taken at another time, perhaps in another posture."""
        if self.observations:
            self.session_starts.append(len(self.observations))

    def add_sample(self, observation: Observation | None, target_px: tuple[float, float]) -> None:
        """Append one frame."""
        self.observations.append(observation)
        self.targets_px.append(target_px)


@dataclass(frozen=True)
class CalibrationResult:
    """A fitted profile, and for each usable target the median point of a fit without it."""

    profile: Profile
    held_out_points: dict[tuple[float, float], GazePoint]

    @property
    def mean_error_px(self) -> float:
        """The mean distance from each held-out point to its target."""
        pairs = self.held_out_points.items()
        return float(np.mean([math.dist(target, (point.x, point.y)) for target, point in pairs]))


def fit_calibration(
    data: CalibrationData, screen: Screen, eyes: EyeSelection = EyeSelection.BOTH
) -> CalibrationResult:
    """Fit a profile to `data` as `calibrate` does, and estimate its error at each target."""
    profile = _fit_profile(data.observations, data.targets_px, data.session_starts, screen, eyes)
    fit = profile.fit(next(filter(None, data.observations)).model)
    held_out_points = {}
    for x, y in np.unique(profile.targets_px, axis=0).tolist():
        rows = (profile.targets_px == (x, y)).all(axis=1)
        held_out_points[x, y] = GazePoint(*np.median(fit.held_out_points[rows], axis=0).tolist())
    return CalibrationResult(profile, held_out_points)


def calibrate(
    observations: Iterable[Observation | None],
    targets_px: ArrayLike,
    screen: Screen,
    eyes: EyeSelection = EyeSelection.BOTH,
) -> Profile:
    """Fit a profile to frames in which the person fixated known targets.

    Parameters
    ----------
    observations : iterable of Observation or None
        One for each frame. Frames without a face or with unreadable eyes are left out.
    targets_px : array_like, shape (frame, 2)
        The (x, y) pixel that the person fixated in each frame.
    screen : Screen
        The screen that showed the targets.
    eyes : EyeSelection, optional
        The eyes to use. A person with a squint selects the one that fixates.

    Raises
    ------
    CalibrationError
        If fewer than four targets have readable frames, the targets are collinear or off the
        screen, or the gaze did not follow them.
    """
    return _fit_profile(list(observations), targets_px, [], screen, eyes)


def _fit_profile(
    observations: Sequence[Observation | None],
    targets_px: ArrayLike,
    session_starts: Sequence[int],
    screen: Screen,
    eyes: EyeSelection,
) -> Profile:
    all_targets = validate_targets(targets_px, len(observations), screen)
    max_count = min(MAX_FRAMES, max(MAX_PROFILE_FRAMES // (len(session_starts) + 1), 1))
    sessions = [
        select_frames(observations[start:end], all_targets[start:end], max_count)
        for start, end in pairwise([0, *session_starts, len(observations)])
    ][-MAX_PROFILE_FRAMES:]
    selected = [observation for frames, _ in sessions for observation in frames]
    targets = np.concatenate([session_targets for _, session_targets in sessions])
    _check_target_coverage(np.unique(targets, axis=0), screen)
    model = selected[0].model
    background = selected[-1].background
    aligned = align_observations(selected, background)
    profile = Profile(
        screen,
        [observation.views for observation in aligned],
        targets,
        model.hash,
        eyes=eyes,
        background=background,
        sessions=tuple(Session(len(frames)) for frames, _ in sessions if frames),
    )
    if not follows_targets(profile.fit(model, aligned).held_out_error_px, targets):
        raise CalibrationError(
            "the gaze did not follow the targets: look at each one, with the eyes well lit"
        )
    return profile


def _check_target_coverage(distinct_targets_px: Array, screen: Screen) -> None:
    if len(distinct_targets_px) < MIN_TARGET_COUNT:
        raise CalibrationError(
            f"calibration needs a face with open, readable eyes at {MIN_TARGET_COUNT} or more "
            f"different targets, and has that at {len(distinct_targets_px)}"
        )
    covariance = np.cov(distinct_targets_px / screen.size_px, rowvar=False)
    if np.linalg.eigvalsh(covariance)[0] < _MIN_TARGET_STD**2:
        raise CalibrationError(
            "the targets lie along one line or close together: spread them over the screen, "
            "and give them in pixels"
        )
