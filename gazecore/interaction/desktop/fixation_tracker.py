"""Follows the fixation that a stage of a position selection is timing."""

import math
from collections import deque
from statistics import fmean

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.desktop.pointing_input import PointingInput
from gazecore.interaction.desktop.reading import BIN_S, TimedPoint, compute_shifts_px
from gazecore.interaction.dwell import DwellStatus
from gazecore.interaction.target import Target
from gazecore.interaction.timers import FixationTimer, PointCluster, RegionLatch
from gazecore.processing import DISPERSION_SIGMAS

_MAX_POINT_COUNT = 90
_MAX_DRIFT_SIGMAS = 0.25


class FixationTracker:
    """Times a fixation on `screen`, and averages its points."""

    def __init__(self, screen: Rect) -> None:
        self.fixation_count = 0
        self._screen = screen
        self._timer = FixationTimer()
        self._latch = RegionLatch[Rect]()
        self._points: deque[TimedPoint] = deque(maxlen=_MAX_POINT_COUNT)
        self._is_skipping = False
        self._skipped_cluster: PointCluster | None = None

    @property
    def elapsed_s(self) -> float:
        """The duration of the fixation."""
        return self._timer.elapsed_s

    @property
    def target(self) -> Target | None:
        """The square that the fixation's points are in, or None without a fixation."""
        cluster = self._timer.key
        if cluster is None or cluster is self._skipped_cluster:
            return None
        side_px = 2 * DISPERSION_SIGMAS * cluster.sigma_px
        square = create_square(cluster.fixation.x, cluster.fixation.y, side_px)
        return Target("fixation", square.left, square.top, side_px, side_px)

    def compute_mean_point(self) -> GazePoint:
        """Return the mean of the second half of the fixation, in which the filter has settled."""
        points = [point for _, point in self._points][len(self._points) // 2 :]
        x = fmean([point.x for point in points])
        y = fmean([point.y for point in points])
        sigma = fmean([point.sigma for point in points])
        return GazePoint(x, y, sigma, points[-1].distance_px)

    def detect_drift(self) -> bool:
        """Return whether the last 0.6 s contain a saccade, even one as small as in reading."""
        t_s, point = self._points[-1]
        if t_s - self._points[0][0] < 1.5 * BIN_S:
            return False
        shifts_px = compute_shifts_px(self._points, t_s, bin_count=2)
        return any(math.hypot(*shift) > _MAX_DRIFT_SIGMAS * point.sigma for shift in shifts_px)

    def block_region(self, region: Rect, t_s: float) -> None:
        """Time no dwell in `region` until the gaze has left it."""
        self._latch.set_region(region, t_s)

    def skip_fixation(self) -> None:
        """Time no dwell until the first fixation from now on has ended."""
        self._is_skipping = True

    def reset(self) -> None:
        """Discard the fixation."""
        self._timer.reset()

    def update(self, frame: PointingInput) -> DwellStatus:
        """Add a frame. The status is `OPEN` if its point is part of the fixation."""
        point = frame.point
        t_s = frame.t_s
        if not frame.is_confident:
            self._latch.update(is_outside=False, t_s=t_s)
            self._timer.hold(t_s)
            return DwellStatus.LOW_CONFIDENCE
        region = self._latch.region
        is_blocked = (
            frame.uses_dwell and region is not None and region.compute_distance_px(point) == 0
        )
        self._latch.update(not is_blocked, t_s)
        if is_blocked or self._screen.compute_distance_px(point) >= 2 * point.sigma:
            self._timer.interrupt(t_s)
            return DwellStatus.REFRACTORY if is_blocked else DwellStatus.NO_TARGET
        previous_key = self._timer.key
        if not self._timer.add_point(point, t_s):
            return DwellStatus.NO_TARGET
        if self._timer.key is not previous_key:
            self._points.clear()
            self.fixation_count += 1
        self._points.append((t_s, point))
        if self._is_skipping and frame.uses_dwell:
            self._skipped_cluster = self._timer.key
            self._is_skipping = False
        if self._timer.key is self._skipped_cluster:
            return DwellStatus.REFRACTORY
        return DwellStatus.OPEN


def create_square(centre_x: float, centre_y: float, side_px: float) -> Rect:
    """Return the square of side `side_px` around a position."""
    return Rect(centre_x - side_px / 2, centre_y - side_px / 2, side_px, side_px)


def clamp_position(x: float, y: float, screen: Rect) -> tuple[float, float]:
    """Return the pixel of `screen` that is nearest to a position."""
    return min(max(x, 0), screen.width - 1), min(max(y, 0), screen.height - 1)
