"""Applies the dwell and threshold settings."""

from PySide6.QtCore import QObject, Signal

from gazecore import DwellConfig
from gazecore.geometry import degrees_to_sigma
from gazedemo.controllers.tracking import TrackingController
from gazedemo.settings import (
    DWELL_DURATION_MS,
    LOCK_ON_MS,
    REFRACTORY_MS,
    THRESHOLD_CENTIDEGREES,
    Settings,
)
from gazedemo.state import AppState


class DwellController(QObject):
    """Owns `config`, which the window and the desktop pointer share."""

    changed = Signal()

    def __init__(self, state: AppState, settings: Settings, tracking: TrackingController) -> None:
        super().__init__()
        self.config = DwellConfig()
        self._state = state
        self._settings = settings
        self._tracking = tracking
        self.apply_settings()

    def apply_settings(self) -> None:
        """Copy the settings to `config`, and give the pipeline the same threshold."""
        settings = self._settings
        self.config.duration_s = settings.get(DWELL_DURATION_MS) / 1000
        self.config.lock_on_s = settings.get(LOCK_ON_MS) / 1000
        self.config.refractory_s = settings.get(REFRACTORY_MS) / 1000
        self.config.threshold = degrees_to_sigma(settings.get(THRESHOLD_CENTIDEGREES) / 100)
        self._tracking.set_threshold(self.config.threshold)
        self.changed.emit()

    def set_gate_enabled(self, is_enabled: bool) -> None:
        """Switch the confidence gate. Without it, only the practice targets can be clicked."""
        self._state.is_gate_enabled = is_enabled
