"""Time to click a 24 px control, and clicks during reading: a simulated user with real errors."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazebench.arguments import GRID_HELP, create_parser
from gazebench.pointing.clicking import ClickResult, click_control
from gazebench.pointing.desktop import create_controls
from gazebench.pointing.reading import read_pages
from gazebench.pointing.user import FRAME_S, SimulatedUser
from gazebench.tables import print_table
from gazebench.writing.errors import ErrorSession, load_sessions
from gazecore.geometry import DEFAULT_THRESHOLD, degrees_to_sigma, sigma_to_degrees
from gazecore.interaction.desktop import PointingConfig, Trigger

MODES = {
    "toolbar and magnifier": PointingConfig(snaps_to_controls=False),
    "toolbar and snapping": PointingConfig(),
    "repeat": PointingConfig(repeats_click=True),
    "repeat, blink": PointingConfig(repeats_click=True, trigger=Trigger.BLINK),
    "switch": PointingConfig(trigger=Trigger.SWITCH),
    "toolbar and head": PointingConfig(uses_head=True),
    "switch and head": PointingConfig(trigger=Trigger.SWITCH, uses_head=True),
}
_READING_MODES = ("toolbar and snapping", "repeat", "repeat, blink")
_THRESHOLDS = (DEFAULT_THRESHOLD, degrees_to_sigma(12.0))  # the default, and the maximum
_READING_DURATION_S = 600.0
_PAUSE_S = 0.3  # between two trials


def measure_clicks(
    sessions: Sequence[ErrorSession],
    pointing: PointingConfig,
    threshold: float,
    trial_count: int,
    control_count: int,
    seed: int,
) -> list[ClickResult]:
    """Run `trial_count` trials in all, in equal parts on `sessions`, each on a new layout."""
    rng = np.random.default_rng(seed)
    results = []
    for session in sessions:
        user = SimulatedUser(session, pointing, threshold, rng)
        for _ in range(max(round(trial_count / len(sessions)), 1)):
            controls = create_controls(user.screen, control_count, rng)
            user.desktop.controls = controls
            results.append(click_control(user, controls[rng.integers(control_count)]))
            user.hold_gaze(_PAUSE_S)
    return results


def format_clicks(results: Sequence[ClickResult]) -> str:
    """Return the median time, the wrong clicks and the trials that had no click."""
    durations_s = np.array([result.duration_s for result in results])
    is_clicked = np.isfinite(durations_s)
    wrong_fraction = sum(result.is_wrong for result in results) / max(int(is_clicked.sum()), 1)
    return f"{np.median(durations_s):.1f} s, {wrong_fraction:.1%}, {1 - is_clicked.mean():.0%}"


def format_reading(
    sessions: Sequence[ErrorSession], pointing: PointingConfig, is_error_smooth: bool, seed: int
) -> str:
    """Return the clicks and the interruptions in 10 minutes, with the gate at its maximum."""
    rng = np.random.default_rng(seed)
    results = [
        read_pages(
            SimulatedUser(session, pointing, _THRESHOLDS[-1], rng),
            _READING_DURATION_S / len(sessions),
            is_error_smooth,
        )
        for session in sessions
    ]
    click_count = sum(result.click_count for result in results)
    return f"{click_count} ({sum(result.interruption_count for result in results)})"


def measure_frame_time_ms(session: ErrorSession, control_count: int) -> float:
    """Return the CPU time of one frame of repeated clicks, with that of the simulation."""
    rng = np.random.default_rng(0)
    user = SimulatedUser(session, MODES["repeat"], _THRESHOLDS[-1], rng)
    user.desktop.controls = create_controls(user.screen, control_count, rng)
    start_s = time.process_time()
    for control in user.desktop.controls[:10]:
        click_control(user, control)
    return 1000 * (time.process_time() - start_s) * FRAME_S / user.t_s


def main() -> None:
    """Print a table each for clicking, reading and CPU time."""
    patches_help = "an .npz file of MPIIFaceGaze eye patches"
    parser = create_parser(__doc__, grid=GRID_HELP, mpiifacegaze=patches_help)
    parser.add_argument("--cache", type=Path, help="a file in which to keep the real errors")
    parser.add_argument("--trials", type=int, default=100, help="for each cell of the table")
    parser.add_argument("--controls", type=int, default=40, help="on the screen")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    arguments = parser.parse_args()
    groups = load_sessions(arguments.grid, arguments.mpiifacegaze, arguments.model, arguments.cache)
    parameters = (arguments.trials, arguments.controls, arguments.seed)
    print("Median time, wrong clicks, trials without a click in 60 s")
    print_table(
        ["mode", "gate", *groups],
        (
            [mode, f"{sigma_to_degrees(threshold):.1f}°"]
            + [
                format_clicks(measure_clicks(sessions, MODES[mode], threshold, *parameters))
                for sessions in groups.values()
            ]
            for threshold in _THRESHOLDS
            for mode in arguments.modes
        ),
    )
    print("Clicks (and unintended choices or zooms) in 10 minutes of reading")
    print_table(
        ["mode", "errors", *groups],
        (
            [mode, "smooth" if is_smooth else "drawn"]
            + [
                format_reading(sessions, MODES[mode], is_smooth, arguments.seed)
                for sessions in groups.values()
            ]
            for mode in arguments.modes
            if mode in _READING_MODES
            for is_smooth in (True, False)
        ),
    )
    session = next(iter(groups.values()))[0]
    print_table(
        ["controls", "ms a frame"],
        ([str(count), f"{measure_frame_time_ms(session, count):.2f}"] for count in (20, 400)),
    )
