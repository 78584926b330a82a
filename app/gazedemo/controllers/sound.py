"""Audible feedback for the eye-closure gesture, during which the user cannot see the screen."""

from PySide6.QtCore import QObject

from gazecore.interaction import ClosurePhase
from gazedemo.platform.audio import TonePlayer
from gazedemo.settings import SOUNDS, Settings

PHASE_FREQUENCIES_HZ = {
    ClosurePhase.ARMED: (660.0, 880.0),
    ClosurePhase.EXPIRED: (440.0, 330.0),
}


class SoundController(QObject):
    """Plays rising tones when opening the eyes would act, and falling ones when that ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.player = TonePlayer()
        self._settings = settings

    def announce_phase(self, phase: ClosurePhase) -> None:
        """Play the tones of `phase`, if it has any and sounds are enabled."""
        if phase in PHASE_FREQUENCIES_HZ and self._settings.get(SOUNDS):
            self.player.play_tones(PHASE_FREQUENCIES_HZ[phase])
