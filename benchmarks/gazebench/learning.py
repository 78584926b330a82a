"""The learning curve of `Profile.add_samples`, tested on sessions that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.grid import GridResults
from gazebench.grid_dataset import GridSession, observe_grid
from gazebench.tables import print_table
from gazecore import Observation, Profile, Screen, Tracker, calibrate
from gazecore.arrays import Array, Image, Indices
from gazecore.estimation import (
    CROP_HEIGHT_PX,
    CROP_WIDTH_PX,
    GREY_FROM_BGR,
    INTEROCULAR_MM,
    MM_PER_CROP_PX,
    EyeCameras,
    Model,
    NormalisedEyes,
)
from gazecore.evaluation import compute_coverage, evaluate_profile
from gazecore.geometry import compute_plane_error, normalise_vectors

PATCHES_HELP = "an .npz file of MPIIFaceGaze eye patches"
_PATCH_MM_PER_PX = 0.52
_CALIBRATION_SAMPLE_COUNT = 16
_TEST_FRAME_COUNT = 300
_MAX_SESSION_COUNT = 8
# (sample count, fraction of random labels)
_PATCH_CONDITIONS = ((16, 0.0), (30, 0.0), (100, 0.0), (300, 0.0), (900, 0.0), (900, 0.25))
_GRID_SESSION_COUNTS = (1, 2, 4, 8)
# A patch has no geometry, so the face is put on the axis of a camera at the centre of a virtual
# screen, on which one pixel is one millimetre.
_DISTANCE_MM = 600.0
_CAMERA_MM = (600, 600)
PATCH_SCREEN = Screen(1200, 1200, size_mm=(1200, 1200), camera_mm=_CAMERA_MM)
_CAMERAS = EyeCameras.from_eye_positions(
    np.array([(side * INTEROCULAR_MM / 2, 0.0, _DISTANCE_MM) for side in (-1, 1)])
)


@dataclass(frozen=True)
class LabelledFrames:
    """One person's observations, with the target and the day of each."""

    observations: list[Observation]
    targets_px: Array
    days: Indices


def observe_patches(model: Model, patches_bgr: Image) -> Observation:
    """Bring the (2, 64, 96, 3) patches of one frame to the tracker's framing."""
    crop_size_px = CROP_WIDTH_PX, CROP_HEIGHT_PX
    crops = []
    for patch, x_sign in zip(patches_bgr, (1, -1), strict=True):
        linear = np.diag([x_sign, 1]) * _PATCH_MM_PER_PX / MM_PER_CROP_PX
        offset_px = (np.subtract(crop_size_px, 1) - linear @ np.subtract(patch.shape[1::-1], 1)) / 2
        grey = cv2.transform(patch, GREY_FROM_BGR)
        crops.append(cv2.warpAffine(grey, np.column_stack([linear, offset_px]), crop_size_px))
    views = NormalisedEyes(
        _CAMERAS, np.array(crops), np.zeros((2, 2)), np.zeros((2, 3, 2)), (640, 480)
    )
    return Observation(views, model.run_inference(views.crops, None), model)


def compute_patch_targets(arrays: dict[str, Array]) -> Array:
    """Return the target of each frame of MPIIFaceGaze on `PATCH_SCREEN`."""
    yaw_rad = np.radians(arrays["gaze_yaw_deg"])
    pitch_rad = np.radians(arrays["gaze_pitch_deg"])
    tangents = np.column_stack([np.tan(yaw_rad), -np.tan(pitch_rad) / np.cos(yaw_rad)])
    return _DISTANCE_MM * tangents + _CAMERA_MM


