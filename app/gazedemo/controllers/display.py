"""Selects the monitor that the user looks at."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from gazecore import Screen
from gazedemo.platform.display import Display, list_displays
from gazedemo.settings import SCREEN, Settings
from gazedemo.state import AppState


class DisplayController(QObject):
    """Holds `display`: the stored monitor while it is connected, and otherwise the primary one."""

    display_changed = Signal()
    display_list_changed = Signal()

    def __init__(self, state: AppState, settings: Settings) -> None:
        super().__init__()
        self._state = state
        self._settings = settings
        self.display = self._find_stored_display()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self._update_display)
        application.screenRemoved.connect(self._update_display)

    def select_display(self, display: Display) -> None:
        """Use `display`, in later runs too."""
        self.display = display
        self._settings.set(SCREEN, display.name)
        self.display_changed.emit()

    def create_screen(self) -> Screen:
        """Return the `Screen` of `display`, with the measurements that the user has entered."""
        camera_name = self._state.source.name
        return self._settings.create_screen(self.display.size_px, self.display.name, camera_name)

    def _find_stored_display(self) -> Display:
        displays = list_displays()
        stored_name = self._settings.get(SCREEN)
        return next((display for display in displays if display.name == stored_name), displays[0])

    def _update_display(self) -> None:
        previous_name = self.display.name
        self.display = self._find_stored_display()
        if self.display.name != previous_name:
            self.display_changed.emit()
        self.display_list_changed.emit()
