"""The captions of the core's enums, and the messages that describe the tracker's state."""

from collections.abc import Iterable, Sequence

from gazecore import DwellStatus, Sample
from gazecore.calibration import (
    CalibrationGrade,
    CalibrationMethod,
    EyeSelection,
    ProfileMismatch,
    Prompt,
    RecordingProtocol,
)
from gazecore.estimation import QualityIssue
from gazecore.geometry import sigma_to_degrees
from gazecore.interaction.desktop import (
    Candidate,
    CandidateKind,
    Choice,
    DesktopAction,
    OverlayState,
    Trigger,
)
from gazecore.streaming import LOOPBACK_HOST, OutputConfig

SIMULATED_USER = "Simulated user (a rendered face)"
RECORDING_INDICATOR = "● Recording"
WAITING_FOR_FRAMES = "Waiting for frames…"
IMAGE_IS_GOOD = "The picture is good. Sit as you usually do, and press Calibrate."
ZOOMED = "Zoomed in. Move your eyes to your choice; if they are on it, look away and back."
CALIBRATE_FIRST = "Calibrate first: press Calibrate, or close your eyes for three seconds."
WRITING_HINT = "Glance at the letters of a word, and then keep looking at it in the top row."
RESTING = "Resting. To go on, look at Wake, or close your eyes for three seconds."
RECENTRING_NEEDED = (
    "The camera's view may have changed. To recentre, close your eyes for three seconds."
)
BACKGROUND_FEATURES = (
    "corner features of the room behind you (numbers, not pixels), to detect a camera change"
)
LASTS_UNTIL_EXIT = "It lasts until you quit."
SAVED_PROFILE_IS_FOR_OTHER_DEVICES = (
    "Your saved profile is for another camera or screen. Calibrate here."
)
CALIBRATION_UNSAVED = "The new calibration is in use, but is not saved."
CAMERA_EFFECTS_ADVICE = (
    "Switch off any camera effect for eye contact or framing, such as Windows Studio Effects."
)
POOR_CALIBRATION_DISCARDED = (
    f"The calibration was poor, and was discarded. {CAMERA_EFFECTS_ADVICE} "
    "To try again, close your eyes for three seconds."
)
LEARNING_INDICATOR = "● Learning from use"
EXERCISE_REFUSED = "The exercise did not improve the profile, which stays as it was."
FINE_TUNING_NEEDS_EXTRA = 'Fine-tuning needs the train extra: pip install "gazedemo[train]"'
FINE_TUNING_NEEDS_SHIPPED_MODEL = "To fine-tune here, start gazedemo without --model."
FINE_TUNING_REFUSED = (
    "The fine-tuned model was no better, or failed the check of blinks. The model stays as it was."
)
NO_FRAMES_TIMEOUT = "Stopped, because the camera sends no frames."
REMOTE_CALIBRATION_DISMISSED = (
    "The other program's calibration was closed, and the profile stays as it was."
)

# The name of each issue, and its remedy.
QUALITY_ISSUE_CAPTIONS = {
    QualityIssue.NO_FACE: ("No face in view", "Sit in front of the camera."),
    QualityIssue.TOO_DARK: ("Too dark", "Put a lamp in front of you."),
    QualityIssue.BACKLIT: ("Backlit", "Turn away from the window or lamp behind you."),
    QualityIssue.TOO_FAR: ("Too far", "Move closer to the camera."),
    QualityIssue.TOO_CLOSE: ("Too close", "Lean back a little."),
    QualityIssue.OFF_CENTRE: ("Off centre", "Aim the camera at your face."),
    QualityIssue.TURNED: ("Turned away", "Face the camera."),
    QualityIssue.GLARE: ("Glare on your eyes", "Tilt your glasses, or move the lamp."),
    QualityIssue.UNCLEAR: (
        "Your eyes are hard to read",
        "Check for hair, a glasses rim or a blurred picture.",
    ),
}

