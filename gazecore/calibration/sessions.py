"""A profile's sessions: their record, the rows to keep, and the tests that an update must pass."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazecore.arrays import Array, Indices
from gazecore.calibration.selection import MIN_TARGET_COUNT, count_fixations
from gazecore.geometry import norm

_MAX_ERROR_RATIO = 0.8  # to the error of always predicting the mean target
_MIN_OFFSET_RAD = 0.03
_MIN_LOG_RATIO_STD = 0.1
_TOLERATED_LOG_RATIO = 0.05


class Session(NamedTuple):
    """A run of a profile's rows that were captured together."""

    frame_count: int
    is_from_use: bool = False  # labelled by clicks, and not by calibration targets


class ErrorMeasurement(NamedTuple):
    """The median error on a new session, before the profile learnt from it."""

    sample_count: int  # of fixations that the profile had been given until then
    error_rad: float


def number_session_rows(sessions: Sequence[Session]) -> Indices:
    """Return the index of each row's session."""
    return np.repeat(np.arange(len(sessions)), [session.frame_count for session in sessions])


def choose_rows_to_keep(
    sessions: Sequence[Session],
    targets_px: Array,
    ranked_rows: Indices,
    max_count: int,
    max_protected_count: int,
) -> Indices:
    """Return the first of `ranked_rows`, preferring those of the latest full calibration."""
    session_indices = number_session_rows(sessions)
    calibration_indices = [
        index
        for index, session in enumerate(sessions)
        if not session.is_from_use
        and count_fixations(targets_px[session_indices == index]) >= MIN_TARGET_COUNT
    ]
    is_protected = session_indices[ranked_rows] == max(calibration_indices, default=0)
    protected_first = [ranked_rows[is_protected][:max_protected_count], ranked_rows]
    rows, first_indices = np.unique(np.concatenate(protected_first), return_index=True)
    return np.sort(rows[first_indices.argsort()][:max_count])


def follows_targets(errors_px: Array, targets_px: Array) -> bool:
    """Return whether held-out `errors_px` are clearly less than those of a constant prediction."""
    constant_errors_px = norm(targets_px - targets_px.mean(axis=0))
    return bool(np.median(errors_px) < _MAX_ERROR_RATIO * np.median(constant_errors_px))


def is_significantly_worse(
    errors_px: Array, reference_errors_px: Array, distance_px: float
) -> bool:
    """Test paired errors: the increase must exceed about 10% by two standard errors."""
    # The offset bounds the ratio of two small errors.
    offset_px = max(float(np.median(reference_errors_px)), _MIN_OFFSET_RAD * distance_px)
    log_ratios = np.log((errors_px + offset_px) / (reference_errors_px + offset_px))
    standard_error = max(float(log_ratios.std()), _MIN_LOG_RATIO_STD) / math.sqrt(len(log_ratios))
    return bool(log_ratios.mean() - 2 * standard_error > _TOLERATED_LOG_RATIO)
