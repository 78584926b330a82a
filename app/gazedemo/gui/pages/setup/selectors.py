"""The combo boxes that select the source, the display and the person."""

from PySide6.QtWidgets import QComboBox, QFileDialog

from gazecore import GazeError, open_source
from gazecore.sources import Camera, Source, list_cameras
from gazedemo.controllers.display import DisplayController
from gazedemo.controllers.notifier import Notifier
from gazedemo.controllers.profile import ProfileController
from gazedemo.controllers.tracking import TrackingController
from gazedemo.demo import SimulatedUser
from gazedemo.platform.display import list_displays

_OPEN_VIDEO = "Open a video…"
_WIDTH_POLICY = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon


class SourceBox(QComboBox):
    """Starts a camera, the demo or, if `offers_video`, a video file."""

    def __init__(
        self, tracking: TrackingController, notifier: Notifier, offers_video: bool = True
    ) -> None:
        super().__init__(sizeAdjustPolicy=_WIDTH_POLICY)
        self._tracking = tracking
        self._notifier = notifier
        self._offers_video = offers_video
        self._source_index = 0
        self.activated.connect(self._select_source)

    def list_sources(self, current_source: Source) -> None:
        """List the connected cameras, and select `current_source`."""
        sources: dict[str, Source | None] = {
            camera.name: camera for camera in list_cameras().values()
        }
        sources[SimulatedUser.name] = None  # created on selection
        sources[current_source.name] = current_source
        if self._offers_video:
            sources[_OPEN_VIDEO] = None
        self.clear()
        for name, source in sources.items():
            self.addItem(name, source)
        self._source_index = [*sources].index(current_source.name)
        self.setCurrentIndex(self._source_index)

    def _select_source(self) -> None:
        source = self.currentData()
        if isinstance(source, Camera):
            self._tracking.select_camera(source)
        elif source is None and self.currentText() == _OPEN_VIDEO:
            self._open_video()
        else:
            self._tracking.start_source(source or SimulatedUser())

    def _open_video(self) -> None:
        self.setCurrentIndex(self._source_index)  # stays if no video is started
        path, _ = QFileDialog.getOpenFileName(self, "Open a video")
        try:
            if path:
                self._tracking.start_file(open_source(path))
        except (GazeError, OSError) as error:
            self._notifier.post_error(error)


class DisplayBox(QComboBox):
    """Selects the monitor that the user looks at."""

    def __init__(self, displays: DisplayController) -> None:
        super().__init__(sizeAdjustPolicy=_WIDTH_POLICY)
        self._displays = displays
        self.activated.connect(lambda: displays.select_display(self.currentData()))

    def list_displays(self) -> None:
        """List the connected monitors, and select the one in use."""
        self.clear()
        for index, display in enumerate(list_displays()):
            width_px, height_px = display.size_px
            self.addItem(f"{display.name} ({width_px}×{height_px})", display)
            if display.screen == self._displays.display.screen:
                self.setCurrentIndex(index)


class PersonBox(QComboBox):
    """Selects a person who has a profile, or takes a new name."""

    def __init__(self, profiles: ProfileController) -> None:
        super().__init__(editable=True, sizeAdjustPolicy=_WIDTH_POLICY)
        self._profiles = profiles
        self.setCompleter(None)  # type: ignore[arg-type]
        self.activated.connect(self._select_person)
        if editor := self.lineEdit():
            editor.editingFinished.connect(self._select_person)

    def list_people(self) -> None:
        """List the known people, and select the current one."""
        self.clear()
        self.addItems(self._profiles.list_people())

    def _select_person(self) -> None:
        self._profiles.select_person(self.currentText().strip())
