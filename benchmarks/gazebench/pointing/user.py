"""The eyes and the head of the simulated user, in front of the product's `DesktopControl`."""

from dataclasses import replace

import numpy as np

from gazebench.pointing.desktop import CONTROL_SIZE_PX, Position, SimulatedDesktop
from gazebench.writing.errors import ErrorSession
from gazecore import DwellConfig, GazeFilter, GazePoint
from gazecore.geometry import CLOSED_SIGMA, Rect
from gazecore.interaction.desktop import ControlCache, DesktopControl, Pointer, PointingConfig

FRAME_S = 1 / 30
_DURATION_LOG_SIGMA = 0.25
_JITTER_SIGMAS = 0.2
_BLINK_INTERVAL_S = 4.0
_BLINK_S = 0.2
_HEAD_NOISE_MM = 0.15  # after smoothing, with tremor


class SimulatedUser:
    """Each fixation has one real error and σ̂, plus jitter, and passes the product's filter."""

    def __init__(
        self,
        session: ErrorSession,
        pointing: PointingConfig,
        threshold: float,
        rng: np.random.Generator,
    ) -> None:
        self.t_s = 0.0
        self.session = session
        self.pointing = pointing
        self.rng = rng
        self.screen = Rect(0, 0, *session.size_px)
        self.desktop = SimulatedDesktop()
        self.control = DesktopControl(
            Pointer(self.desktop),
            self.screen,
            CONTROL_SIZE_PX,
            DwellConfig(threshold=threshold),
            follows_gaze=True,
            controls=ControlCache(self.desktop, self.desktop),
        )
        self.control.apply_pointing(pointing)
        self.state = self.control.update(None, 0.0, is_confident=False)
        self.point = session.draw_point(self.screen.centre, rng)
        self.head_mm = np.zeros(2)
        self.blink_end_s = 0.0
        self._threshold = threshold
        self._filter = GazeFilter()
        self._measured_head_mm = np.zeros(2)
        self._next_blink_s = rng.exponential(_BLINK_INTERVAL_S)

    def draw_duration_s(self, median_s: float) -> float:
        """Return a log-normal duration."""
        return median_s * self.rng.lognormal(0, _DURATION_LOG_SIGMA)

    def make_saccade(self, end: GazePoint) -> None:
        """Move the measured gaze to `end`, with one frame in between."""
        start = self.point
        self.point = replace(end, x=(start.x + end.x) / 2, y=(start.y + end.y) / 2)
        self.step_frame()
        self.point = end

    def fixate_position(self, aim_px: Position, median_s: float) -> None:
        """Make a saccade to `aim_px`, and stay there for about `median_s`."""
        self.make_saccade(self.session.draw_point(aim_px, self.rng))
        self.hold_gaze(median_s)

    def hold_gaze(self, median_s: float) -> None:
        """Keep the gaze still for about `median_s`."""
        for _ in range(round(self.draw_duration_s(median_s) / FRAME_S)):
            self.step_frame()

    def step_frame(self) -> None:
        """Pass one frame to the control."""
        self.t_s += FRAME_S
        self.desktop.advance_time(self.t_s)
        if self.t_s > self._next_blink_s:
            self.blink_end_s = max(self.blink_end_s, self.t_s + _BLINK_S)
            self._next_blink_s = self.t_s + _BLINK_S + self.rng.exponential(_BLINK_INTERVAL_S)
        eyes_closed = self.t_s < self.blink_end_s
        point = self.point
        sigma_px = CLOSED_SIGMA * point.distance_px if eyes_closed else point.sigma
        x, y = self.rng.normal((point.x, point.y), _JITTER_SIGMAS * point.sigma).tolist()
        filtered = self._filter.update(GazePoint(x, y, sigma_px, point.distance_px), self.t_s)
        measured_head_mm = self.rng.normal(self.head_mm, _HEAD_NOISE_MM)
        step_x_mm, step_y_mm = (measured_head_mm - self._measured_head_mm).tolist()
        self._measured_head_mm = measured_head_mm
        is_confident = filtered.is_confident(self._threshold)
        self.state = self.control.update(
            filtered, self.t_s, is_confident, eyes_closed, (step_x_mm, step_y_mm)
        )
