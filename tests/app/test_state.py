from types import SimpleNamespace

import pytest

from gazecore import Sample
from gazecore.calibration import ProfileMismatch
from gazedemo.state import AppState, InputMode, View

CAMERA = SimpleNamespace(is_live=True)
FILE = SimpleNamespace(is_live=False)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (AppState(CAMERA), InputMode.WINDOW),
        (AppState(FILE), InputMode.PRACTICE),
        (AppState(FILE, view=View.VALIDATION), InputMode.PRACTICE),
        (AppState(CAMERA, is_gate_enabled=False), InputMode.PRACTICE),
        (AppState(CAMERA, is_gate_enabled=False, is_resting=True), InputMode.RESTING),
        (AppState(CAMERA, is_resting=True, is_desktop_active=True), InputMode.DESKTOP),
        (AppState(CAMERA, is_resting=True, view=View.VALIDATION), InputMode.VALIDATION),
        (AppState(CAMERA, is_desktop_active=True, view=View.STIMULUS), InputMode.CALIBRATION),
        (
            AppState(CAMERA, is_desktop_active=True, is_client_calibrating=True),
            InputMode.REMOTE_CALIBRATION,
        ),
    ],
)
def test_input_mode_follows_priority(state, expected):
    assert state.input_mode is expected


def test_mismatch_of_replaced_profile_is_ignored(profile):
    sample = Sample(None, profile=profile, mismatch=ProfileMismatch.SCREEN)
    state = AppState(CAMERA, sample=sample, profile=profile)
    assert state.mismatch is ProfileMismatch.SCREEN
    state.profile = profile.with_metadata(screen_name="DP-2")
    assert state.mismatch is None
