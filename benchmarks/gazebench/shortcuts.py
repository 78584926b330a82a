"""The accuracy of landmarks from optical flow, against a face mesh on every frame and stills."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

import cv2
import numpy as np

from gazebench.arguments import GRID_HELP, HEAD_MODEL_HELP, create_parser
from gazebench.grid_dataset import observe_grid
from gazebench.rendered_users import RenderedUserFactory
from gazebench.tables import print_table
from gazecore import Frame, Profile, Tracker, calibrate
from gazecore.arrays import Array, Image
from gazecore.calibration import create_target_grid
from gazecore.evaluation import GazePredictions, compute_coverage, evaluate_profile
from gazecore.face import FaceTracker
from gazecore.geometry import norm
from gazecore.sources import add_noise
from gazetrain.simulation import RenderedUser

_FPS = 30
_SEQUENCE_GAP_S = 1.0
_REAL_FRAME_COUNT = 6
_REAL_SCORED_COUNT = 2
_DRIFT_STD_PX = 0.8  # for each frame
_RENDERED_FRAME_COUNT = 8
_RENDERED_SCORED_COUNT = 4
_RENDERED_FIXATION_COUNT = 12
_RENDERED_USER_SEEDS = range(200, 208)
_SACCADE_LATENCY_S = 0.4


class _Variant(Enum):
    STILLS = "stills"
    MESH = "mesh on every frame"
    FLOW = "flow between meshes"


class TrackerVariants:
    """Runs a tracker of each variant on the same images, and accumulates their predictions."""

    def __init__(self, model: Path | None) -> None:
        self._trackers = {variant: Tracker(model) for variant in _Variant}
        self._trackers[_Variant.MESH].face_tracker = FaceTracker(use_optical_flow=False)
        self.still_tracker = self._trackers[_Variant.STILLS]
        self._predictions = defaultdict[_Variant, list[GazePredictions]](list)
        self._next_start_s = 0.0

    def add_fixation(
        self, images: list[Image], scored_count: int, profile: Profile, target_px: Array
    ) -> None:
        """Track `images`, and score the last `scored_count` of them."""
        times_s = self._next_start_s + np.arange(len(images)) / _FPS
        self._next_start_s = times_s[-1] + _SEQUENCE_GAP_S
        targets_px = np.tile(target_px, (scored_count, 1))
        for variant, tracker in self._trackers.items():
            if variant is _Variant.STILLS:
                observations = list(map(tracker.observe, images[-scored_count:]))
            else:
                observations = list(map(tracker.observe, images, times_s, strict=True))
                del observations[:-scored_count]
            self._predictions[variant].append(evaluate_profile(profile, observations, targets_px))

    def pop_rows(self, label: str) -> list[list[str]]:
        """Return a table row for each variant, and clear the predictions."""
        return [
            [label, variant.value, *_format_results(self._predictions.pop(variant))]
            for variant in _Variant
        ]


def evaluate_real_faces(variants: TrackerVariants, grid_directory: Path) -> None:
    """Test each still of every second session, with a calibration on its other stills."""
    rng = np.random.default_rng(0)
    for session in observe_grid(grid_directory, variants.still_tracker)[::2]:
        for row, frame in enumerate(session.dataset.source.frames()):
            images = list(_generate_drifting_images(frame, rng))
            profile = session.fit_profile(held_out_index=row)
            target_px = session.dataset.targets_px[row]
            variants.add_fixation(images, _REAL_SCORED_COUNT, profile, target_px)


def evaluate_rendered_user(
    variants: TrackerVariants, user: RenderedUser, rng: np.random.Generator
) -> None:
    """Calibrate `user` on stills, and test fixations on random targets."""
    grid_px = np.multiply(create_target_grid(4), user.screen.size_px)
    images = [_render_fixation(user, target_px, 1)[0] for target_px in grid_px]
    profile = calibrate(map(variants.still_tracker.observe, images), grid_px, user.screen)
    for target_px in rng.uniform(0.1, 0.9, (_RENDERED_FIXATION_COUNT, 2)) * user.screen.size_px:
        images = _render_fixation(user, target_px, _RENDERED_FRAME_COUNT)
        variants.add_fixation(images, _RENDERED_SCORED_COUNT, profile, target_px)


def _generate_drifting_images(frame: Frame, rng: np.random.Generator) -> Iterator[Image]:
    velocity_px = rng.normal(0, _DRIFT_STD_PX, 2)
    for index in range(_REAL_FRAME_COUNT):
        translation = np.column_stack([np.eye(2), index * velocity_px])
        image = cv2.warpAffine(frame.image_bgr, translation, frame.size_px)
        yield add_noise(np.asarray(image, np.uint8), 1, rng)


def _render_fixation(user: RenderedUser, target_px: Array, frame_count: int) -> list[Image]:
    user.set_gaze_target((target_px[0], target_px[1]))
    user.advance_time(_SACCADE_LATENCY_S)
    return [user.render_next_frame().image_bgr for _ in range(frame_count)]


def _format_results(parts: list[GazePredictions]) -> list[str]:
    predictions = GazePredictions.concatenate(parts)
    readable = predictions.select_rows(predictions.is_readable)
    steps_px = norm(np.diff(readable.points_px, axis=0))[np.diff(readable.fixation_indices) == 0]
    return [
        f"{readable.error_px.mean():.1f}",
        f"{np.median(steps_px):.1f}",
        f"{compute_coverage(readable.error_px, readable.sigma_px, 0.95):.1%}",
    ]


def main() -> None:
    """Print a row for each variant, on real faces and on rendered ones."""
    arguments = create_parser(__doc__, grid=GRID_HELP, head_model=HEAD_MODEL_HELP).parse_args()
    variants = TrackerVariants(arguments.model)
    evaluate_real_faces(variants, arguments.grid)
    rows = variants.pop_rows("real")
    users = RenderedUserFactory(arguments.head_model)
    for seed in _RENDERED_USER_SEEDS:
        evaluate_rendered_user(variants, users.create_user(seed), np.random.default_rng(seed))
    rows += variants.pop_rows("rendered")
    print_table(["faces", "variant", "mean error (px)", "jitter (px)", "in 95% circle"], rows)
