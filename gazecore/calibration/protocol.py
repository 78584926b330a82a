"""The stimulus sequences for calibration, validation, recentring and recording."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

import numpy as np

NormalisedPoint = tuple[float, float]  # x and y as fractions of the screen size

_CENTRE = (0.5, 0.5)
_MARGIN_FRACTION = 0.06
_GRID_STRIDE = 7  # coprime with 4, 9 and 16, so that every grid position is visited once
_PURSUIT_CYCLE_COUNTS = (3, 2)  # of the Lissajous curve, in x and y
_RANDOM_TARGET_COUNT = 16
_ATTENTION_CHECK_INTERVAL = 8  # stimuli
_MIN_PROMPT_DURATION_S = 1.0


class StimulusType(Enum):
    """The task during a stimulus. The values are stored in events.csv."""

    FIXATION = "look"  # stationary target and head
    HEAD_MOVEMENT = "head movement"  # stationary target, moving head
    PURSUIT = "pursuit"  # moving target
    ATTENTION = "attention"  # an arrow too small to read in peripheral vision


class CalibrationMethod(StrEnum):
    """The target layout of a calibration. The values are stored in settings.ini."""

    FIVE_POINTS = "5 points"
    NINE_POINTS = "9 points"
    SIXTEEN_POINTS = "16 points"
    SMOOTH_PURSUIT = "smooth pursuit"


class RecordingProtocol(StrEnum):
    """The target layout of a recording. The values are stored in settings.ini."""

    RANDOM_POINTS = "random points"
    GRID = "grid"
    PURSUIT = "pursuit"


class ArrowDirection(Enum):
    """The arrow that an attention check displays, and the user's response to it."""

    LEFT = auto()
    RIGHT = auto()


class Prompt(Enum):
    """An instruction that precedes a stimulus. The application supplies its caption."""

    FIXATE = auto()
    PURSUE = auto()
    PURSUE_AND_MOVE_HEAD = auto()
    MOVE_HEAD = auto()
    RECENTRE = auto()
    CONFIRM = auto()
    REPEAT = auto()
    NEUTRAL_POSE = auto()
    TURN_LEFT = auto()
    TURN_RIGHT = auto()
    LEAN_BACK = auto()
    CHANGE_LIGHT = auto()


_READING_DURATIONS_S = {
    Prompt.FIXATE: 1.44,
    Prompt.PURSUE: 1.35,
    Prompt.PURSUE_AND_MOVE_HEAD: 3.5,
    Prompt.MOVE_HEAD: 2.75,
    Prompt.RECENTRE: 0.72,
    Prompt.CONFIRM: 0.72,
    Prompt.REPEAT: 0.45,
    Prompt.NEUTRAL_POSE: 0.63,
    Prompt.TURN_LEFT: 1.67,
    Prompt.TURN_RIGHT: 1.71,
    Prompt.LEAN_BACK: 0.5,
    Prompt.CHANGE_LIGHT: 2.75,
}


@dataclass(frozen=True)
class Stimulus:
    """One target presentation, with the prompts that precede it."""

    position: NormalisedPoint = _CENTRE
    stimulus_type: StimulusType = StimulusType.FIXATION
    duration_s: float = 0.5  # of sample collection, or of the response window
    prompts: tuple[Prompt, ...] = ()
    arrow_direction: ArrowDirection | None = None  # attention checks only

    @property
    def prompt_duration_s(self) -> float:
        """The time allowed for reading `prompts`."""
        if not self.prompts:
            return 0.0
        reading_s = sum(_READING_DURATIONS_S[prompt] for prompt in self.prompts)
        return max(reading_s, _MIN_PROMPT_DURATION_S)

    def get_position(self, elapsed_s: float) -> NormalisedPoint:
        """Return the target position `elapsed_s` after the end of the prompts."""
        if self.stimulus_type is not StimulusType.PURSUIT:
            return self.position
        progress = min(max(elapsed_s / self.duration_s, 0.0), 1.0)
        x, y = (math.sin(math.tau * count * progress) for count in _PURSUIT_CYCLE_COUNTS)
        amplitude = 0.5 - _MARGIN_FRACTION
        return 0.5 + amplitude * x, 0.5 + amplitude * y


def create_target_grid(side_count: int) -> list[NormalisedPoint]:
    """Return a square grid in strided order, which decorrelates position from head drift."""
    coordinates = np.linspace(_MARGIN_FRACTION, 1 - _MARGIN_FRACTION, side_count).tolist()
    positions = [(x, y) for y in coordinates for x in coordinates]
    first_index = side_count // 2 * (side_count + 1)
    count = len(positions)
    return [positions[(first_index + _GRID_STRIDE * index) % count] for index in range(count)]


