"""Runs the updates of saved profiles on one background thread, in the order of submission."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from gazecore import GazeError, Profile
from gazecore.calibration import update_saved_profile
from gazedemo.learning.updates import LabelledSamples

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class ProfileUpdate:
    """A change to the saved profile at `path`.

    A fit of several sessions does not know today's drift, so it may be less accurate now than a
    recentred or fresh profile. The result therefore replaces `active_profile` only if it is at
    least as accurate on `test_samples`.
    """

    path: Path
    transform: Callable[[Profile], Profile | None]  # None leaves the file unchanged
    active_profile: Profile | None = None
    test_samples: LabelledSamples | None = None
    on_finished: Callable[[UpdateResult], object] = lambda _: None  # called on the main thread


@dataclass(frozen=True)
class UpdateResult:
    """The outcome of `update`. `profile` is the saved result, or None if the file is unchanged."""

    update: ProfileUpdate
    profile: Profile | None = None
    is_more_accurate: bool = False  # than `update.active_profile`
    error: Exception | None = None


class ProfileUpdateQueue(QObject):
    """Each update reads the file anew, so it builds on every earlier one."""

    finished = Signal(UpdateResult)  # precedes the update's `on_finished`
    _result_queued = Signal(UpdateResult)

    def __init__(self) -> None:
        super().__init__()
        self.pending_count = 0
        self._executor = ThreadPoolExecutor(1, "profile update")
        self._result_queued.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)

    def submit_update(self, update: ProfileUpdate) -> None:
        """Run `update` after the pending ones."""
        self.pending_count += 1
        self._executor.submit(lambda: self._result_queued.emit(_run_update(update)))

    def shut_down(self) -> None:
        """Wait until the pending updates are saved."""
        self._executor.shutdown()

    def _deliver_result(self, result: UpdateResult) -> None:
        self.pending_count -= 1
        self.finished.emit(result)
        result.update.on_finished(result)


def _run_update(update: ProfileUpdate) -> UpdateResult:
    try:
        profile = update_saved_profile(update.path, update.transform)
        samples = update.test_samples
        if not (profile and samples and update.active_profile):
            return UpdateResult(update, profile)
        active_error_px = samples.compute_error_px(update.active_profile)
        return UpdateResult(
            update, profile, samples.compute_held_out_error_px(profile) <= active_error_px
        )
    except GazeError as error:
        logger.info("%s was not updated: %s", update.path, error)
        return UpdateResult(update, error=error)
    except Exception as error:
        logger.exception("the update of %s failed", update.path)
        return UpdateResult(update, error=error)
