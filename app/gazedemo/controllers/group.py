"""Creates the controllers, and sets the order in which they receive each sample."""

from PySide6.QtCore import QThreadPool

from gazecore import Tracker
from gazecore.sources import Source
from gazedemo.controllers.calibration import CalibrationController
from gazedemo.controllers.demo import DemoController
from gazedemo.controllers.desktop_mode import DesktopModeController
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.dwell import DwellController
from gazedemo.controllers.exercise import ExerciseController
from gazedemo.controllers.fine_tuning import FineTuningController
from gazedemo.controllers.guide import GuideController
from gazedemo.controllers.input_router import InputRouter
from gazedemo.controllers.learning import LearningController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.personal_model import PersonalModelController
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.recording import RecordingController
from gazedemo.controllers.sound import SoundController
from gazedemo.controllers.stimulus import StimulusController
from gazedemo.controllers.streaming import StreamingController
from gazedemo.controllers.tracking import TrackingController, find_stored_camera
from gazedemo.controllers.writing import WritingController
from gazedemo.settings import Settings
from gazedemo.state import AppState


class ControllerGroup:
    """The application without its widgets. Only the main window refers to the whole group."""

    def __init__(self, tracker: Tracker, source: Source | None, settings: Settings) -> None:
        state = AppState(source or find_stored_camera(settings))
        notifier = Notifier()
        self.state = state
        self.notifier = notifier
        self.displays = DisplayController(state, settings)
        self.tracking = TrackingController(state, tracker, settings, self.displays, notifier)
        self.dwell = DwellController(state, settings, self.tracking)
        self.profiles = ProfileController(state, settings, self.displays, self.tracking, notifier)
        self.stimuli = StimulusController(state, notifier)
        self.calibration = CalibrationController(
            state, settings, self.displays, self.tracking, self.profiles, self.stimuli, notifier
        )
        self.recording = RecordingController(state, settings, self.displays, self.stimuli, notifier)
        self.streaming = StreamingController(state, self.displays, self.profiles, notifier)
        self.writing = WritingController(
            state, settings, self.displays, self.dwell.config, notifier
        )
        self.desktop = DesktopModeController(
            state, settings, self.displays, self.dwell, self.writing, notifier
        )
        self.learning = LearningController(
            state, settings, self.displays, self.tracking, self.profiles, self.streaming, notifier
        )
        self.models = PersonalModelController(
            state, self.displays, self.tracking, self.profiles, notifier
        )
        self.fine_tuning = FineTuningController(state, self.models, notifier)
        self.exercise = ExerciseController(
            state, self.tracking, self.profiles, self.stimuli, notifier
        )
        self.router = InputRouter(
            state, self.tracking, self.calibration, self.streaming, self.desktop
        )
        self.guide = GuideController(state, self.profiles, self.calibration)
        self.sound = SoundController(settings)
        self.demo = DemoController(state, self.displays, self.stimuli, self.desktop)
        self._connect_signals()

    def shut_down(self) -> None:
        """Release the system pointer, the sockets and the source, and wait for tasks."""
        self.desktop.stop_control()
        self.writing.shut_down()
        self.streaming.stop_outputs()
        self.stimuli.stop_stimuli()
        self.calibration.discard_calibration()
        self.tracking.stop_source()
        self.sound.player.close()
        self.fine_tuning.stop_training()
        self.learning.shut_down()
        self.models.shut_down()
        self.profiles.updates.shut_down()
        QThreadPool.globalInstance().waitForDone()

    def _connect_signals(self) -> None:
        for slot in (
            self.streaming.process_sample,
            self.stimuli.process_sample,
            self.calibration.process_sample,
            self.learning.process_sample,
            self.writing.process_sample,
            self.router.process_sample,
            self.demo.update_gaze,
        ):
            self.tracking.sample_received.connect(slot)
        self.tracking.sample_received.connect(
            lambda sample: self.guide.update_countdown(sample, self.router.is_attended)
        )
        self.router.closure_phase_changed.connect(self.sound.announce_phase)
        self.desktop.click_confirmed.connect(self.learning.add_fixation)
        self.tracking.source_stopped.connect(self.stimuli.stop_stimuli)
        self.tracking.source_stopped.connect(self.calibration.close_review)
        # A model must not outlive the samples that it was trained on.
        self.profiles.deleted.connect(self.fine_tuning.stop_training)
        self.learning.samples_forgotten.connect(self.fine_tuning.stop_training)
        self.learning.samples_forgotten.connect(self.models.remove_personal_model)
        self.profiles.changed.connect(self.desktop.check_devices)
        self.profiles.changed.connect(self.writing.check_person)
        self.writing.store_changed.connect(self.desktop.stop_control)
        self.writing.fixation_labelled.connect(self.learning.add_fixation)
        self.writing.selection_confirmed.connect(self.tracking.correct_drift)
        self.streaming.target_moved.connect(self.demo.fixate_target)
