"""Correct and incorrect clicks of rendered users, with gated and with ungated dwell."""

from collections import Counter
from pathlib import Path

import numpy as np

from gazebench.arguments import HEAD_MODEL_HELP, create_parser
from gazebench.rendered_users import RenderedUserFactory
from gazebench.tables import format_estimate, format_mean, print_table
from gazecore import Dwell, Profile, Tracker
from gazecore.processing import Pipeline
from gazetrain.simulation import ClickCounts, Disturbance, calibrate_user, simulate_clicks

_GRID_SHAPE = (5, 4)
_START_DELAY_S = 60.0  # from the start of the calibration to the first click


def _simulate_user(
    users: RenderedUserFactory,
    seed: int,
    profile: Profile,
    dwell: Dwell,
    duration_s: float,
    model: Path | None,
) -> ClickCounts:
    user = users.create_user(seed)
    user.advance_time(_START_DELAY_S)
    user.start_disturbances()
    with Tracker(model) as tracker:
        pipeline = Pipeline(tracker, profile)
        rng = np.random.default_rng(seed)
        return simulate_clicks(user, pipeline, dwell, duration_s, _GRID_SHAPE, rng)


def _format_results(counts_by_user: list[ClickCounts], duration_s: float) -> list[str]:
    user_indices = np.arange(len(counts_by_user))
    correct_counts = np.array([counts.correct.total() for counts in counts_by_user])
    incorrect_counts = np.array([counts.incorrect.total() for counts in counts_by_user])
    incorrect_by_disturbance = sum(
        (counts.incorrect for counts in counts_by_user), Counter[Disturbance]()
    )
    return [
        format_mean(correct_counts * 60 / duration_s, user_indices),
        format_estimate(lambda rows: float(incorrect_counts[rows].sum()), user_indices, digits=0),
        *(str(incorrect_by_disturbance[disturbance]) for disturbance in Disturbance),
    ]


def main() -> None:
    """Print a row for each kind of dwell."""
    parser = create_parser(__doc__, head_model=HEAD_MODEL_HELP)
    parser.add_argument("--people", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=60, help="of clicking, for each person")
    arguments = parser.parse_args()
    users = RenderedUserFactory(arguments.head_model)
    profiles = {}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.people):
        with Tracker(arguments.model) as tracker:
            profiles[seed] = calibrate_user(users.create_user(seed), tracker)
    rows = []
    for label, gated in (("plain", False), ("gated", True)):
        counts_by_user = [
            _simulate_user(
                users, seed, profile, Dwell(gated=gated), arguments.seconds, arguments.model
            )
            for seed, profile in profiles.items()
        ]
        rows.append([label, *_format_results(counts_by_user, arguments.seconds)])
    header = ["dwell", "right clicks a minute", "wrong clicks"]
    print_table([*header, *(disturbance.value for disturbance in Disturbance)], rows)