# These captions are also stored in the `detail` column of events.csv.
PROMPT_CAPTIONS = {
    Prompt.FIXATE: "Look at each dot until it moves.",
    Prompt.PURSUE: "Follow the dot with your eyes.",
    Prompt.PURSUE_AND_MOVE_HEAD: "Follow the dot, and gently turn, tilt and shift your head.",
    Prompt.MOVE_HEAD: "Keep looking at the dot, and slowly turn and shift your head.",
    Prompt.RECENTRE: "Look at the dot.",
    Prompt.CONFIRM: "And at this one.",
    Prompt.REPEAT: "Once more.",
    Prompt.NEUTRAL_POSE: "Sit as usual.",
    Prompt.TURN_LEFT: "Turn your head a little to the left.",
    Prompt.TURN_RIGHT: "Turn your head a little to the right.",
    Prompt.LEAN_BACK: "Lean back.",
    Prompt.CHANGE_LIGHT: "Sit as usual, and change the light: switch a lamp on or off.",
}

CALIBRATION_METHOD_CAPTIONS = {
    CalibrationMethod.FIVE_POINTS: "5 points",
    CalibrationMethod.NINE_POINTS: "9 points",
    CalibrationMethod.SIXTEEN_POINTS: "16 points",
    CalibrationMethod.SMOOTH_PURSUIT: "smooth pursuit",
}

RECORDING_PROTOCOL_CAPTIONS = {
    RecordingProtocol.RANDOM_POINTS: "random points",
    RecordingProtocol.GRID: "grid",
    RecordingProtocol.PURSUIT: "pursuit",
}

EYE_SELECTION_CAPTIONS = {
    EyeSelection.BOTH: "Both",
    EyeSelection.LEFT: "Left eye only",
    EyeSelection.RIGHT: "Right eye only",
}

CALIBRATION_GRADE_CAPTIONS = {
    CalibrationGrade.GOOD: "Good. You are ready to click.",
    CalibrationGrade.FAIR: "Fair. Large targets will work, and small ones will zoom in.",
    CalibrationGrade.POOR: f"Poor. Check the light, and retry. {CAMERA_EFFECTS_ADVICE}",
}

PROFILE_MISMATCH_CAPTIONS = {
    ProfileMismatch.SCREEN: "The profile is for another screen or resolution. Calibrate to click.",
    ProfileMismatch.CAMERA: "The profile is for another camera. Calibrate to click.",
    ProfileMismatch.ASPECT_RATIO: "The camera's aspect ratio has changed. Calibrate to click.",
    ProfileMismatch.MIRRORING: "The camera's mirroring has changed. Switch it back, or calibrate.",
}

DESKTOP_ACTION_CAPTIONS: dict[str, str] = {
    DesktopAction.LEFT_CLICK: "Click",
    DesktopAction.TOGGLE_REPEAT: "Repeat",
    DesktopAction.RIGHT_CLICK: "Right click",
    DesktopAction.DOUBLE_CLICK: "Double",
    DesktopAction.DRAG: "Drag",
    DesktopAction.DROP: "Drop",
    DesktopAction.SCROLL: "Scroll",
    DesktopAction.SCROLL_UP: "Up",
    DesktopAction.SCROLL_DOWN: "Down",
    DesktopAction.END_SCROLL: "Done",
    DesktopAction.TOGGLE_KEYBOARD: "Keys",
    DesktopAction.PAUSE: "Pause",
    DesktopAction.RESUME: "Resume",
    DesktopAction.EXIT: "Exit",
}
_UNLISTED = "Elsewhere"
_TRIGGER_INSTRUCTIONS = {
    Trigger.DWELL: "",
    Trigger.SWITCH: ", and press the switch",
    Trigger.BLINK: ", and blink slowly",
}

_DWELL_STATUS_CAPTIONS = {
    DwellStatus.OPEN: "Keep looking to click.",
    DwellStatus.NO_TARGET: "Look at a button to click it.",
    DwellStatus.REFRACTORY: "Look elsewhere next.",
    DwellStatus.NO_FACE: "",
}


def format_quality_issue(issue: QualityIssue) -> str:
    """Return the name of `issue` and its remedy, as two sentences."""
    name, remedy = QUALITY_ISSUE_CAPTIONS[issue]
    return f"{name}. {remedy}"


def format_prompts(prompts: Iterable[Prompt]) -> str:
    """Return the captions of `prompts` as one line."""
    return " ".join(PROMPT_CAPTIONS[prompt] for prompt in prompts)


def format_error(error: BaseException) -> str:
    """Return the message of `error` as a sentence."""
    message = str(error)
    return f"{message[:1].upper()}{message[1:]}."


