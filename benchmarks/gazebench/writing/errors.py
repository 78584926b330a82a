"""The product's errors and σ̂ on real faces, each from a calibration in the same session."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from gazebench.grid import evaluate_within_sessions
from gazebench.grid_dataset import observe_grid
from gazebench.learning import PATCH_SCREEN, compute_patch_targets, observe_patches
from gazecore import GazePoint, Tracker, calibrate
from gazecore.arrays import Array, Indices
from gazecore.evaluation import GazePredictions, evaluate_profile
from gazecore.geometry import norm

_NEAREST_FRAME_COUNT = 4
_CALIBRATION_FRAME_COUNT = 16
_TEST_FRAME_COUNT = 48
_DAYS_PER_PERSON = 2
# MPIIFaceGaze's angles are projected onto a 13.6-inch laptop at 49 cm, as person B has.
_LAPTOP_SIZE_PX = (1470, 920)
_LAPTOP_DISTANCE_PX = 2500.0


@dataclass(frozen=True)
class ErrorSession:
    """One row for each real frame. `positions` are its target, in fractions of the screen."""

    size_px: tuple[float, float]
    positions: Array
    errors_px: Array
    sigmas_px: Array
    distance_px: float

    @classmethod
    def from_predictions(
        cls, frames: GazePredictions, size_px: tuple[float, float], distance_px: float | None = None
    ) -> Self:
        """Keep the frames with a face, and scale them to `distance_px`, if that is given."""
        frames = frames.select_rows(frames.has_face)
        own_distance_px = float(np.median(frames.distance_px))
        distance_px = distance_px or own_distance_px
        scale = distance_px / own_distance_px
        targets_px = frames.targets_px
        positions = (targets_px - targets_px.min(axis=0)) / np.ptp(targets_px, axis=0)
        errors_px = scale * (frames.points_px - targets_px)
        return cls(size_px, positions, errors_px, scale * frames.sigma_px, distance_px)

    def draw_point(
        self, aim_px: tuple[float, float], rng: np.random.Generator, is_local: bool = True
    ) -> GazePoint:
        """Return `aim_px` with the error and σ̂ of one of the four nearest frames, or of any."""
        rows = norm(self.positions * self.size_px - aim_px).argsort()
        row = rng.choice(rows[:_NEAREST_FRAME_COUNT] if is_local else rows)
        x, y = (aim_px + self.errors_px[row]).tolist()
        return GazePoint(x, y, float(self.sigmas_px[row]), self.distance_px)


def load_sessions(
    grid_directory: Path, patches_path: Path, model_path: Path | None, cache_path: Path | None
) -> dict[str, list[ErrorSession]]:
    """Return the sessions of each grid person and of MPIIFaceGaze, from the cache if it exists."""
    if cache_path and cache_path.exists():
        return pickle.loads(cache_path.read_bytes())
    groups: dict[str, list[ErrorSession]] = {}
    with Tracker(model_path) as tracker:
        results = evaluate_within_sessions(sessions := observe_grid(grid_directory, tracker))
        for index, session in enumerate(sessions):
            frames = results.predictions.select_rows(results.session_indices == index)
            error_session = ErrorSession.from_predictions(frames, session.dataset.screen.size_px)
            groups.setdefault(session.person, []).append(error_session)
        groups["MPIIFaceGaze"] = list(_evaluate_days(patches_path, tracker))
    if cache_path:
        cache_path.write_bytes(pickle.dumps(groups))
    return groups


def _evaluate_days(path: Path, tracker: Tracker) -> Iterator[ErrorSession]:
    """Calibrate on 16 frames of each of a person's two longest days, and test on up to 48 more."""
    arrays = dict(np.load(path))
    targets_px = compute_patch_targets(arrays)
    for person in np.unique(arrays["person"]):
        is_person = arrays["person"] == person
        for day in np.bincount(arrays["day"][is_person]).argsort()[-_DAYS_PER_PERSON:]:
            rows = np.flatnonzero(is_person & (arrays["day"] == day))
            count = _CALIBRATION_FRAME_COUNT
            rows = np.random.default_rng(person).permutation(rows)
            rows = rows[_order_calibration_first(targets_px[rows])][: count + _TEST_FRAME_COUNT]
            observations = [observe_patches(tracker.model, arrays["images"][row]) for row in rows]
            profile = calibrate(observations[:count], targets_px[rows[:count]], PATCH_SCREEN)
            frames = evaluate_profile(profile, observations[count:], targets_px[rows[count:]])
            yield ErrorSession.from_predictions(frames, _LAPTOP_SIZE_PX, _LAPTOP_DISTANCE_PX)


def _order_calibration_first(targets_px: Array) -> Indices:
    """Return all indices, starting with 16 that are spread like a calibration's targets."""
    indices = [0]
    while len(indices) < _CALIBRATION_FRAME_COUNT:
        distances_px = norm(targets_px[:, None] - targets_px[indices]).min(axis=1)
        indices.append(int(distances_px.argmax()))
    return np.concatenate([indices, np.delete(np.arange(len(targets_px)), indices)])
