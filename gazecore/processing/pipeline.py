"""The path that every frame takes: face, gaze ray, screen point, filter and confidence gate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import starmap

from gazecore.calibration import Profile, ProfileMismatch, Setup
from gazecore.estimation import Observation, Stage, Tracker
from gazecore.geometry import DEFAULT_THRESHOLD, GazePoint
from gazecore.processing.camera_monitor import CameraMonitor
from gazecore.processing.drift import DriftCorrector
from gazecore.processing.filter import GazeFilter
from gazecore.processing.observing import observe_frame, observe_frames
from gazecore.sources import Frame


@dataclass(frozen=True)
class Sample:
    """The pipeline's result for one frame.

    Attributes
    ----------
    frame
        The input. `frame.t_s` is its time in seconds.
    seen
        The observation, or None without a face.
    point, filtered
        The gaze point before and after filtering and drift correction, in the profile's pixels.
        None without a face or a profile.
    is_confident
        Whether `filtered` passes the gate. Every interface uses this value.
    profile
        The profile that was in use for this frame.
    mismatch
        Why `profile` does not apply, or None. With a mismatch no point is confident.
    needs_recentring
        Whether the camera's view may have changed by an amount that cannot be measured. σ̂ is then
        wider until the user recentres.
    """

    frame: Frame
    seen: Observation | None = None
    point: GazePoint | None = None
    filtered: GazePoint | None = None
    is_confident: bool = False
    profile: Profile | None = None
    mismatch: ProfileMismatch | None = None
    needs_recentring: bool = False


@dataclass
class Pipeline:
    """Turns frames into samples. Another thread may assign any attribute between frames.

    `threshold` is the gate's limit on `GazePoint.angular_sigma`. `drift` shifts the filtered
    point; replace it when the calibration changes.
    """

    tracker: Tracker
    profile: Profile | None = None
    threshold: float = DEFAULT_THRESHOLD
    setup: Setup = field(default_factory=Setup)
    drift: DriftCorrector = field(default_factory=DriftCorrector)

    def __post_init__(self) -> None:
        self._filter = GazeFilter()
        self._camera_monitor: CameraMonitor | None = None

    def prepare(self) -> None:
        """Load the face networks and fit the profile, which would delay the first frame."""
        self.tracker.face_tracker.load_networks()
        if self.profile:
            self.profile.fit(self.tracker.model)

    def process(self, frame: Frame) -> Sample:
        """Return the sample for `frame`. Frames must be given in capture order."""
        return self.process_observation(frame, observe_frame(self.tracker, frame))

    def process_file(self, frames: Iterable[Frame]) -> Iterator[Sample]:
        """Yield `process` of each frame, on several cores. It reads ahead, so not for a camera."""
        return starmap(self.process_observation, observe_frames(self.tracker, frames))

    def process_observation(self, frame: Frame, observation: Observation | None) -> Sample:
        """Run the stages after the tracker on `observation`, its result for `frame`."""
        profile = self.profile
        if profile is None:
            return Sample(frame, observation)
        frame_size_px = observation.views.frame_size_px if observation else None
        mismatch = profile.find_mismatch(self.setup, frame_size_px)
        if observation is None:
            return Sample(frame, profile=profile, mismatch=mismatch)
        if self._camera_monitor is None or self._camera_monitor.profile.views is not profile.views:
            self._camera_monitor = CameraMonitor(profile)
        camera = self._camera_monitor.update(observation, frame.t_s)
        if camera.is_mirroring_suspected:
            mismatch = mismatch or ProfileMismatch.MIRRORING
        point = profile.locate_after_change(observation, camera.change)
        if mismatch:
            point = point.mark_unreliable()
        self.tracker.timer.end_stage(Stage.POINT)
        filtered = self.drift.apply(self._filter.update(point, frame.t_s))
        self.tracker.timer.end_stage(Stage.FILTER)
        is_confident = filtered.is_confident(self.threshold)
        return Sample(
            frame,
            observation,
            point,
            filtered,
            is_confident,
            profile,
            mismatch,
            camera.needs_recentring and not mismatch,
        )
