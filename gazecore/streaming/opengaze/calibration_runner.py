"""Runs one client's calibration at a time on the server's event loop."""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial

from gazecore.calibration import NormalisedPoint
from gazecore.errors import CalibrationError, GazeError
from gazecore.estimation import Observation
from gazecore.streaming.opengaze.calibration import RemoteCalibrationResult, TimedCollector
from gazecore.streaming.opengaze.connection import Connection
from gazecore.streaming.protocols import CalibrationListener

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _ActiveCalibration:
    connection: Connection
    collector: TimedCollector
    task: asyncio.Task[None]


class CalibrationRunner:
    """Reports a calibration's progress and result to its client and to `listener`."""

    def __init__(self, listener: CalibrationListener) -> None:
        self.latest_result = RemoteCalibrationResult()
        self._listener = listener
        self._active: _ActiveCalibration | None = None

    @property
    def is_running(self) -> bool:
        """Whether any client is calibrating."""
        return self._active is not None

    def start_calibration(self, connection: Connection) -> None:
        """Start with the settings of `connection`, unless a calibration is running."""
        if self._active is None:
            collector = TimedCollector(connection.calibration_config)
            task = asyncio.create_task(self._run_calibration(connection, collector))
            self._active = _ActiveCalibration(connection, collector, task)

    def cancel_calibration(self, connection: Connection) -> None:
        """Cancel the running calibration if `connection` started it."""
        if self._active and self._active.connection is connection:
            self._active.task.cancel()
            self._end_calibration()

    def add_observation(self, observation: Observation | None) -> None:
        """Pass `observation` to the running calibration, if any."""
        if self._active:
            self._active.collector.add_observation(observation)

    async def _run_calibration(self, connection: Connection, collector: TimedCollector) -> None:
        try:
            self.latest_result = await self._collect_and_fit(connection, collector)
        except GazeError as error:
            self.latest_result = RemoteCalibrationResult(collector.targets)
            message = f"a client's calibration failed, and the profile is unchanged: {error}"
            self._listener.report_error(CalibrationError(message))
        connection.has_calibrated = True
        connection.send_message("CAL", self.latest_result.encode_result())
        self._end_calibration()

    async def _collect_and_fit(
        self, connection: Connection, collector: TimedCollector
    ) -> RemoteCalibrationResult:
        listener = self._listener
        draw = connection.calibration_config.server_draws_targets
        if draw and not listener.can_draw_targets:
            raise CalibrationError(
                "CALIBRATE_SHOW is 1, but only the window can draw the calibration targets"
            )
        report_progress = partial(self._report_progress, connection, draw)
        await collector.run_schedule(report_progress, connection.expects_lead_in)
        profile, result = await asyncio.to_thread(
            collector.fit_profile, listener.screen, listener.eyes
        )
        logger.info("remote calibration: mean held-out error %.0f px", result.mean_error_px)
        listener.use_profile(profile)
        return result

    def _report_progress(
        self,
        connection: Connection,
        draw: bool,
        message_id: str,
        number: int,
        target: NormalisedPoint,
    ) -> None:
        self._listener.move_target(target, draw)
        x, y = target
        connection.send_message("CAL", {"ID": message_id, "PT": number, "CALX": x, "CALY": y})

    def _end_calibration(self) -> None:
        self._active = None
        self._listener.move_target(None, False)
