"""A person's labelled frames for fine-tuning, divided into training and held-out frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gazecore import Profile, Tracker, calibrate
from gazecore.arrays import Array
from gazecore.calibration import is_readable, split_target_folds
from gazecore.errors import DatasetError
from gazecore.estimation import Model, NormalisedEyes, create_observation
from gazecore.evaluation import evaluate_profile
from gazecore.recording import read_labelled_dataset
from gazetrain.data.datasets.recordings import convert_views, get_subject_name
from gazetrain.data.schema import DatasetType, Subject

_HELD_OUT_FOLDS = slice(1, None, 3)
_HELD_OUT_FRACTION_RANGE = (0.1, 0.3)  # of a profile's frames, when whole sessions are held out
_MIN_TARGET_COUNT = 9
_WRONG_LABEL_RATIO = 4.0  # of a frame's error to the median


@dataclass(frozen=True)
class PersonalData:
    """Frames of one screen. `profile` is calibrated on training frames alone."""

    subject_name: str
    profile: Profile
    training_views: Sequence[NormalisedEyes]
    training_targets_px: Array
    held_out_views: Sequence[NormalisedEyes]
    held_out_targets_px: Array
    dropped_views: Sequence[NormalisedEyes] = ()  # training frames with implausible labels

    @classmethod
    def read_directory(cls, directory: Path, tracker: Tracker) -> Self:
        """Read a recording or labelled stills, and hold out a third of the targets."""
        dataset = read_labelled_dataset(directory)
        all_observations = dataset.observe_frames(tracker)
        observations = [frame for frame in all_observations if frame and is_readable(frame)]
        targets_px = dataset.targets_px[[*map(is_readable, all_observations)]]
        is_held_out = _hold_out_targets(targets_px, str(directory))
        training = [observations[row] for row in np.flatnonzero(~is_held_out)]
        return cls(
            get_subject_name(dataset),
            calibrate(training, targets_px[~is_held_out], dataset.screen),
            [observation.views for observation in training],
            targets_px[~is_held_out],
            [observations[row].views for row in np.flatnonzero(is_held_out)],
            targets_px[is_held_out],
        )

    @classmethod
    def from_profile(cls, profile: Profile, model: Model) -> Self:
        """Hold out the latest sessions, or else a third of the targets. Drop wrong labels."""
        is_held_out = _hold_out_sessions(profile)
        if not is_held_out.any():
            is_held_out = _hold_out_targets(profile.targets_px, "the profile")
        errors_px = profile.fit(model).held_out_error_px
        is_plausible = errors_px < _WRONG_LABEL_RATIO * np.median(errors_px)
        training_rows = np.flatnonzero(is_plausible & ~is_held_out)
        held_out_rows = np.flatnonzero(is_plausible & is_held_out)
        training_profile = profile.select_rows(training_rows)
        return cls(
            "profile",
            training_profile,
            training_profile.views,
            training_profile.targets_px,
            [profile.views[row] for row in held_out_rows.tolist()],
            profile.targets_px[held_out_rows],
            [*compress(profile.views, ~is_plausible & ~is_held_out)],
        )

    def create_subject(self, model: Model) -> Subject:
        """Return the training frames as samples, labelled through the screen pose of `model`."""
        samples = convert_views(self.training_views, self.training_targets_px, self.profile, model)
        return Subject(self.subject_name, DatasetType.RECORDING, samples)

    def compute_held_out_errors_px(self, model: Model) -> Array:
        """Return the error of `model` on each held-out frame."""
        observations = [create_observation(model, views) for views in self.held_out_views]
        return evaluate_profile(self.profile, observations, self.held_out_targets_px).error_px


def _hold_out_targets(targets_px: Array, source_name: str) -> NDArray[np.bool]:
    target_count = len(np.unique(targets_px, axis=0))
    if target_count < _MIN_TARGET_COUNT:
        raise DatasetError(
            f"{source_name} has too few targets to hold some out: "
            f"it has {target_count} and needs {_MIN_TARGET_COUNT}"
        )
    return np.asarray(np.any(split_target_folds(targets_px)[_HELD_OUT_FOLDS], axis=0))


def _hold_out_sessions(profile: Profile) -> NDArray[np.bool]:
    """Return a mask of the latest sessions that fit the range, or of no row if they are too few."""
    session_indices = profile.number_sessions()
    min_fraction, max_fraction = _HELD_OUT_FRACTION_RANGE
    is_held_out = np.zeros(len(session_indices), bool)
    for session_index in np.unique(session_indices)[::-1]:
        candidate = is_held_out | (session_indices == session_index)
        if candidate.mean() <= max_fraction:
            is_held_out = candidate
        if is_held_out.mean() >= min_fraction:
            return is_held_out
    return np.zeros_like(is_held_out)