def create_fixation_stimuli(
    positions: Sequence[NormalisedPoint], prompt: Prompt | None = None
) -> list[Stimulus]:
    """Return a fixation stimulus for each position, with `prompt` before the first."""
    stimuli = [Stimulus(position) for position in positions]
    if stimuli and prompt is not None:
        stimuli[0] = replace(stimuli[0], prompts=(prompt,))
    return stimuli


DEFAULT_CALIBRATION = CalibrationMethod.SIXTEEN_POINTS
VALIDATION_STIMULI = create_fixation_stimuli(
    [(0.22, 0.24), (0.78, 0.76), (0.5, 0.3), (0.22, 0.76), (0.78, 0.24)]
)
RECENTRING_STIMULI = [Stimulus(duration_s=0.8, prompts=(Prompt.RECENTRE,))]
CONFIRMATION_STIMULI = [Stimulus((0.78, 0.24), duration_s=0.8, prompts=(Prompt.CONFIRM,))]
EXERCISE_STIMULI = [
    Stimulus(
        stimulus_type=StimulusType.PURSUIT, duration_s=30.0, prompts=(Prompt.PURSUE_AND_MOVE_HEAD,)
    )
]

_PURSUIT_STIMULUS = Stimulus(
    stimulus_type=StimulusType.PURSUIT, duration_s=30.0, prompts=(Prompt.PURSUE,)
)
_HEAD_MOVEMENT_STIMULUS = Stimulus(
    stimulus_type=StimulusType.HEAD_MOVEMENT, duration_s=7.0, prompts=(Prompt.MOVE_HEAD,)
)
_CALIBRATION_POSITIONS = {
    CalibrationMethod.FIVE_POINTS: [_CENTRE, *create_target_grid(2)],
    CalibrationMethod.NINE_POINTS: create_target_grid(3),
    CalibrationMethod.SIXTEEN_POINTS: create_target_grid(4),
}


def create_calibration_stimuli(
    method: CalibrationMethod = DEFAULT_CALIBRATION, head_movement: bool = False
) -> list[Stimulus]:
    """Return the stimuli whose samples are fitted, without the validation stimuli."""
    if method is CalibrationMethod.SMOOTH_PURSUIT:
        stimuli = [_PURSUIT_STIMULUS]
    else:
        stimuli = create_fixation_stimuli(_CALIBRATION_POSITIONS[method], Prompt.FIXATE)
    if head_movement:
        stimuli.append(_HEAD_MOVEMENT_STIMULUS)
    return stimuli


def create_recording_stimuli(
    protocol: RecordingProtocol,
    vary_pose: bool,
    vary_light: bool,
    check_attention: bool,
    rng: np.random.Generator,
) -> list[Stimulus]:
    """Return one block of stimuli for the neutral pose, and one for each other condition."""
    conditions = [Prompt.NEUTRAL_POSE]
    if vary_pose:
        conditions += [Prompt.TURN_LEFT, Prompt.TURN_RIGHT, Prompt.LEAN_BACK]
    if vary_light:
        conditions.append(Prompt.CHANGE_LIGHT)
    stimuli: list[Stimulus] = []
    for condition in conditions:
        block = _create_block(protocol, rng)
        block[0] = replace(block[0], prompts=(condition, *block[0].prompts))
        stimuli += _insert_attention_checks(block, rng) if check_attention else block
    return stimuli


def _create_block(protocol: RecordingProtocol, rng: np.random.Generator) -> list[Stimulus]:
    if protocol is RecordingProtocol.PURSUIT:
        return [_PURSUIT_STIMULUS]
    if protocol is RecordingProtocol.GRID:
        return create_calibration_stimuli(CalibrationMethod.SIXTEEN_POINTS)
    positions = rng.uniform(_MARGIN_FRACTION, 1 - _MARGIN_FRACTION, (_RANDOM_TARGET_COUNT, 2))
    return create_fixation_stimuli([(x, y) for x, y in positions.tolist()], Prompt.FIXATE)


def _insert_attention_checks(block: list[Stimulus], rng: np.random.Generator) -> list[Stimulus]:
    stimuli = []
    for count, stimulus in enumerate(block, start=1):
        stimuli.append(stimulus)
        if count % _ATTENTION_CHECK_INTERVAL == 0 or count == len(block):
            direction = list(ArrowDirection)[rng.integers(len(ArrowDirection))]
            stimuli.append(
                Stimulus(stimulus.position, StimulusType.ATTENTION, 4.0, arrow_direction=direction)
            )
    return stimuli
