"""Turns a frame into an observation: face landmarks, eye crops, networks and blink detection."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Self

import cv2
import numpy as np

from gazecore.arrays import Image
from gazecore.estimation.background import Background, BackgroundTracker
from gazecore.estimation.blink import BlinkDetector
from gazecore.estimation.model import Model
from gazecore.estimation.normalisation import NormalisedEyes, normalise_eyes
from gazecore.estimation.observation import Observation, create_observation
from gazecore.estimation.stage_timer import Stage, StageTimer
from gazecore.face import FaceLandmarks, FaceTracker
from gazecore.geometry import UNREADABLE_SIGMA
from gazecore.storage import check_image_size

_HIGH_SIGMA = 0.045
_HIGH_SIGMA_TIMEOUT_S = 10.0
_UNREADABLE_TIMEOUT_S = 1.0
_MAX_LOOKAHEAD_PROGRESS = 0.999  # below 1 by more than the rounding error of a sum
# A frame is upside down if rotating it gives a σ̂ below both of these.
_MAX_ROTATED_SIGMA = 0.1
_MAX_ROTATED_SIGMA_RATIO = 0.65


class Tracker:
    """Estimates gaze rays from frames. Use a tracker from one thread at a time.

    Creating one calls `cv2.setNumThreads(1)`. It is a context manager.

    Parameters
    ----------
    model : path or Model, optional
        A model file, or another tracker's `model`. The default is the shipped model.
    timer : StageTimer, optional
        Receives the duration of each stage.

    Raises
    ------
    ModelError
        If the model file cannot be read.
    """

    def __init__(
        self, model: str | os.PathLike[str] | Model | None = None, timer: StageTimer | None = None
    ) -> None:
        cv2.setNumThreads(1)  # on images this small, more threads mostly spin
        self.model = model if isinstance(model, Model) else Model.load(model)
        self.timer = timer or StageTimer()
        self.face_tracker = FaceTracker()
        self._blink_detector = BlinkDetector()
        self._background_tracker = BackgroundTracker()
        self._is_upside_down = False
        self._previous_t_s = -math.inf
        # The elapsed fraction of the high-σ̂ timeout. At 1.0, face detection runs again.
        self._redetection_progress = 0.0

    def observe(self, frame_bgr: Image, t: float | None = None) -> Observation | None:
        """Estimate the user's gaze in one frame.

        Parameters
        ----------
        frame_bgr : ndarray of uint8, shape (height, width, 3)
            The image, in OpenCV's channel order.
        t : float, optional
            The time of a video frame in seconds; the face is then tracked from the previous
            frame. Without it the frame is a still, independent of earlier calls.

        Returns
        -------
        Observation or None
            None if the frame shows no face.

        Raises
        ------
        TypeError, ValueError
            If `frame_bgr` has another type or shape, or `t` is not finite.
        """
        _check_frame(frame_bgr)
        if not (t is None or math.isfinite(t)):
            raise ValueError(f"t must be a number of seconds, not {t}")
        self.timer.start_frame()
        if t is not None:
            return self._observe_video_frame(frame_bgr, t)
        observation, _ = self._observe_still(frame_bgr)
        if observation is None:
            return None
        background = Background(frame_bgr, observation.views.eyes_px)
        self.timer.end_stage(Stage.FACE)
        return replace(observation, background=background)

    def track_eyes(self, frame_bgr: Image, t_s: float) -> NormalisedEyes | None:
        """Return the model's input for a video frame: the first stage of `observe`."""
        face = self.face_tracker.track_face(frame_bgr, t_s, self._is_upside_down)
        return self._crop_eyes(frame_bgr, face)

    def complete_observation(
        self, frame_bgr: Image, t_s: float, observation: Observation | None
    ) -> Observation | None:
        """Return a video frame's result, from the model's `observation` of `track_eyes`' result."""
        sigma = _get_best_sigma(observation)
        if self._advance_redetection(sigma, t_s):
            still, is_upside_down = self._observe_still(frame_bgr)
            if sigma > UNREADABLE_SIGMA:
                self.face_tracker.request_detection()
            if _get_best_sigma(still) < UNREADABLE_SIGMA and is_upside_down != self._is_upside_down:
                self._is_upside_down = is_upside_down
                self.face_tracker.request_detection()
                return self._observe_video_frame(frame_bgr, t_s)
        if observation is None:
            return None
        observation = self.apply_blink(observation, t_s)
        views = observation.views
        background = self._background_tracker.track_background(frame_bgr, views.eyes_px, t_s)
        self.timer.end_stage(Stage.FACE)
        return Observation(views, observation.network_output, self.model, background)

    def can_track_ahead(self, pending_times_s: Iterable[float]) -> bool:
        """Return whether `track_eyes` is independent of the frames at `pending_times_s`.

        Those still await `complete_observation`, in which a high σ̂ can restart face detection.
        """
        steps_s = [end - start for start, end in pairwise([self._previous_t_s, *pending_times_s])]
        max_progress = self._redetection_progress + sum(steps_s) / _UNREADABLE_TIMEOUT_S
        return min(steps_s, default=0) >= 0 and max_progress < _MAX_LOOKAHEAD_PROGRESS

    def apply_blink(self, observation: Observation, t_s: float) -> Observation:
        """Return `BlinkDetector.apply_blink` for this tracker's video."""
        return self._blink_detector.apply_blink(observation, t_s)

    def observe_recorded(
        self, views: NormalisedEyes, t_s: float, background: Background | None = None
    ) -> Observation:
        """Estimate the gaze in a recorded video frame, of which only `views` was stored."""
        self.timer.start_frame()
        observation = create_observation(self.model, views, background)
        self.timer.end_stage(Stage.NETWORKS)
        return self.apply_blink(observation, t_s)

    def close(self) -> None:
        """Release the face networks."""
        self.face_tracker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _observe_video_frame(self, frame_bgr: Image, t_s: float) -> Observation | None:
        observation = self._run_model(self.track_eyes(frame_bgr, t_s))
        return self.complete_observation(frame_bgr, t_s, observation)

    def _advance_redetection(self, sigma: float, t_s: float) -> bool:
        """Return True if σ̂ has been high for a whole timeout, or if time has gone backwards."""
        elapsed_s = t_s - self._previous_t_s
        self._previous_t_s = t_s
        if sigma <= _HIGH_SIGMA:
            self._redetection_progress = 0.0
            return False
        timeout_s = _UNREADABLE_TIMEOUT_S if sigma > UNREADABLE_SIGMA else _HIGH_SIGMA_TIMEOUT_S
        self._redetection_progress += elapsed_s / timeout_s
        if 0 <= self._redetection_progress < 1:
            return False
        self._redetection_progress = 0.0
        return True

    def _observe_still(self, frame_bgr: Image) -> tuple[Observation | None, bool]:
        """Also return whether the frame is upside down. The mesh fits either way, so σ̂ decides."""
        upright = self._detect_and_observe(frame_bgr, upside_down=False)
        upright_sigma = _get_best_sigma(upright)
        if upright_sigma > _HIGH_SIGMA:
            rotated = self._detect_and_observe(frame_bgr, upside_down=True)
            max_sigma = min(_MAX_ROTATED_SIGMA_RATIO * upright_sigma, _MAX_ROTATED_SIGMA)
            if _get_best_sigma(rotated) < max_sigma:
                return rotated, True
        return upright, False

    def _detect_and_observe(self, frame_bgr: Image, upside_down: bool) -> Observation | None:
        face = self.face_tracker.detect_face(frame_bgr, upside_down)
        return self._run_model(self._crop_eyes(frame_bgr, face))

    def _crop_eyes(self, frame_bgr: Image, face: FaceLandmarks | None) -> NormalisedEyes | None:
        self.timer.end_stage(Stage.FACE)
        if face is None:
            return None
        views = normalise_eyes(frame_bgr, face)
        self.timer.end_stage(Stage.CROPS)
        return views

    def _run_model(self, views: NormalisedEyes | None) -> Observation | None:
        if views is None:
            return None
        observation = create_observation(self.model, views)
        self.timer.end_stage(Stage.NETWORKS)
        return observation


def _get_best_sigma(observation: Observation | None) -> float:
    return observation.network_output.min_sigma if observation else math.inf


def _check_frame(frame: object) -> None:
    requirement = "a frame must be a BGR array of uint8 with shape (height, width, 3)"
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"{requirement}, not {type(frame).__name__}")
    if frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
        raise ValueError(f"{requirement}, not {frame.dtype} with shape {frame.shape}")
    check_image_size("the frame", frame.shape[1], frame.shape[0], ValueError)
