"""How desktop mode responds to the limits and failures of the system's input driver."""

from concurrent.futures import Future
from unittest.mock import create_autospec

import pytest
from PySide6.QtGui import QImage

from gazecore import DwellStatus
from gazecore.errors import MissingDependencyError
from gazecore.interaction.desktop import DesktopControl
from gazedemo.controllers import desktop
from gazedemo.platform.system_input import SystemInput


@pytest.fixture
def backend(calibrated, monkeypatch):
    """The system input of `calibrated`, which is in desktop mode."""
    backend = create_autospec(SystemInput).return_value
    backend.get_position.return_value = (0, 0)
    backend.capture_screen.return_value = Future()
    monkeypatch.setattr(desktop, "SystemInput", lambda *_: backend)
    calibrated.controllers.desktop.start_control()
    return backend


def test_revoked_permission_stops_control_with_message(calibrated, backend):
    backend.get_position.side_effect = MissingDependencyError("remote control has ended")
    calibrated.step_frame()
    assert not calibrated.state.is_desktop_active
    assert "control has ended" in calibrated.warning


def test_pending_screenshot_holds_dwell_and_failed_one_cancels(calibrated, backend, monkeypatch):
    controller = calibrated.controllers.desktop
    cancellations = []
    monkeypatch.setattr(DesktopControl, "cancel_action", lambda _: cancellations.append(True))
    calibrated.user.gaze_position = (0.97, 0.07)  # the toolbar's first button
    screenshot = controller.capture_screen()
    calibrated.run_for(0.5)
    assert controller.overlay_state.selection.dwell.status is DwellStatus.LOW_CONFIDENCE
    assert cancellations == []

    screenshot.set_result(QImage())
    calibrated.step_frame()
    assert cancellations == [True]
    assert controller.overlay_state.selection.dwell.status is not DwellStatus.LOW_CONFIDENCE
