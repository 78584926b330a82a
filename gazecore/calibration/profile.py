"""A person's calibration for one camera and screen."""

import copy
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gazecore.arrays import Array, Indices
from gazecore.calibration.fit_cache import FitCache
from gazecore.calibration.mirroring import MIRRORED_SCORE
from gazecore.calibration.multi_session import MultiSessionFit
from gazecore.calibration.profile_file import read_profile_fields, write_profile_fields
from gazecore.calibration.selection import (
    MAX_FRAMES,
    MAX_PROFILE_FRAMES,
    MIN_TARGET_COUNT,
    count_fixations,
    select_frames,
    validate_targets,
)
from gazecore.calibration.sessions import (
    ErrorMeasurement,
    Session,
    choose_rows_to_keep,
    follows_targets,
    is_significantly_worse,
    number_session_rows,
)
from gazecore.calibration.setup import EyeSelection, ProfileMismatch, Setup
from gazecore.calibration.solver import CalibrationFit
from gazecore.errors import CalibrationError, ProfileError
from gazecore.estimation import (
    NO_CAMERA_CHANGE,
    Background,
    CameraChange,
    Model,
    NormalisedEyes,
    Observation,
    align_observations,
    create_observation,
    measure_camera_change,
)
from gazecore.geometry import GazePoint, Screen, norm

_SCREEN_SIZE_TOLERANCE_PX = 2  # display scaling rounds a screen's size
_SCREEN_ASPECT_RATIO_TOLERANCE = 0.005
_ASPECT_RATIO_TOLERANCE = 0.02
_MAX_RECENTRING_ERROR_RAD = 0.3  # a larger error means that the person was looking elsewhere
_MAX_HISTORY_LENGTH = 500
_POSTURE_LOG_DISTANCE = 0.06  # the variation in distance that counts as ordinary posture
_UNMEASURED_ZOOM_SIGMA_GAIN = 3.0
_MEASURED_ZOOM_UNCERTAINTY = 0.04  # moving the camera itself also scales the background a little
_RECENTRED_ZOOM_SIGMA_GAIN = 0.7


