"""How well σ̂ detects the largest errors among real frames, half of which are impaired."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.grid_dataset import GridSession, observe_grid
from gazebench.tables import format_estimate, print_table
from gazecore import Tracker
from gazecore.arrays import Array, Image
from gazecore.evaluation import (
    GazePredictions,
    compute_coverage,
    compute_worst_error_auroc,
    evaluate_profile,
)
from gazecore.sources import blur_image, downsample_image, occlude_eye, reduce_exposure

_UNCHANGED = "unchanged"
_STRENGTH_RANGE = (0.2, 1)
# Each takes an image, the eyes' positions in pixels and a random generator.
_IMPAIRMENTS: dict[str, Callable[[Image, Array, np.random.Generator], Image]] = {
    "blurred": lambda image, eyes, rng: blur_image(image, eyes, rng.uniform(*_STRENGTH_RANGE)),
    "darkened": lambda image, _, rng: reduce_exposure(image, rng.uniform(*_STRENGTH_RANGE), rng),
    "downsampled": lambda image, _, rng: downsample_image(image, rng.uniform(*_STRENGTH_RANGE)),
    "one eye occluded": lambda image, eyes, rng: occlude_eye(image, eyes, int(rng.integers(2))),
}


def evaluate_impairments(
    session: GridSession, tracker: Tracker, rng: np.random.Generator
) -> dict[str, GazePredictions]:
    """Test each still unchanged and with one impairment, calibrated on the other clean stills."""
    parts = defaultdict(list)
    for row, frame in enumerate(session.dataset.source.frames()):
        clean = session.observations[row]
        if clean is None:
            continue
        profile = session.fit_profile(held_out_index=row)
        impairment = rng.choice(list(_IMPAIRMENTS))
        image = _IMPAIRMENTS[impairment](frame.image_bgr, clean.views.eyes_px, rng)
        target_px = session.dataset.targets_px[[row]]
        parts[_UNCHANGED].append(evaluate_profile(profile, [clean], target_px))
        parts[impairment].append(evaluate_profile(profile, [tracker.observe(image)], target_px))
    return {name: GazePredictions.concatenate(part) for name, part in parts.items()}


def _format_results(predictions_by_session: list[GazePredictions]) -> list[str]:
    predictions = GazePredictions.concatenate(predictions_by_session)
    frame_counts = list(map(len, predictions_by_session))
    session_indices = np.repeat(np.arange(len(frame_counts)), frame_counts)[predictions.has_face]
    error_px = predictions.error_px[predictions.has_face]
    sigma_px = predictions.sigma_px[predictions.has_face]
    return [
        f"{len(error_px)} of {len(predictions)}",
        f"{np.median(error_px):.0f}",
        f"{np.median(sigma_px):.0f}",
        f"{100 * compute_coverage(error_px, sigma_px, 0.95):.0f}",
        format_estimate(
            lambda rows: compute_worst_error_auroc(error_px[rows], sigma_px[rows]),
            session_indices,
            digits=2,
        ),
    ]


def main() -> None:
    """Print a row for each impairment, and one for all frames."""
    arguments = create_parser(__doc__, grid=GRID_HELP).parse_args()
    rng = np.random.default_rng(0)
    with Tracker(arguments.model) as tracker:
        sessions = observe_grid(arguments.grid, tracker)
        results = [evaluate_impairments(session, tracker, rng) for session in sessions]
    rows = [
        [name, *_format_results([result[name] for result in results if name in result])]
        for name in (_UNCHANGED, *_IMPAIRMENTS)
    ]
    all_frames = [GazePredictions.concatenate(list(result.values())) for result in results]
    rows.append(["all", *_format_results(all_frames)])
    header = ["frames", "with a face", "median error (px)", "median σ̂ (px)", "in 95% circle (%)"]
    print_table([*header, "AUROC"], rows)
