"""Runs the selected source through the pipeline, and publishes its samples."""

import math

from PySide6.QtCore import QObject, QTimer, Signal

from gazecore import DriftCorrector, GazePoint, Profile, Sample, Tracker
from gazecore.calibration import Setup
from gazecore.estimation import detect_quality_issues
from gazecore.geometry import Rect
from gazecore.processing import Pipeline
from gazecore.sources import Camera, Source, list_cameras
from gazedemo import text
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.workers import PipelineWorker
from gazedemo.settings import CAMERA, Settings
from gazedemo.state import AppState

_SAMPLE_EXPIRY_MS = 1000
_QUALITY_CHECK_INTERVAL_S = 0.3


def find_stored_camera(settings: Settings) -> Camera:
    """Return the camera that was selected last, or else the first one."""
    cameras = [*list_cameras().values()] or [Camera(0)]
    return next((camera for camera in cameras if camera.name == settings.get(CAMERA)), cameras[0])


class TrackingController(QObject):
    """Owns the pipeline and its worker. The pipeline alone decides confidence and mismatch."""

    sample_received = Signal(object)  # a Sample, or None when frames have stopped
    source_started = Signal(object)  # before the first frame, with the requested Profile or None
    source_stopped = Signal(object)  # the exception, or None at the end of a file
    source_recovered = Signal()

    def __init__(
        self,
        state: AppState,
        tracker: Tracker,
        settings: Settings,
        displays: DisplayController,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self.tracker = tracker
        self._state = state
        self._settings = settings
        self._displays = displays
        self._notifier = notifier
        self._pipeline = Pipeline(tracker)
        self._worker: PipelineWorker | None = None
        self._source_error_message = ""
        self._quality_checked_t_s = -math.inf
        self.expiry_timer = QTimer(self, singleShot=True, interval=_SAMPLE_EXPIRY_MS)
        self.expiry_timer.timeout.connect(self._clear_sample)
        displays.display_changed.connect(self._update_setup)

    def start_source(self, source: Source, profile: Profile | None = None) -> None:
        """Replace the running source. Without `profile`, the person's saved one is loaded."""
        self.stop_source()
        self._state.source = source
        self._state.is_running = True
        self._source_error_message = ""
        self._pipeline = Pipeline(self.tracker, threshold=self._pipeline.threshold)
        self._update_setup()
        self.reset_user()
        self._notifier.clear_warning()
        self.source_started.emit(profile)
        self._clear_sample()
        self._worker = PipelineWorker(source, self._pipeline)
        self._worker.sample_received.connect(self._publish_sample)
        self._worker.source_failed.connect(self._handle_source_failure)
        self._worker.ended.connect(self._handle_source_end)
        self._worker.start()

    def select_camera(self, camera: Camera) -> None:
        """Start `camera`, and make it the default of later runs."""
        self._settings.set(CAMERA, camera.name)
        self.start_source(camera)

    def start_file(self, source: Source) -> None:
        """Start `source` with the current profile, as a file often shows the same person."""
        self.start_source(source, self._state.profile)

    def restart_source(self) -> None:
        """Open the current source again, with the current profile."""
        self.start_source(self._state.source, self._state.profile)

    def stop_source(self) -> None:
        """Stop the worker, and wait for its threads."""
        self.expiry_timer.stop()
        self._state.is_running = False
        if self._worker:
            self._worker.stop()

    def set_profile(self, profile: Profile | None) -> None:
        """Use `profile` from the next frame on."""
        self._state.profile = profile
        self._pipeline.profile = profile

    def set_threshold(self, threshold: float) -> None:
        """Set the gate's limit on angular σ̂."""
        self._pipeline.threshold = threshold

    def set_idle(self, is_idle: bool) -> None:
        """Lower the frame rate while nothing uses the samples."""
        if self._worker:
            self._worker.set_idle(is_idle)

    def reset_user(self) -> None:
        """Make the nearest face the user."""
        self.tracker.face_tracker.reset_user()

    def correct_drift(self, point: GazePoint, target: Rect) -> None:
        """Report that `point` selected the intended `target`, both in the same coordinates."""
        self._pipeline.drift.add_selection(point, target)

    def reset_drift(self) -> None:
        """Discard the drift correction of an earlier profile."""
        self._pipeline.drift = DriftCorrector()

    def _update_setup(self) -> None:
        display = self._displays.display
        self._pipeline.setup = Setup.from_source(self._state.source, display.size_px, display.name)

    def _publish_sample(self, sample: Sample) -> None:
        state = self._state
        state.sample = sample
        self.expiry_timer.start()
        self._update_setup()  # the monitor's resolution can change at any time
        if not state.is_running:
            state.is_running = True
            self._source_error_message = ""
            self._notifier.clear_warning()
            self.source_recovered.emit()
        if not 0 <= sample.frame.t_s - self._quality_checked_t_s < _QUALITY_CHECK_INTERVAL_S:
            state.quality_issues = detect_quality_issues(sample.frame.image_bgr, sample.seen)
            self._quality_checked_t_s = sample.frame.t_s
        self.sample_received.emit(sample)

    def _clear_sample(self) -> None:
        self._state.sample = None
        self.sample_received.emit(None)

    def _handle_source_failure(self, error: Exception) -> None:
        """Report each distinct error once, while the worker keeps reopening the camera."""
        if str(error) != self._source_error_message:
            self._source_error_message = str(error)
            self._state.is_running = False
            self._report_stop(error)

    def _handle_source_end(self, error: Exception | None) -> None:
        self.stop_source()
        self._report_stop(error)

    def _report_stop(self, error: Exception | None) -> None:
        self._clear_sample()
        self.source_stopped.emit(error)
        self._notifier.post_warning(text.describe_source_stop(error))
