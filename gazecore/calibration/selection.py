"""Selects the frames that a calibration uses, and weights them.

A fixation here is a run of consecutive frames with the same target.
"""

import statistics
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazecore.arrays import Array, Indices
from gazecore.calibration.stability import find_oscillation_centre_rad, select_central_indices
from gazecore.errors import CalibrationError
from gazecore.estimation import Observation, compute_crop_checksum
from gazecore.geometry import UNREADABLE_SIGMA, Screen

# Neighbouring frames share most of their error, so more frames would add size and no accuracy.
MAX_FRAMES_PER_FIXATION = 6
MAX_FRAMES = 256  # of a profile with one session
MAX_PROFILE_FRAMES = 1024
MIN_TARGET_COUNT = 4
_MAX_TARGET_OVERHANG = 0.05  # beyond the screen's edge, in screen sizes
_MAX_TOTAL_WEIGHT = 100
_MAX_FOLD_COUNT = 16
_MAX_UNSAMPLED_FRAME_COUNT = 3000
_RUN_OFFSETS = range(-2, 3)  # neighbours reveal a blink, and replace an unreadable frame
_BLINK_SIGMA_RATIO = 1.5  # over a fixation's median σ̂: the lids are closing or opening


def is_readable(observation: Observation | None) -> bool:
    """Return whether `observation` has at least one open, visible eye."""
    if observation is None:
        return False
    return observation.network_output.min_sigma < UNREADABLE_SIGMA


def validate_targets(targets_px: ArrayLike, frame_count: int, screen: Screen) -> Array:
    """Return `targets_px` as an array. Raises `CalibrationError` unless each is on `screen`."""
    if frame_count == 0:
        raise CalibrationError("there are no observations to calibrate on")
    try:
        targets = np.array(targets_px, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise CalibrationError("each target must be a pair of numbers, x and y") from error
    if targets.shape != (frame_count, 2):
        raise CalibrationError(
            f"{frame_count} observations need {frame_count} targets as (x, y) pairs, "
            f"not an array of shape {targets.shape}"
        )
    is_on_screen = (abs(targets / screen.size_px - 0.5) <= 0.5 + _MAX_TARGET_OVERHANG).all(axis=1)
    if not is_on_screen.all():
        x, y = targets[~is_on_screen][0]
        raise CalibrationError(
            f"the target ({x:g}, {y:g}) is not on the "
            f"{screen.width_px:g}×{screen.height_px:g} screen"
        )
    return targets


def select_frames(
    observations: Sequence[Observation | None], targets_px: Array, max_count: int = MAX_FRAMES
) -> tuple[list[Observation], Array]:
    """Return a few readable frames of each fixation, and their targets."""
    rows = _subsample_rows(select_fixation_rows(observations, targets_px), max_count)
    return [*filter(None, (observations[row] for row in rows))], targets_px[rows]


def select_fixation_rows(
    observations: Sequence[Observation | None], targets_px: Array
) -> list[int]:
    """Return the ascending rows of a few readable frames of each fixation."""
    readable = {
        row: observation
        for row, observation in enumerate(observations)
        if observation and is_readable(observation)
    }
    selected_rows: list[int] = []
    for _, fixation_rows in groupby(readable, key=targets_px.tolist().__getitem__):
        sigmas = {row: readable[row].network_output.min_sigma for row in fixation_rows}
        max_sigma = _BLINK_SIGMA_RATIO * statistics.median(sigmas.values())
        open_rows = [row for row, sigma in sigmas.items() if sigma <= max_sigma]
        selected_rows += _subsample_fixation({row: readable[row] for row in open_rows})
    return selected_rows


def preselect_rows(targets_px: Array) -> Indices:
    """Return the ascending rows that are worth observing: of a long input, only a sample.

    It is a short run of frames around each row that `select_frames` takes if all are readable.
    """
    all_rows = np.arange(len(targets_px))
    if len(all_rows) <= _MAX_UNSAMPLED_FRAME_COUNT:
        return all_rows
    fixations = np.split(all_rows, np.flatnonzero(np.diff(number_fixations(targets_px))) + 1)
    candidates = [
        row for rows in fixations for row in _subsample_rows(rows.tolist(), MAX_FRAMES_PER_FIXATION)
    ]
    runs = np.add.outer(_subsample_rows(candidates, MAX_FRAMES), _RUN_OFFSETS)
    return np.intersect1d(runs, all_rows)


def number_fixations(targets_px: Array) -> Indices:
    """Return the index of each row's fixation."""
    return np.cumsum(np.diff(targets_px, axis=0, prepend=targets_px[:1]).any(axis=1))


def count_fixations(targets_px: Array) -> int:
    """Return the number of fixations in `targets_px`, which must not be empty."""
    return int(number_fixations(targets_px)[-1]) + 1


def compute_sample_weights(targets_px: Array) -> Array:
    """Return a weight for each row, such that a fixation counts as one sample."""
    fixation_indices = number_fixations(targets_px)
    weights = 1 / np.bincount(fixation_indices)[fixation_indices]
    return np.asarray(weights * min(1.0, _MAX_TOTAL_WEIGHT / weights.sum()))


def mask_untrained_frames(observations: Sequence[Observation]) -> NDArray[np.bool]:
    """Mark the frames that the model was not fine-tuned on, or all frames if there are none.

    Only their errors show what to expect of a new frame.
    """
    checksums = observations[0].model.training_checksums
    if not checksums:
        return np.ones(len(observations), bool)
    is_untrained = np.array(
        [compute_crop_checksum(frame.views.crops) not in checksums for frame in observations]
    )
    return is_untrained if is_untrained.any() else ~is_untrained


def split_target_folds(targets_px: Array) -> list[NDArray[Any]]:
    """Return row masks that never split a target: one for each target, unless there are many."""
    distinct, target_indices = np.unique(targets_px, axis=0, return_inverse=True)
    fold_count = min(len(distinct), _MAX_FOLD_COUNT)
    fold_indices = target_indices.ravel() * fold_count // len(distinct)
    return [fold_indices == fold for fold in range(fold_count)]


def _subsample_fixation(observations: dict[int, Observation]) -> list[int]:
    rows = list(observations)
    if len(rows) > MAX_FRAMES_PER_FIXATION:
        frames = list(observations.values())
        if (centre_rad := find_oscillation_centre_rad(frames)) is not None:
            indices = select_central_indices(frames, centre_rad, MAX_FRAMES_PER_FIXATION)
            return [rows[index] for index in indices]
    return _subsample_rows(rows, MAX_FRAMES_PER_FIXATION)


def _subsample_rows(rows: list[int], max_count: int) -> list[int]:
    count = min(len(rows), max_count)
    return [rows[(2 * index + 1) * len(rows) // (2 * count)] for index in range(count)]