@dataclass(eq=False, repr=False)
class Profile:
    """A person's calibration for one camera and screen. `calibrate` and `Profile.load` return one.

    It stores the calibration's eye crops, and fits them to each model on first use.

    Attributes
    ----------
    screen : Screen
        The screen in whose pixels the points are given.
    eyes : EyeSelection
        The eyes that determine the point.
    person, camera_name, screen_name : str
        Empty when unknown.
    screen_origin_px : tuple of int
        The screen's top left corner on the desktop.
    """

    screen: Screen
    views: Sequence[NormalisedEyes]
    targets_px: Array
    model_hash: str  # of the model that the person calibrated with
    recentring_frame_count: int = 0  # the last rows of `views` that come from a recentring
    person: str = ""
    camera_name: str = ""
    screen_name: str = ""
    screen_origin_px: tuple[int, int] = (0, 0)
    eyes: EyeSelection = EyeSelection.BOTH
    background: Background | None = None  # the reference for `measure_camera_change`
    recentring_zoom_uncertainty: float = 0.0  # see `compute_zoom_uncertainty`
    sessions: tuple[Session, ...] = ()  # of the rows before any recentring; by default one
    error_history: tuple[ErrorMeasurement, ...] = ()
    fixation_count: int = 0  # of all the fixations that `add_samples` has been given

    def __post_init__(self) -> None:
        self._aspect_ratios = {view.frame_size_px[0] / view.frame_size_px[1] for view in self.views}
        self._fits: dict[str, CalibrationFit] = {}
        self._fit_cache: FitCache | None = None
        latest_views = self.views[-self.recentring_frame_count :]  # all, without a recentring
        log_distances = [_compute_log_distance(view) for view in latest_views]
        self._log_distance_range = np.quantile(log_distances, (0.25, 0.75)).tolist()

    def locate(self, observation: Observation) -> GazePoint:
        """Return the unfiltered gaze point of one frame.

        A zoom, pan or mirror flip of the camera is reversed if the background shows it, and
        otherwise widens σ̂.

        Parameters
        ----------
        observation : Observation
            From `Tracker.observe`.

        Returns
        -------
        GazePoint
            Always finite: a blink has a large σ̂, and a look away lies off the screen.

        Raises
        ------
        TypeError
            If `observation` is None, as for a frame without a face.
        """
        if not isinstance(observation, Observation):
            raise TypeError(
                f"locate needs an observation of a face, not {type(observation).__name__}"
            )
        return self.locate_all([observation])[0]

    def locate_all(self, observations: Sequence[Observation]) -> list[GazePoint]:
        """Return `locate` of each of one model's `observations`, at a fraction of its cost."""
        if not observations:
            return []
        changes = [
            measure_camera_change(self.background, observation.background)
            for observation in observations
        ]
        points = self._locate_after_changes(observations, changes)
        for index, (observation, change) in enumerate(zip(observations, changes, strict=True)):
            if not self.matches_aspect_ratio(*observation.views.frame_size_px) or (
                change is None and self.score_mirroring(observation) < MIRRORED_SCORE
            ):
                points[index] = points[index].mark_unreliable()
        return points

    def locate_after_change(
        self, observation: Observation, change: CameraChange | None
    ) -> GazePoint:
        """Return the point with `change` reversed. If it is None, σ̂ covers a possible zoom."""
        return self._locate_after_changes([observation], [change])[0]

    def _locate_after_changes(
        self, observations: Sequence[Observation], changes: Sequence[CameraChange | None]
    ) -> list[GazePoint]:
        points = self.fit(observations[0].model).locate_all(
            change.undo(observation) if change else observation
            for observation, change in zip(observations, changes, strict=True)
        )
        return [*map(self._add_zoom_variance, points, observations, changes, strict=True)]

    def _add_zoom_variance(
        self, point: GazePoint, observation: Observation, change: CameraChange | None
    ) -> GazePoint:
        position_px = point.x, point.y
        # A zoom scales the point about the camera, or about the target of a later recentring.
        if change is None:
            uncertainty = _UNMEASURED_ZOOM_SIGMA_GAIN * self.compute_zoom_uncertainty(observation)
        else:
            uncertainty = 0.0 if change == NO_CAMERA_CHANGE else _MEASURED_ZOOM_UNCERTAINTY
        camera_px = self.fit(observation.model).camera_px.tolist()
        variance_px2 = (uncertainty * math.dist(position_px, camera_px)) ** 2
        if self.recentring_zoom_uncertainty:
            uncertainty = _RECENTRED_ZOOM_SIGMA_GAIN * self.recentring_zoom_uncertainty
            variance_px2 += (uncertainty * math.dist(position_px, self.targets_px[-1])) ** 2
        return GazePoint(*position_px, math.sqrt(point.sigma**2 + variance_px2), point.distance_px)

    def compute_zoom_uncertainty(self, observation: Observation) -> float:
        """Return the log change in face size that posture does not explain, or 0.

        It is relative to the latest recentring, or else to the calibration. Without the
        background, a lean and a zoom are indistinguishable.
        """
        low, high = self._log_distance_range
        log_distance = _compute_log_distance(observation.views)
        return max(max(low - log_distance, log_distance - high) - _POSTURE_LOG_DISTANCE, 0.0)

    def score_mirroring(self, observation: Observation) -> float:
        """Return `MirrorDetector.score_observation` for this profile."""
        return self.fit(observation.model).mirror_detector.score_observation(observation)

    @property
    def is_mirrored(self) -> bool:
        """Whether the calibration's frames were mirrored. False until the profile is fitted."""
        return any(fit.is_mirrored for fit in [*self._fits.values()])

    def matches_aspect_ratio(self, width_px: int, height_px: int) -> bool:
        """Return False for frames from another camera, or of another part of its view."""
        return any(
            math.isclose(width_px / height_px, aspect_ratio, rel_tol=_ASPECT_RATIO_TOLERANCE)
            for aspect_ratio in self._aspect_ratios
        )

    def find_mismatch(
        self, setup: Setup, frame_size_px: tuple[int, int] | None = None
    ) -> ProfileMismatch | None:
        """Return why the profile does not apply to `setup` and `frame_size_px`, or None."""
        screen_size_px = setup.screen_size_px or self.screen.size_px
        if math.dist(screen_size_px, self.screen.size_px) > _SCREEN_SIZE_TOLERANCE_PX:
            return ProfileMismatch.SCREEN
        if self.screen_name and setup.screen_name not in ("", self.screen_name):
            return ProfileMismatch.SCREEN
        if self.camera_name and setup.camera_name not in ("", self.camera_name):
            return ProfileMismatch.CAMERA
        if frame_size_px and not self.matches_aspect_ratio(*frame_size_px):
            return ProfileMismatch.ASPECT_RATIO
        return None

    def check_setup(self, setup: Setup) -> None:
        """Raise `ProfileError` if the profile is for another screen or camera than `setup`."""
        match self.find_mismatch(setup):
            case ProfileMismatch.SCREEN:
                expected = _describe_screen(self.screen_name, self.screen.size_px)
                actual = _describe_screen(setup.screen_name, setup.screen_size_px)
                raise ProfileError(f"the profile is for another screen: {expected}, not {actual}")
            case ProfileMismatch.CAMERA:
                raise ProfileError(
                    f"the profile is for another camera: {self.camera_name}, "
                    f"not {setup.camera_name}"
                )

    def with_metadata(
        self,
        *,
        person: str | None = None,
        camera_name: str | None = None,
        screen_name: str | None = None,
        screen_origin_px: tuple[int, int] | None = None,
    ) -> Profile:
        """Return a copy with the arguments that are not None. It shares this profile's fits."""
        profile = copy.copy(self)
        profile.person = self.person if person is None else person
        profile.camera_name = self.camera_name if camera_name is None else camera_name
        profile.screen_name = self.screen_name if screen_name is None else screen_name
        profile.screen_origin_px = screen_origin_px or self.screen_origin_px
        return profile

    def scale_to_screen(self, setup: Setup) -> Profile:
        """Return a copy in the pixels of `setup`'s screen, after a change of its scaling.

        Otherwise return this profile. The screen must have the same name and aspect ratio.
        """
        size_px = setup.screen_size_px
        if not size_px or not self.screen_name or setup.screen_name != self.screen_name:
            return self
        if self.find_mismatch(Setup(size_px)) is None:
            return self
        scale_x, scale_y = np.divide(size_px, self.screen.size_px)
        if not math.isclose(scale_x, scale_y, rel_tol=_SCREEN_ASPECT_RATIO_TOLERANCE):
            return self
        screen = replace(self.screen, width_px=size_px[0], height_px=size_px[1])
        return replace(self, screen=screen, targets_px=self.targets_px * (scale_x, scale_y))

    def with_eyes(self, eyes: EyeSelection) -> Profile:
        """Return a copy that uses `eyes`. It is fitted again on first use."""
        return self if eyes is self.eyes else replace(self, eyes=eyes)

    def compute_error_rad(
        self, observations: Iterable[Observation], target_px: tuple[float, float]
    ) -> float:
        """Return the median error of `observations`, or infinity if there are none."""
        errors_rad = [
            math.dist((point.x, point.y), target_px) / point.distance_px
            for point in self.locate_all([*observations])
        ]
        return float(np.median(errors_rad or [math.inf]))

    def recentred(
        self, observations: Iterable[Observation | None], target_px: tuple[float, float]
    ) -> Profile:
        """Return a copy that is corrected by one fixation, which replaces any earlier recentring.

        Parameters
        ----------
        observations : iterable of Observation or None
            The frames of the fixation.
        target_px : tuple of float
            The (x, y) pixel that the person fixated.

        Raises
        ------
        CalibrationError
            If no frame is readable, the frames are from another camera, or the gaze was more
            than 17° from the target.
        """
        candidates = list(observations)
        selected, targets_px = select_frames(candidates, np.tile(target_px, (len(candidates), 1)))
        if not selected:
            raise CalibrationError("recentring needs a face with open, readable eyes")
        self._check_aspect_ratio(selected)
        if not self.compute_error_rad(selected, target_px) < _MAX_RECENTRING_ERROR_RAD:
            raise CalibrationError("the gaze was far from the target: try again, or calibrate")

        kept_count = len(self.views) - self.recentring_frame_count
        calibration = replace(
            self,
            views=self.views[:kept_count],
            targets_px=self.targets_px[:kept_count],
            recentring_frame_count=0,
        )
        zoom_uncertainty = 0.0
        if measure_camera_change(self.background, selected[-1].background) is None:
            if np.median([*map(self.score_mirroring, selected)]) < MIRRORED_SCORE:
                raise CalibrationError("the camera's mirroring has changed: calibrate again")
            zoom_uncertainty = calibration.compute_zoom_uncertainty(selected[-1])
        aligned = align_observations(selected, self.background)
        profile = replace(
            calibration,
            views=[*calibration.views, *(observation.views for observation in aligned)],
            targets_px=np.vstack([calibration.targets_px, targets_px]),
            recentring_frame_count=len(aligned),
            recentring_zoom_uncertainty=zoom_uncertainty,
        )
        profile.fit(selected[0].model)
        return profile

    def fit(self, model: Model, observations: Sequence[Observation] = ()) -> CalibrationFit:
        """Return the cached fit for `model`. `observations` are its results on `views`."""
        fits = self._fits
        if model.hash in fits:
            return fits[model.hash]
        kernel_model = None
        if self._fit_cache and self._fit_cache.model_hash == model.hash:
            observations = self._fit_cache.create_observations(model, self.views)
            kernel_model = self._fit_cache.kernel_model
        observations = observations or [create_observation(model, view) for view in self.views]
        inputs = observations, self.targets_px, self.screen, self.recentring_frame_count, self.eyes
        if len(self.sessions) > 1:
            fits[model.hash] = fit = MultiSessionFit(*inputs, self.number_sessions(), kernel_model)
            outputs = [observation.network_output for observation in observations]
            self._fit_cache = FitCache(model.hash, outputs, fit.kernel_model)
        else:
            fits[model.hash] = CalibrationFit(*inputs)
        return fits[model.hash]

    @property
    def use_sample_count(self) -> int:
        """The number of stored frames that were learnt from use."""
        return sum(session.frame_count for session in self.sessions if session.is_from_use)

    def without_samples_from_use(self) -> Profile:
        """Return a copy with only the calibrations' frames, and without the error history."""
        is_from_use = np.array([session.is_from_use for session in self._list_sessions()])
        rows = np.flatnonzero(~is_from_use[self.number_sessions()])
        return replace(self.select_rows(rows), error_history=(), fixation_count=0)

    def add_samples(
        self,
        observations: Iterable[Observation | None],
        targets_px: ArrayLike,
        is_from_use: bool = False,
    ) -> bool:
        """Learn from the labelled frames of one more session, in place. `save` keeps them.

        A profile holds at most 1,024 frames, and drops mislabelled and redundant ones first.

        Parameters
        ----------
        observations : iterable of Observation or None
            One for each frame. Frames without a face or with unreadable eyes are left out.
        targets_px : array_like, shape (frame, 2)
            The (x, y) pixel that the person fixated in each frame. A minority may be wrong.
        is_from_use : bool, optional
            Marks the frames for `without_samples_from_use`.

        Returns
        -------
        bool
            False if the profile is unchanged: no frame was usable, the gaze did not follow the
            targets, or the update made held-out samples worse.

        Raises
        ------
        CalibrationError
            If the targets do not match the observations or the screen, or the frames are from
            another camera.
        """
        candidates = list(observations)
        kept_count = min(len(self.views), MAX_PROFILE_FRAMES - MAX_FRAMES)
        selected, targets = select_frames(
            candidates,
            validate_targets(targets_px, len(candidates), self.screen),
            MAX_PROFILE_FRAMES - kept_count,
        )
        if not selected:
            return False
        self._check_aspect_ratio(selected)
        fit = self.fit(selected[0].model)
        kept_rows = choose_rows_to_keep(
            self._list_sessions(),
            self.targets_px,
            fit.rank_samples(),
            MAX_PROFILE_FRAMES - len(selected),
            MAX_FRAMES,
        )
        background = self.background
        if measure_camera_change(background, selected[-1].background) is None:
            background = selected[-1].background or background
        aligned = align_observations(selected, background)
        points = np.array([(p.x, p.y, p.distance_px) for p in fit.locate_all(aligned)])
        prior_errors_px = norm(points[:, :2] - targets)
        fixation_count = self.fixation_count or count_fixations(self.targets_px)
        measurement = ErrorMeasurement(
            fixation_count, float(np.median(prior_errors_px / points[:, 2]))
        )
        kept = self.select_rows(kept_rows)
        updated = replace(
            kept,
            views=[*kept.views, *(observation.views for observation in aligned)],
            targets_px=np.vstack([kept.targets_px, targets]),
            background=background,
            sessions=(*kept.sessions, Session(len(aligned), is_from_use)),
            error_history=(*self.error_history, measurement)[-_MAX_HISTORY_LENGTH:],
            fixation_count=fixation_count + count_fixations(targets),
        )
        updated_observations = [*(fit.observations[row] for row in kept_rows), *aligned]
        errors_px = updated.fit(selected[0].model, updated_observations).held_out_error_px
        old_errors_px, new_errors_px = np.split(errors_px, [len(kept_rows)])
        distance_px = points[:, 2].mean()
        has_target_spread = len(np.unique(targets, axis=0)) >= MIN_TARGET_COUNT
        if (
            is_significantly_worse(old_errors_px, fit.held_out_error_px[kept_rows], distance_px)
            or is_significantly_worse(new_errors_px, prior_errors_px, distance_px)
            or (has_target_spread and not follows_targets(new_errors_px, targets))
        ):
            return False
        vars(self).update(vars(updated))
        return True

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the profile atomically: after a crash, `path` holds the old or the new one.

        Raises
        ------
        OutputError
            If the file cannot be written.
        """
        write_profile_fields(Path(path), vars(self), self._fit_cache)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Profile:
        """Read a profile of this or any earlier format.

        Raises
        ------
        ProfileError
            If the file is missing, damaged, or from a newer release.
        """
        fields, fit_cache = read_profile_fields(Path(path))
        profile = cls(**fields)
        profile._fit_cache = fit_cache
        return profile

    def _check_aspect_ratio(self, observations: Iterable[Observation]) -> None:
        if not all(self.matches_aspect_ratio(*frame.views.frame_size_px) for frame in observations):
            raise CalibrationError("the profile was made with another camera: calibrate again")

    def _list_sessions(self) -> list[Session]:
        """Return the sessions of all rows. A recentring is a session of its own."""
        sessions = list(self.sessions) or [Session(len(self.views) - self.recentring_frame_count)]
        if self.recentring_frame_count:
            sessions.append(Session(self.recentring_frame_count))
        return sessions

    def number_sessions(self) -> Indices:
        """Return the index of each row's session."""
        return number_session_rows(self._list_sessions())

    def select_rows(self, rows: Indices) -> Profile:
        """Return a copy with the ascending `rows`, in which a recentring is an ordinary session."""
        sessions = self._list_sessions()
        frame_counts = np.bincount(self.number_sessions()[rows], minlength=len(sessions)).tolist()
        return replace(
            self,
            views=[self.views[row] for row in rows],
            targets_px=self.targets_px[rows],
            recentring_frame_count=0,
            recentring_zoom_uncertainty=0.0,
            sessions=tuple(
                session._replace(frame_count=frame_count)
                for session, frame_count in zip(sessions, frame_counts, strict=True)
                if frame_count
            ),
        )


def _compute_log_distance(view: NormalisedEyes) -> float:
    return math.log(sum(view.cameras.distance_mm.tolist()) / 2)


def _describe_screen(name: str, size_px: tuple[float, float] | None) -> str:
    size = "{:g}×{:g} px".format(*size_px) if size_px else ""
    return f"{name} {size}".strip()