def load_people(
    path: Path, model: Model, people: Sequence[int] | None = None
) -> Iterator[tuple[LabelledFrames, LabelledFrames]]:
    """Yield shuffled frames of each person's earlier days (two thirds), and of their later days."""
    arrays = dict(np.load(path))
    targets_px = compute_patch_targets(arrays)

    def load_rows(rows: Indices) -> LabelledFrames:
        observations = [observe_patches(model, arrays["images"][row]) for row in rows]
        return LabelledFrames(observations, targets_px[rows], arrays["day"][rows])

    for person in people or np.unique(arrays["person"]):
        rows = np.random.default_rng(person).permutation(np.flatnonzero(arrays["person"] == person))
        days = arrays["day"][rows]
        is_later = days >= np.sort(days)[2 * len(days) // 3]
        sample_count = max(count for count, _ in _PATCH_CONDITIONS)
        yield (
            load_rows(rows[~is_later][:sample_count]),
            load_rows(rows[is_later][:_TEST_FRAME_COUNT]),
        )


def learn_profile(frames: LabelledFrames, sample_count: int, random_fraction: float) -> Profile:
    """Calibrate on the first samples, and add the others day by day, in at most 8 groups."""
    first_rows, rows = np.split(
        np.arange(min(sample_count, len(frames.days))), [_CALIBRATION_SAMPLE_COUNT]
    )
    profile = calibrate(
        [frames.observations[row] for row in first_rows],
        frames.targets_px[first_rows],
        PATCH_SCREEN,
    )
    rng = np.random.default_rng(0)
    targets_px = frames.targets_px
    random_px = rng.uniform(targets_px.min(axis=0), targets_px.max(axis=0), targets_px.shape)
    targets_px = np.where(rng.random((len(targets_px), 1)) < random_fraction, random_px, targets_px)
    for days in np.array_split(np.unique(frames.days[rows]), _MAX_SESSION_COUNT):
        session_rows = rows[np.isin(frames.days[rows], days)]
        if session_rows.size:
            observations = [frames.observations[row] for row in session_rows]
            profile.add_samples(observations, targets_px[session_rows])
    return profile


def score_profile(profile: Profile, frames: LabelledFrames) -> list[float]:
    """Return the mean error in degrees, and the coverage of the 50% and the 95% circle."""
    predictions = evaluate_profile(profile, frames.observations, frames.targets_px)
    predicted, expected = (
        normalise_vectors(np.insert(points_px - _CAMERA_MM, 2, _DISTANCE_MM, axis=1))
        for points_px in (predictions.points_px, frames.targets_px)
    )
    errors_deg = np.degrees(np.arctan(compute_plane_error(predicted, expected)))
    coverages = (
        compute_coverage(predictions.error_px, predictions.sigma_px, p) for p in (0.5, 0.95)
    )
    return [float(errors_deg.mean()), *coverages]


def _print_patch_curve(path: Path, model: Model) -> None:
    scores = np.array(
        [
            [score_profile(learn_profile(earlier, *case), later) for case in _PATCH_CONDITIONS]
            for earlier, later in load_people(path, model)
        ]
    )
    rows = []
    for (sample_count, random_fraction), people in zip(
        _PATCH_CONDITIONS, scores.swapaxes(0, 1), strict=True
    ):
        error_deg, *coverages = people.mean(axis=0)
        errors_deg = error_deg, people[:8, 0].mean(), people[8:, 0].mean()
        rows.append(
            [
                str(sample_count),
                f"{random_fraction:.0%}",
                *(f"{value:.2f}" for value in errors_deg),
                *(f"{coverage:.0%}" for coverage in coverages),
            ]
        )
    header = ["samples", "random labels", "all (°)", "p00–p07 (°)", "p08–p14 (°)"]
    print_table([*header, "in 50% circle", "in 95% circle"], rows)


def evaluate_session_history(sessions: Sequence[GridSession], session_count: int) -> GridResults:
    """Test each session with a profile of the `session_count` before it, in cyclic order."""
    parts = []
    for _, group in groupby(range(len(sessions)), key=lambda index: sessions[index].person):
        indices = list(group)
        for position, index in enumerate(indices):
            first, *others = (
                sessions[indices[position - age]] for age in range(session_count, 0, -1)
            )
            profile = first.fit_profile()
            for other in others:
                profile.add_samples(other.observations, other.dataset.targets_px)
            test = sessions[index]
            parts.append(
                (index, evaluate_profile(profile, test.observations, test.dataset.targets_px))
            )
    return GridResults.from_predictions(list(sessions), parts)


def _print_grid_curve(sessions: Sequence[GridSession]) -> None:
    people = sorted({session.person for session in sessions})
    rows = []
    for session_count in _GRID_SESSION_COUNTS:
        results = evaluate_session_history(sessions, session_count)
        errors = [results.error_percent[results.people == person].mean() for person in people]
        coverages = (results.compute_coverage_percent(probability) for probability in (0.5, 0.95))
        rows.append(
            [
                str(session_count),
                *(f"{error:.1f}" for error in (*errors, np.mean(errors))),
                *(f"{results.average_over_people(coverage):.0f}%" for coverage in coverages),
            ]
        )
    print_table(["sessions", *people, "mean", "in 50% circle", "in 95% circle"], rows)


def main() -> None:
    """Print the curve on the webcam grid, and then on MPIIFaceGaze."""
    arguments = create_parser(__doc__, grid=GRID_HELP, mpiifacegaze=PATCHES_HELP).parse_args()
    with Tracker(arguments.model) as tracker:
        _print_grid_curve(observe_grid(arguments.grid, tracker))
        _print_patch_curve(arguments.mpiifacegaze, tracker.model)
