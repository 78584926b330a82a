"""A simulated user who reads pages, and ignores everything that the overlay shows."""

from dataclasses import dataclass

import numpy as np

from gazebench.pointing.desktop import Position, create_controls
from gazebench.pointing.user import SimulatedUser
from gazecore import GazePoint
from gazecore.geometry import norm

_CONTROL_COUNT = 60
_FIXATION_S = 0.23
_SACCADE_PX = 60  # seven or eight characters
_REGRESSION_PROBABILITY = 0.12
_LINE_PITCH_PX = 26
_LINE_WIDTH_FRACTIONS = (0.35, 0.88)  # of the screen
_PAUSE_PROBABILITY = 0.15  # after a line
_PAUSE_S = 1.5
_FIGURE_PROBABILITY = 0.05  # after a line: three fixations on a figure anywhere on the page
_FIGURE_FIXATION_S = 0.5
_FIGURE_SIZE_PX = 100
_ERROR_CORRELATION_PX = 150


@dataclass
class ReadingResult:
    """How often reading clicked, and how often it opened choices or a zoom."""

    click_count: int = 0
    interruption_count: int = 0


def read_pages(user: SimulatedUser, duration_s: float, is_error_smooth: bool) -> ReadingResult:
    """Read for `duration_s`.

    With `is_error_smooth`, the error is interpolated between the real frames. Otherwise each
    fixation draws one of them.
    """
    rng = user.rng
    result = ReadingResult()

    def fixate_position(aim_px: Position, median_s: float) -> None:
        was_interrupted = _is_interrupted(user)
        if is_error_smooth:
            user.make_saccade(_interpolate_point(user, aim_px))
            user.hold_gaze(median_s)
        else:
            user.fixate_position(aim_px, median_s)
        result.interruption_count += _is_interrupted(user) and not was_interrupted

    while user.t_s < duration_s:
        user.desktop.controls = create_controls(user.screen, _CONTROL_COUNT, rng)
        width_px = rng.uniform(*_LINE_WIDTH_FRACTIONS) * user.screen.width
        left_px = rng.uniform(0, 0.9 * user.screen.width - width_px)
        y = rng.uniform(0.1, 0.7) * user.screen.height
        while y < 0.95 * user.screen.height and user.t_s < duration_s:
            x = left_px
            while x < left_px + width_px:
                fixate_position((x, y), _FIXATION_S)
                is_regression = rng.random() < _REGRESSION_PROBABILITY
                x += (-0.7 if is_regression else 1) * rng.normal(_SACCADE_PX, _SACCADE_PX / 3)
            if rng.random() < _PAUSE_PROBABILITY:
                fixate_position((rng.uniform(left_px, x), y), _PAUSE_S)
            if rng.random() < _FIGURE_PROBABILITY:
                figure_px = rng.uniform(0.1, 0.85, 2) * user.session.size_px
                for position_px in rng.normal(figure_px, _FIGURE_SIZE_PX / 2, (3, 2)).tolist():
                    fixate_position((position_px[0], position_px[1]), _FIGURE_FIXATION_S)
            y += _LINE_PITCH_PX
    result.click_count = len(user.desktop.clicks_px)
    return result


def _is_interrupted(user: SimulatedUser) -> bool:
    return bool(user.state.action or user.state.selection.zoomed_targets)


def _interpolate_point(user: SimulatedUser, aim_px: Position) -> GazePoint:
    session = user.session
    distances_px = norm(session.positions * session.size_px - aim_px)
    weights = np.exp(-(distances_px**2 - distances_px.min() ** 2) / _ERROR_CORRELATION_PX**2 / 2)
    x, y = (aim_px + np.average(session.errors_px, axis=0, weights=weights)).tolist()
    sigma_px = float(np.average(session.sigmas_px, weights=weights))
    return GazePoint(x, y, sigma_px, session.distance_px)
