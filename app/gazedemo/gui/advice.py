"""Selects the advice that applies to the application's state."""

from gazecore import DwellStatus
from gazedemo import text
from gazedemo.gui.window_status import WINDOW_PROBLEM_CAPTIONS, WindowProblem
from gazedemo.state import AppState, GestureCommand

NOT_CALIBRATED = "Not calibrated yet, so your gaze cannot click."
FILE_NEEDS_PROFILE = "To see the gaze in this file, open a profile on Set up."
RECALIBRATION_NEEDED = "The camera's view may have changed, and recentring failed. Calibrate."
IMAGE_IS_GOOD_WITH_PROFILE = "The picture is good."
_MAX_ISSUE_COUNT = 3
_GESTURE_PURPOSES = {
    GestureCommand.CALIBRATE: "calibrate",
    GestureCommand.RECENTRE: "recentre",
    GestureCommand.WAKE: "wake",
    GestureCommand.DISMISS_CALIBRATION: "close the other program's calibration",
}


def select_hint(
    state: AppState,
    window_problem: WindowProblem | None,
    dwell_status: DwellStatus,
    gesture_command: GestureCommand | None,
    is_writing: bool = False,
) -> str:
    """Return the first obstacle to a click, or else what to do to click."""
    sample = state.sample
    if sample is None:
        return ""
    if sample.seen is None:
        return " ".join(text.QUALITY_ISSUE_CAPTIONS[issue][1] for issue in state.quality_issues)
    if state.profile is None:
        return NOT_CALIBRATED if state.source.is_live else FILE_NEEDS_PROFILE
    if state.mismatch:
        return text.PROFILE_MISMATCH_CAPTIONS[state.mismatch]
    if window_problem:
        return WINDOW_PROBLEM_CAPTIONS[window_problem]
    if state.is_resting:
        return text.RESTING
    if sample.needs_recentring and gesture_command is GestureCommand.CALIBRATE:
        return RECALIBRATION_NEEDED
    if sample.needs_recentring and state.source.is_live:
        return text.RECENTRING_NEEDED
    if sample.seen.eyes_closed:
        return ""
    if is_writing and sample.is_confident:
        return text.WRITING_HINT
    return text.describe_dwell_status(dwell_status, state.quality_issues)


def describe_gesture(command: GestureCommand | None) -> str:
    """Return what closing the eyes does, or an empty string if it does nothing."""
    if command is None:
        return ""
    return f"To {_GESTURE_PURPOSES[command]}, close your eyes for three seconds."


def describe_image(state: AppState) -> str:
    """Return the image's issues with their remedies, or else the next step."""
    if state.sample is None:
        return ""
    if state.quality_issues:
        return "\n".join(map(text.format_quality_issue, state.quality_issues[:_MAX_ISSUE_COUNT]))
    needs_calibration = state.source.is_live and (state.profile is None or state.mismatch)
    return text.IMAGE_IS_GOOD if needs_calibration else IMAGE_IS_GOOD_WITH_PROFILE
