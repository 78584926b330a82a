"""Predicts gaze points for labelled frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazecore.arrays import Array, Indices
from gazecore.calibration import (
    EyeSelection,
    Profile,
    calibrate,
    is_readable,
    number_fixations,
    select_fixation_rows,
    split_target_folds,
)
from gazecore.estimation import Observation
from gazecore.geometry import GazePoint, Screen, norm

_NO_POINT = GazePoint(np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class GazePredictions:
    """Gaze points and their targets, with one row for each frame.

    A frame without a face has NaN in `points_px`, `sigma_px` and `distance_px`.
    """

    targets_px: Array
    points_px: Array
    sigma_px: Array
    distance_px: Array
    is_readable: NDArray[np.bool]  # False without a face, and for closed or occluded eyes
    is_confident: NDArray[np.bool]  # `GazePoint.is_confident` at the default threshold
    fixation_indices: Indices  # equal for consecutive frames with one target

    @classmethod
    def from_points(
        cls, points: Sequence[GazePoint | None], targets_px: Array, is_readable: Sequence[bool]
    ) -> GazePredictions:
        """Tabulate `points`, in which None is a frame without a face."""
        filled_points = [point or _NO_POINT for point in points]
        return cls(
            targets_px=targets_px,
            points_px=np.reshape([(point.x, point.y) for point in filled_points], (-1, 2)),
            sigma_px=np.array([point.sigma for point in filled_points]),
            distance_px=np.array([point.distance_px for point in filled_points]),
            is_readable=np.array(is_readable, bool),
            is_confident=np.array([bool(point and point.is_confident()) for point in points], bool),
            fixation_indices=number_fixations(targets_px),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[GazePredictions]) -> GazePredictions:
        """Join `parts`, renumbering their fixations so that none spans two parts."""
        columns = {name: [getattr(part, name) for part in parts] for name in vars(parts[0])}
        offsets = np.cumsum([0, *(part.fixation_indices.max() + 1 for part in parts[:-1])])
        columns["fixation_indices"] = [
            part.fixation_indices + offset for part, offset in zip(parts, offsets, strict=True)
        ]
        return cls(**{name: np.concatenate(arrays) for name, arrays in columns.items()})

    def __len__(self) -> int:
        return len(self.targets_px)

    @property
    def error_px(self) -> Array:
        """The distance from each point to its target."""
        return norm(self.points_px - self.targets_px)

    @property
    def has_face(self) -> NDArray[np.bool]:
        """Whether each frame has a point."""
        return np.isfinite(self.sigma_px)

    def select_rows(self, rows: NDArray[Any] | slice) -> GazePredictions:
        """Return the frames that `rows` selects: a mask, indices or a slice."""
        return GazePredictions(**{name: column[rows] for name, column in vars(self).items()})


def evaluate_profile(
    profile: Profile, observations: Sequence[Observation | None], targets_px: Array
) -> GazePredictions:
    """Locate every observation with `profile`."""
    return _locate_observations(
        [(profile, np.ones(len(observations), bool))], observations, targets_px
    )


def cross_validate_targets(
    observations: Sequence[Observation | None],
    targets_px: Array,
    screen: Screen,
    eyes: EyeSelection = EyeSelection.BOTH,
) -> GazePredictions:
    """Locate each observation with a calibration from which its target is held out."""
    # Unreadable frames stay, so that `calibrate` can report them.
    is_selected = ~np.fromiter(map(is_readable, observations), bool)
    is_selected[select_fixation_rows(observations, targets_px)] = True
    folds = []
    for is_held_out in split_target_folds(targets_px):
        mask = is_selected & ~is_held_out
        profile = calibrate(compress(observations, mask), targets_px[mask], screen, eyes)
        folds.append((profile, is_held_out))
    return _locate_observations(folds, observations, targets_px)


def _locate_observations(
    folds: Sequence[tuple[Profile, NDArray[np.bool]]],
    observations: Sequence[Observation | None],
    targets_px: Array,
) -> GazePredictions:
    """Locate the rows in each fold's mask with that fold's profile."""
    points_by_row: dict[int, GazePoint] = {}
    for profile, mask in folds:
        detected = {row: frame for row, frame in compress(enumerate(observations), mask) if frame}
        points_by_row.update(zip(detected, profile.locate_all([*detected.values()]), strict=True))
    points = [points_by_row.get(row) for row in range(len(observations))]
    return GazePredictions.from_points(points, targets_px, list(map(is_readable, observations)))
