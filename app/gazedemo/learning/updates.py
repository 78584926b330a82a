"""Functions that derive a new profile from a saved one. None of them changes its arguments."""

import copy
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from gazecore import CalibrationError, Observation, Profile, Screen, calibrate
from gazecore.arrays import Array
from gazecore.calibration import Setup, TrialSamples, concatenate_trials
from gazecore.estimation import Model, create_observation

logger = logging.getLogger(__name__)

# Limits on a merged profile, relative to the calibration alone.
_MAX_ERROR_RATIO = 1.3
_ERROR_TOLERANCE_RAD = 0.015
_MIN_CONFIDENT_RATIO = 0.75


@dataclass(frozen=True, eq=False)
class LabelledSamples:
    """Observations, and the fixated pixel of `screen` for each, in shape (frame, 2)."""

    observations: list[Observation]
    targets_px: Array
    screen: Screen

    @classmethod
    def from_trials(cls, trials: Sequence[TrialSamples], screen: Screen) -> Self:
        """Return the samples of all `trials`."""
        return cls(*concatenate_trials(trials, screen), screen)

    def with_model(self, model: Model) -> LabelledSamples:
        """Return the samples as `model` observes them, because a fit cannot mix two models."""
        observations = [
            observation
            if observation.model is model
            else create_observation(model, observation.views, observation.background)
            for observation in self.observations
        ]
        return replace(self, observations=observations)

    def compute_error_px(self, profile: Profile) -> float:
        """Return the median error of `profile` on the samples, or infinity if there are none."""
        points = profile.locate_all(self.observations)
        errors_px = [
            math.dist((point.x, point.y), target_px)
            for point, target_px in zip(points, self.targets_px, strict=True)
        ]
        return float(np.median(errors_px or [math.inf]))

    def compute_held_out_error_px(self, profile: Profile) -> float:
        """Return the median held-out error at these targets, in `profile`'s latest session."""
        session_indices = profile.number_sessions()
        is_own_target = (profile.targets_px[:, None] == self.targets_px).all(axis=2).any(axis=1)
        rows = is_own_target & (session_indices == session_indices[-1])
        if not rows.any():
            return math.inf
        return float(np.median(profile.fit(self.observations[0].model).held_out_error_px[rows]))

    def count_confident_points(self, profile: Profile) -> int:
        """Return the number of samples that pass the default gate with `profile`."""
        return sum(point.is_confident() for point in profile.locate_all(self.observations))


@dataclass(frozen=True, eq=False)
class KeptCalibration:
    """A calibration that the user has accepted."""

    profile: Profile  # fitted without the validation targets
    samples: LabelledSamples  # of all targets
    validation_samples: LabelledSamples


def add_session(
    saved: Profile, samples: LabelledSamples, model: Model, is_from_use: bool = False
) -> Profile | None:
    """Return `saved` with `samples` as one more session, or None if it refuses them."""
    updated = copy.copy(_scale_profile(saved, samples.screen))
    if updated.find_mismatch(Setup(samples.screen.size_px)):
        return None
    observations = samples.with_model(model).observations
    try:
        is_accepted = updated.add_samples(observations, samples.targets_px, is_from_use)
    except CalibrationError as error:
        logger.info("the samples do not apply to the saved profile: %s", error)
        return None
    logger.info("a session of %d frames was accepted: %s", len(observations), is_accepted)
    return updated if is_accepted else None


def add_recentring(saved: Profile, samples: LabelledSamples, model: Model) -> Profile:
    """Return `saved` with `samples` as a session, or else recentred on their first target.

    A large shift at only two targets may be refused as a session, although it was confirmed.
    """
    if updated := add_session(saved, samples, model):
        return updated
    x, y = samples.targets_px[0]
    is_first_target = (samples.targets_px == (x, y)).all(axis=1)
    observations = compress(samples.with_model(model).observations, is_first_target)
    return _scale_profile(saved, samples.screen).recentred(observations, (x, y))


def refit_calibration(calibration: KeptCalibration, model: Model) -> Profile:
    """Return the calibration's profile, fitted to its validation targets too if that succeeds."""
    fresh = calibration.profile
    samples = calibration.samples.with_model(model)
    try:
        profile = calibrate(samples.observations, samples.targets_px, fresh.screen, fresh.eyes)
    except CalibrationError as error:
        logger.info("the validation targets were not added: %s", error)
        return fresh
    return profile.with_metadata(
        person=fresh.person,
        camera_name=fresh.camera_name,
        screen_name=fresh.screen_name,
        screen_origin_px=fresh.screen_origin_px,
    )


def merge_calibration(saved: Profile, calibration: KeptCalibration, model: Model) -> Profile | None:
    """Return `saved` with `calibration` added if that helps.

    Return None if the result is clearly worse than `calibration` alone.
    """
    fresh = calibration.profile
    saved = _scale_profile(saved, fresh.screen)
    if saved.find_mismatch(Setup(fresh.screen.size_px)):
        return None
    if saved.screen != fresh.screen:  # the user has entered other measurements
        saved = replace(saved, screen=fresh.screen)
    saved = saved.with_eyes(fresh.eyes)
    samples = calibration.samples.with_model(model)
    if merged := add_session(saved, samples, model):
        error_px = samples.compute_held_out_error_px(merged)
    else:  # perhaps because `saved` is more accurate without the samples
        merged = saved
        error_px = samples.compute_error_px(saved)
    fresh_fit = fresh.fit(model)
    tolerance_px = _ERROR_TOLERANCE_RAD * fresh_fit.held_out_points[:, 3].mean()
    max_error_px = _MAX_ERROR_RATIO * np.median(fresh_fit.held_out_error_px) + tolerance_px
    min_confident_count = _MIN_CONFIDENT_RATIO * samples.count_confident_points(fresh)
    is_confident = samples.count_confident_points(merged) >= min_confident_count
    return merged if error_px <= max_error_px and is_confident else None


def remove_use_samples(saved: Profile, model: Model) -> Profile | None:
    """Return `saved`, fitted without its samples from use, or None if it has none."""
    if not saved.use_sample_count:
        return None
    profile = saved.without_samples_from_use()
    profile.fit(model)
    return profile


def _scale_profile(saved: Profile, screen: Screen) -> Profile:
    """Follow a change in the resolution of the profile's own monitor."""
    return saved.scale_to_screen(Setup(screen.size_px, saved.screen_name))
