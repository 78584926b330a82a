"""Replays labelled stills as video under a changed camera or eye, and counts wrong clicks."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import cv2
import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.grid_dataset import GridSession, observe_grid
from gazebench.tables import print_table
from gazecore import Dwell, Frame, GazeFilter, GazePoint, Observation, Profile, Tracker
from gazecore.arrays import Array, Image
from gazecore.interaction import create_grid
from gazecore.processing import Pipeline
from gazecore.sources import add_noise

_FRAME_RATE_HZ = 8
_FRAMES_PER_FIXATION = 13
_SENSOR_NOISE_LEVELS = 1.0
_LEAD_IN_FIXATION_COUNT = 2
_TILE_GRID = (4, 4)


@dataclass(frozen=True)
class Still:
    """One labelled image, with the (2, 2) pixel positions of its eyes."""

    image_bgr: Image
    eyes_px: Array
    target_px: tuple[float, float]


type SetupChange = Callable[[Sequence[Still], int], Image]


@dataclass
class ClickCounts:
    """The outcome of a replay. An outlier is a confident point outside its 95% circle."""

    right_count: int = 0
    wrong_count: int = 0
    frame_count: int = 0
    confident_count: int = 0
    outlier_count: int = 0


@dataclass(frozen=True)
class ReplayedFrame:
    """A tracked frame. Its target is None during the lead-in, which is not scored."""

    frame: Frame
    observation: Observation | None
    target_px: tuple[float, float] | None


def zoom_image(image: Image, scale: float, centre_px: Array) -> Image:
    """Scale `image` and bring `centre_px` to its middle. A zoom-in stays inside the image."""
    size_px = np.array(image.shape[1::-1])
    if scale > 1:
        centre_px = np.clip(centre_px, size_px / 2 / scale, size_px * (1 - 0.5 / scale))
    matrix = np.column_stack([scale * np.eye(2), size_px / 2 - scale * centre_px])
    zoomed = cv2.warpAffine(
        image, matrix, size_px.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(zoomed, np.uint8)


def transplant_eye(still: Still, donor: Still, eye_index: int) -> Image:
    """Return `still` with one eye replaced by the same eye of `donor`, as in a squint."""
    eye_px = still.eyes_px[eye_index]
    size_px = still.image_bgr.shape[1::-1]
    matrix = np.column_stack([np.eye(2), eye_px - donor.eyes_px[eye_index]])
    aligned = cv2.warpAffine(donor.image_bgr, matrix, size_px, flags=cv2.INTER_CUBIC)
    offsets = np.moveaxis(np.indices(size_px[::-1])[::-1], 0, -1) - eye_px
    radius = np.hypot(*np.moveaxis(offsets / (0.34, 0.2), -1, 0)) / math.dist(*still.eyes_px)
    alpha = np.clip((1.15 - radius) / 0.3, 0, 1)[..., None]
    return np.rint(alpha * aligned + (1 - alpha) * still.image_bgr).astype(np.uint8)


def _create_zoom(scale: float) -> SetupChange:
    return lambda stills, index: zoom_image(
        stills[index].image_bgr, scale, stills[0].eyes_px.mean(axis=0)
    )


def _create_pan(shift: tuple[float, float]) -> SetupChange:
    def pan_image(stills: Sequence[Still], index: int) -> Image:
        image = stills[index].image_bgr
        return zoom_image(image, 1.0, np.add(shift, 0.5) * image.shape[1::-1])

    return pan_image


SETUP_CHANGES: dict[str, SetupChange] = {
    "none": lambda stills, index: stills[index].image_bgr,
    **{f"zoom {scale}×": _create_zoom(scale) for scale in (0.75, 1.2, 1.5)},
    "pan by 15%": _create_pan((0.12, 0.09)),
    "mirrored": lambda stills, index: stills[index].image_bgr[:, ::-1].copy(),
    "squint": lambda stills, index: transplant_eye(stills[index], stills[index ^ 2], index % 2),
}


def track_stills(
    tracker: Tracker, stills: Sequence[Still], change: SetupChange
) -> list[ReplayedFrame]:
    """Show each changed still as one fixation, after a lead-in of unchanged ones."""
    lead_in = stills[-_LEAD_IN_FIXATION_COUNT:]
    fixations: list[tuple[Image, tuple[float, float] | None]] = [
        (still.image_bgr, None) for still in lead_in
    ]
    fixations += [(change(stills, index), still.target_px) for index, still in enumerate(stills)]
    rng = np.random.default_rng(0)
    frames: list[ReplayedFrame] = []
    for image, target_px in fixations:
        for _ in range(_FRAMES_PER_FIXATION):
            frame = Frame(len(frames), len(frames) / _FRAME_RATE_HZ, image)
            noisy = add_noise(image, _SENSOR_NOISE_LEVELS, rng)
            frames.append(ReplayedFrame(frame, tracker.observe(noisy, frame.t_s), target_px))
    return frames


def run_pipeline(
    tracker: Tracker, profile: Profile, frames: Sequence[ReplayedFrame]
) -> Iterator[GazePoint | None]:
    """Yield the product's filtered points."""
    pipeline = Pipeline(tracker, profile)
    for replayed in frames:
        yield pipeline.process_observation(replayed.frame, replayed.observation).filtered


