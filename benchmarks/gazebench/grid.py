"""Error and coverage on the webcam grid, within a session and across sessions."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.grid_dataset import GridSession, observe_grid
from gazebench.tables import format_estimate, print_table
from gazecore import CalibrationError, Tracker
from gazecore.arrays import Array, Indices
from gazecore.evaluation import (
    GazePredictions,
    compute_worst_error_auroc,
    cross_validate_targets,
    evaluate_profile,
    fit_constant_sigma,
)
from gazecore.geometry import Screen, compute_radius_factor, norm

_PROBABILITIES = (0.5, 0.95)
_CENTRAL_TARGET_COUNT = 4


@dataclass(frozen=True)
class GridResults:
    """The result of one protocol, with a row for each tested frame."""

    people: Indices
    session_indices: Indices
    error_percent: Array  # of the screen's diagonal
    predictions: GazePredictions

    @classmethod
    def from_predictions(
        cls, sessions: list[GridSession], parts: list[tuple[int, GazePredictions]]
    ) -> Self:
        """Combine `parts`, each of which has the index of its tested session."""
        session_indices = np.concatenate([[index] * len(part) for index, part in parts])
        errors_percent = [
            _compute_error_percent(part, sessions[index].dataset.screen) for index, part in parts
        ]
        return cls(
            people=np.array([session.person for session in sessions])[session_indices],
            session_indices=session_indices,
            error_percent=np.concatenate(errors_percent),
            predictions=GazePredictions.concatenate([part for _, part in parts]),
        )

    def average_over_people(self, values: Array, rows: Indices | slice = slice(None)) -> float:
        """Return the mean of each person's mean of `values[rows]`."""
        people = self.people[rows]
        means = [values[rows][people == person].mean() for person in np.unique(people)]
        return float(np.mean(means))

    def compute_coverage_percent(self, probability: float, sigma_px: float | None = None) -> Array:
        """Return 100 for each frame whose error is inside its circle, and otherwise 0.

        A frame without a face is outside. `sigma_px` replaces the predicted σ̂.
        """
        radius_px = compute_radius_factor(probability) * (sigma_px or self.predictions.sigma_px)
        return np.where(self.predictions.error_px <= radius_px, 100.0, 0.0)


def evaluate_within_sessions(sessions: list[GridSession]) -> GridResults:
    """Test each target with a calibration on the other targets of its session."""
    parts = [
        cross_validate_targets(
            session.observations, session.dataset.targets_px, session.dataset.screen
        )
        for session in sessions
    ]
    return GridResults.from_predictions(sessions, list(enumerate(parts)))


def evaluate_across_sessions(sessions: list[GridSession], recentre: bool = False) -> GridResults:
    """Test each session with a calibration on each other session of its person and screen.

    With `recentre`, one of the central targets recentres the profile, and is not scored.
    """
    profiles = [session.fit_profile() for session in sessions]
    parts = []
    for calibration_index, test_index in permutations(range(len(sessions)), 2):
        profile = profiles[calibration_index]
        session = sessions[test_index]
        screen = session.dataset.screen
        if sessions[calibration_index].person != session.person or profile.screen != screen:
            continue
        targets_px = session.dataset.targets_px
        is_scored = np.ones(len(targets_px), bool)
        if recentre:
            rows_from_centre = norm(targets_px / screen.size_px - 0.5).argsort()
            row = rows_from_centre[calibration_index % _CENTRAL_TARGET_COUNT]
            is_scored[row] = False
            with suppress(CalibrationError):  # as in the window, the profile then stays unchanged
                profile = profile.recentred([session.observations[row]], targets_px[row])
        predictions = evaluate_profile(profile, session.observations, targets_px)
        parts.append((test_index, predictions.select_rows(is_scored)))
    return GridResults.from_predictions(sessions, parts)


def _compute_error_percent(predictions: GazePredictions, screen: Screen) -> Array:
    """Points are clipped to the screen, and a frame without a face counts as its centre."""
    positions = np.clip(np.nan_to_num(predictions.points_px / screen.size_px, nan=0.5), 0, 1)
    return 100 * norm(positions * screen.size_px - predictions.targets_px) / screen.diagonal_px


def _format_results(results: GridResults) -> list[str]:
    def format_average(values: Array) -> str:
        return format_estimate(
            lambda rows: results.average_over_people(values, rows),
            results.session_indices,
            strata=results.people,
        )

    person_errors = [
        results.error_percent[results.people == person] for person in np.unique(results.people)
    ]
    detected = results.predictions.select_rows(results.predictions.has_face)
    constant_sigma_px = fit_constant_sigma(detected.error_px)
    coverages = [results.compute_coverage_percent(nominal) for nominal in _PROBABILITIES]
    baseline_coverages = [
        results.average_over_people(results.compute_coverage_percent(nominal, constant_sigma_px))
        for nominal in _PROBABILITIES
    ]
    return [
        *(f"{errors.mean():.1f}" for errors in person_errors),
        format_average(results.error_percent),
        *map(format_average, coverages),
        " / ".join(f"{coverage:.0f}" for coverage in baseline_coverages),
        f"{compute_worst_error_auroc(detected.error_px, detected.sigma_px):.2f}",
    ]


def main() -> None:
    """Print a row for each protocol."""
    arguments = create_parser(__doc__, grid=GRID_HELP).parse_args()
    with Tracker(arguments.model) as tracker:
        sessions = observe_grid(arguments.grid, tracker)
    results_by_protocol = {
        "same session": evaluate_within_sessions(sessions),
        "across sessions": evaluate_across_sessions(sessions),
        "across, recentred": evaluate_across_sessions(sessions, recentre=True),
    }
    people = sorted({session.person for session in sessions})
    print_table(
        ["protocol", *people, "mean", "in 50% circle", "in 95% circle", "constant σ̂", "AUROC"],
        [[name, *_format_results(results)] for name, results in results_by_protocol.items()],
    )
