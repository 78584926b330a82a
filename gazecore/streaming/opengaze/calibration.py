"""Remote calibration: the client chooses the targets and their timing."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gazecore.calibration import (
    CalibrationData,
    EyeSelection,
    NormalisedPoint,
    Profile,
    fit_calibration,
)
from gazecore.estimation import Observation
from gazecore.geometry import Screen
from gazecore.streaming.opengaze.messages import Fields

DEFAULT_TARGETS = tuple((x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9))
_SACCADE_LATENCY_S = 0.4
_MAX_FRAMES_PER_TARGET = 60

# Receives the ID of a CAL message, the target's number and its position.
type ProgressCallback = Callable[[str, int, NormalisedPoint], None]


@dataclass
class RemoteCalibrationConfig:
    """The settings that a client makes before it starts a calibration."""

    targets: list[NormalisedPoint] = field(default_factory=lambda: list(DEFAULT_TARGETS))
    delay_s: float = 0.5  # while the target moves to its position
    duration_s: float = 1.25
    server_draws_targets: bool = False


@dataclass(frozen=True)
class RemoteCalibrationResult:
    """The held-out estimate for each usable target. A failed calibration has none."""

    targets: Sequence[NormalisedPoint] = ()
    estimates: Mapping[NormalisedPoint, NormalisedPoint] = field(default_factory=dict)
    mean_error_px: float = 0.0

    def encode_result(self) -> Fields:
        """Return the fields of the CALIB_RESULT message. Both eyes have the same estimate."""
        fields: dict[str, str | int | float] = {"ID": "CALIB_RESULT"}
        for number, target in enumerate(self.targets, start=1):
            fields[f"CALX{number}"], fields[f"CALY{number}"] = target
            estimate = self.estimates.get(target, (0.0, 0.0))
            for eye in "LR":
                fields[f"{eye}X{number}"], fields[f"{eye}Y{number}"] = estimate
                fields[f"{eye}V{number}"] = int(target in self.estimates)
        return fields

    def encode_summary(self) -> Fields:
        """Return the fields of the CALIBRATE_RESULT_SUMMARY reply."""
        valid_count = sum(target in self.estimates for target in self.targets)
        return {"AVE_ERROR": self.mean_error_px, "VALID_POINTS": valid_count}


class TimedCollector:
    """Collects observations for each target on a fixed schedule, and fits a profile to them."""

    def __init__(self, config: RemoteCalibrationConfig) -> None:
        self.targets = tuple(config.targets)
        self._delay_s = config.delay_s
        self._duration_s = config.duration_s
        self._trials: list[deque[Observation | None]] = []
        self._is_collecting = False

    def add_observation(self, observation: Observation | None) -> None:
        """Add `observation` to the current target, unless the gaze may still be moving to it."""
        if self._is_collecting:
            self._trials[-1].append(observation)

    async def run_schedule(self, report_progress: ProgressCallback, add_lead_in: bool) -> None:
        """Step through the targets. `add_lead_in` first announces an unsampled target number 0."""
        period_s = self._delay_s + self._duration_s
        if add_lead_in and self.targets:
            report_progress("CALIB_START_PT", 0, self.targets[0])
            await asyncio.sleep(period_s)
        # PsychoPy draws by its own timer, so deadlines are relative to the start and do not drift.
        loop = asyncio.get_running_loop()
        start_s = loop.time()
        for number, target in enumerate(self.targets, start=1):
            report_progress("CALIB_START_PT", number, target)
            await asyncio.sleep(self._delay_s + min(_SACCADE_LATENCY_S, self._duration_s / 3))
            self._trials.append(deque(maxlen=_MAX_FRAMES_PER_TARGET))
            self._is_collecting = True
            await asyncio.sleep(start_s + number * period_s - loop.time())
            self._is_collecting = False
            report_progress("CALIB_RESULT_PT", number, target)

    def fit_profile(
        self, screen: Screen, eyes: EyeSelection
    ) -> tuple[Profile, RemoteCalibrationResult]:
        """Fit the observations after `run_schedule`. Raise `CalibrationError` if that fails."""
        targets_px = {(x, y): (x * screen.width_px, y * screen.height_px) for x, y in self.targets}
        data = CalibrationData()
        for target, observations in zip(self.targets, self._trials, strict=True):
            for observation in observations:
                data.add_sample(observation, targets_px[target])
        result = fit_calibration(data, screen, eyes)
        estimates = {
            target: (point.x / screen.width_px, point.y / screen.height_px)
            for target, target_px in targets_px.items()
            if (point := result.held_out_points.get(target_px))
        }
        return result.profile, RemoteCalibrationResult(
            self.targets, estimates, result.mean_error_px
        )