def run_pipeline_without_background(
    tracker: Tracker, profile: Profile, frames: Sequence[ReplayedFrame]
) -> Iterator[GazePoint | None]:
    """Yield the product's filtered points for a profile that stores no background."""
    return run_pipeline(tracker, replace(profile, background=None), frames)


def run_fit_only(
    tracker: Tracker, profile: Profile, frames: Sequence[ReplayedFrame]
) -> Iterator[GazePoint | None]:
    """Yield filtered points that assume an unchanged camera, as a control."""
    fit = profile.fit(tracker.model)
    gaze_filter = GazeFilter()
    for replayed in frames:
        observation = replayed.observation
        t_s = replayed.frame.t_s
        yield gaze_filter.update(fit.locate(observation), t_s) if observation else None


def count_clicks(
    points: Iterator[GazePoint | None],
    frames: Sequence[ReplayedFrame],
    profile: Profile,
    counts: ClickCounts,
) -> None:
    """Dwell on 4×4 tiles with `points`, and add the outcome to `counts`."""
    tiles = create_grid(*profile.screen.size_px, *_TILE_GRID, 0)
    dwell = Dwell()
    for point, replayed in zip(points, frames, strict=True):
        state = dwell.update(point, replayed.frame.t_s, tiles)
        if replayed.target_px is None:
            continue
        counts.frame_count += 1
        if point and point.is_confident():
            counts.confident_count += 1
            error_px = math.dist((point.x, point.y), replayed.target_px)
            counts.outlier_count += error_px > point.radius_px()
        if state.clicked and state.target:
            is_right = math.dist(state.target.centre, replayed.target_px) == min(
                math.dist(tile.centre, replayed.target_px) for tile in tiles
            )
            counts.right_count += is_right
            counts.wrong_count += not is_right


def _load_stills(session: GridSession) -> list[Still]:
    """The eyes of a still without a face are taken to be where the previous still's were."""
    eyes_px = next(filter(None, session.observations)).views.eyes_px
    frames = session.dataset.source.frames()
    stills = []
    for frame, observation, (x, y) in zip(
        frames, session.observations, session.dataset.targets_px.tolist(), strict=True
    ):
        eyes_px = observation.views.eyes_px if observation else eyes_px
        stills.append(Still(frame.image_bgr, eyes_px, (x, y)))
    return stills


def evaluate_change(
    tracker: Tracker, sessions: Sequence[GridSession], change: SetupChange, stride: int
) -> dict[str, ClickCounts]:
    """Test every `stride`-th session of one person with the profiles of the two before it."""
    counts = defaultdict[str, ClickCounts](ClickCounts)
    for index in range(0, len(sessions), stride):
        mid_stream = track_stills(tracker, _load_stills(sessions[index]), change)
        between_runs = [replayed for replayed in mid_stream if replayed.target_px]
        for profile in (sessions[index - age].fit_profile() for age in (1, 2)):
            for name, run_points, frames in (
                ("control", run_fit_only, between_runs),
                ("mid-stream", run_pipeline, mid_stream),
                ("between runs", run_pipeline, between_runs),
                ("no background: mid-stream", run_pipeline_without_background, mid_stream),
                ("no background: between runs", run_pipeline_without_background, between_runs),
            ):
                count_clicks(run_points(tracker, profile, frames), frames, profile, counts[name])
    return counts


def _format_counts(counts: ClickCounts) -> str:
    outlier_fraction = counts.outlier_count / counts.frame_count
    return f"{counts.right_count} / {counts.wrong_count} / {outlier_fraction:.0%}"


def main() -> None:
    """Print a table for each person: right clicks, wrong clicks, and frames that are outliers."""
    parser = create_parser(__doc__, grid=GRID_HELP)
    parser.add_argument("--stride", type=int, default=2, help="test every STRIDE-th session")
    arguments = parser.parse_args()
    with Tracker(arguments.model) as tracker:
        sessions = observe_grid(arguments.grid, tracker)
        for person, group in groupby(sessions, key=lambda session: session.person):
            person_sessions = list(group)
            results = {
                name: evaluate_change(tracker, person_sessions, change, arguments.stride)
                for name, change in SETUP_CHANGES.items()
            }
            print_table(
                [f"person {person}", *results["none"]],
                [[name, *map(_format_counts, row.values())] for name, row in results.items()],
            )