def append_advice(message: str, issues: Sequence[QualityIssue]) -> str:
    """Return `message`, followed by the first of `issues` and its remedy."""
    return f"{message} {format_quality_issue(issues[0])}" if issues else message


def describe_face_timeout(issues: Sequence[QualityIssue]) -> str:
    """Return why a stimulus sequence was stopped without usable eyes."""
    return append_advice("Stopped, because your eyes cannot be read.", issues)


def describe_source_stop(error: BaseException | None) -> str:
    """Return why there are no more frames. `error` is None at the end of a file."""
    if error is None:
        return "The last frame has been shown."
    return f"{format_error(error)} The demo needs no camera."


def describe_sample(sample: Sample | None, is_running: bool) -> str:
    """Return a headline for the latest sample."""
    if sample is None:
        return WAITING_FOR_FRAMES if is_running else "Stopped"
    if sample.seen is None:
        return "No face in view"
    if sample.seen.eyes_closed:
        return "Eyes closed"
    if sample.filtered is None:
        return "Face found"
    return f"Expected error {sigma_to_degrees(sample.filtered.angular_sigma):.1f}°"


def describe_dwell_status(status: DwellStatus, issues: Sequence[QualityIssue]) -> str:
    """Return what the user must do to click."""
    if status is DwellStatus.LOW_CONFIDENCE:
        return append_advice("Too unsure to click.", issues)
    return _DWELL_STATUS_CAPTIONS[status]


def describe_dwell_hold(
    status: DwellStatus, sample: Sample | None, issues: Sequence[QualityIssue]
) -> str:
    """Return why a started dwell is not advancing, or an empty string if it is."""
    match status:
        case DwellStatus.OPEN:
            return ""
        case DwellStatus.NO_FACE:
            return "Held: no face"
        case DwellStatus.NO_TARGET | DwellStatus.REFRACTORY:
            return "Held: not clearly on it"
    if sample and sample.seen and sample.seen.eyes_closed:
        return "Held: eyes closed"
    cause = QUALITY_ISSUE_CAPTIONS[issues[0]][0].lower() if issues else "too unsure"
    return f"Held: {cause}"


def get_desktop_button_caption(name: str) -> str:
    """Return the caption of the desktop button `name`."""
    return DESKTOP_ACTION_CAPTIONS[name]


def format_action_prompt(overlay: OverlayState, trigger: Trigger) -> str:
    """Return the instruction for the current step of selecting the position of an action."""
    step = "look at the position"
    if overlay.choices:
        step = "look at the card with your control's arrow"
    elif overlay.head_pointer_px:
        step = "move your head to put the pointer on the position"
    elif overlay.magnified_rect:
        step += " again"
    action = DESKTOP_ACTION_CAPTIONS[overlay.action or DesktopAction.LEFT_CLICK]
    return f"{action}: {step}{_TRIGGER_INSTRUCTIONS[trigger]}"


def format_choice_captions(choice: Choice) -> tuple[str, str]:
    """Return the two lines of a card: its likeliest candidate, and the others."""
    first, *others = choice.candidates
    if len(others) <= 1:
        return _get_candidate_caption(first), "".join(map(_get_candidate_caption, others))
    has_unlisted = any(other.kind is CandidateKind.UNLISTED for other in others)
    summary = f"{len(others) - 1} more, or {_UNLISTED}" if has_unlisted else f"{len(others)} more"
    return _get_candidate_caption(first), summary


def _get_candidate_caption(candidate: Candidate) -> str:
    if candidate.target is None:
        return _UNLISTED if candidate.kind is CandidateKind.UNLISTED else "Cancel"
    if candidate.kind is CandidateKind.BUTTON:
        return DESKTOP_ACTION_CAPTIONS[candidate.target.name]
    return candidate.target.name or "Unnamed control"


def describe_outputs(config: OutputConfig) -> list[str]:
    """Return one line for each output that `config` enables."""
    lines = []
    if config.opengaze_port is not None:
        lines.append(f"Open Gaze API: TCP on {config.opengaze_host}:{config.opengaze_port}")
    if config.optikey_port is not None:
        lines.append(f"OptiKey: UDP to {LOOPBACK_HOST}:{config.optikey_port}")
    if config.lsl:
        lines.append("Lab Streaming Layer: the stream gazedemo, which the local network can see")
    if config.recording_directory is not None:
        lines.append(f"Recording eye crops and markers to {config.recording_directory}")
    return lines
