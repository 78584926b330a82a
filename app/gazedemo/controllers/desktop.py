"""Connects gaze samples to the system's pointer and keyboard."""

import sys
from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from gazecore import DwellConfig, Sample
from gazecore.geometry import Rect
from gazecore.interaction.desktop import (
    DesktopControl,
    HeadMotion,
    OverlayState,
    Pointer,
    PointingConfig,
    Trigger,
)
from gazedemo.platform.accessibility import create_control_cache
from gazedemo.platform.display import Display
from gazedemo.platform.system_input import SystemInput
from gazedemo.settings import (
    CLICK_TRIGGER,
    HEAD_GAIN_PERCENT,
    HEAD_POINTING,
    MIN_BLINK_MS,
    REPEAT_CLICK,
    SNAP_TO_CONTROLS,
    SWITCH_KEY,
    Settings,
    SwitchKey,
)

_CONTROL_SIZE_PX = 24  # an ordinary button's height, before scaling


class DesktopController(QObject):
    """Runs a `DesktopControl` on `display`, from construction until `close`.

    Changes to `config` apply at once. The constructor raises `MissingDependencyError` if the
    system does not allow injected input.
    """

    _pause_hotkey_pressed = Signal()  # passes the hotkey from its thread to this object's
    _switch_pressed = Signal()

    def __init__(
        self,
        display: Display,
        config: DwellConfig,
        follows_gaze: bool,
        on_warning: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._screen = display.screen
        self._capture: Future[QImage] | None = None
        self._system_input = SystemInput(self._pause_hotkey_pressed.emit, display, on_warning)
        pixel_ratio = display.screen.devicePixelRatio()
        units_per_px = 1 / pixel_ratio if sys.platform == "darwin" else 1.0
        self._controls = create_control_cache(display)
        self._head_motion = HeadMotion()
        self._pointing = PointingConfig()
        self._registered_switch_keys: set[SwitchKey] = set()
        self.control = DesktopControl(
            Pointer(self._system_input, display.origin, units_per_px),
            Rect(0, 0, *display.size_px),
            _CONTROL_SIZE_PX * pixel_ratio,
            config,
            # Without a readable position, the real mouse could never take over from the gaze.
            follows_gaze and self._system_input.can_read_position,
            self._controls,
        )
        self._pause_hotkey_pressed.connect(self._toggle_pause)
        self._switch_pressed.connect(self._press_switch)

    def apply_settings(self, settings: Settings) -> None:
        """Use the current pointing settings. A switch key stays registered until `close`."""
        self._pointing = PointingConfig(
            snaps_to_controls=settings.get(SNAP_TO_CONTROLS),
            repeats_click=settings.get(REPEAT_CLICK),
            trigger=settings.get(CLICK_TRIGGER),
            min_blink_s=settings.get(MIN_BLINK_MS) / 1000,
            uses_head=settings.get(HEAD_POINTING),
            head_gain=settings.get(HEAD_GAIN_PERCENT) / 100,
        )
        self.control.apply_pointing(self._pointing)
        key = settings.get(SWITCH_KEY)
        if self._pointing.trigger is Trigger.SWITCH and key not in self._registered_switch_keys:
            self._registered_switch_keys.add(key)
            self._system_input.add_hotkey(key.lower(), (), "Click", self._switch_pressed.emit)

    def process_sample(self, sample: Sample | None, has_glare: bool) -> OverlayState:
        """Advance by one frame. No sample, or one with a mismatch, cancels the current action."""
        is_capturing = self._poll_capture()
        if sample is None:
            return self.control.update(None, 0.0, is_confident=False)
        point = None if sample.mismatch else sample.filtered
        t_s = sample.frame.t_s
        # Glare can be classified as closed eyes.
        observation = None if has_glare or is_capturing else sample.seen
        eyes_closed = observation.eyes_closed if observation else None
        head_step_mm = (0.0, 0.0)
        if self._pointing.uses_head and sample.profile:
            is_mirrored = sample.profile.is_mirrored
            head_step_mm = self._head_motion.measure_step_mm(sample.seen, t_s, is_mirrored)
        is_confident = sample.is_confident and not is_capturing
        return self.control.update(point, t_s, is_confident, eyes_closed, head_step_mm)

    def capture_screen(self) -> Future[QImage]:
        """Start the magnifier's screenshot. No selection advances until it has arrived."""
        self._capture = self._system_input.capture_screen(self._screen)
        return self._capture

    def close(self) -> None:
        """Release the mouse button, the hotkeys and the accessibility tree."""
        self._system_input.close()
        if self._controls:
            self._controls.close()

    def _poll_capture(self) -> bool:
        """Return whether a screenshot is pending. If it has failed, cancel the action."""
        if self._capture and self._capture.done():
            if self._capture.result().isNull():
                self.control.cancel_action()
            self._capture = None
        return self._capture is not None

    def _press_switch(self) -> None:
        if self._capture is None:
            self.control.press_switch()

    def _toggle_pause(self) -> None:
        self.control.toggle_pause()
