"""Paces a stimulus sequence, and collects the observations that belong to each stimulus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from gazecore.calibration.protocol import (
    ArrowDirection,
    NormalisedPoint,
    Prompt,
    Stimulus,
    StimulusType,
)
from gazecore.calibration.stability import (
    OscillationDetector,
    RestDetector,
    compute_gaze_rad,
    select_central_indices,
)
from gazecore.estimation import Observation
from gazecore.geometry import norm

_REACTION_TIME_S = 0.7
_TARGET_TIMEOUT_S = 6.0
_NO_FACE_TIMEOUT_S = 10.0
_MIN_SAMPLE_COUNT = 3
_CENTRAL_SAMPLE_COUNT = 4  # kept of an oscillation; the fit uses all of so few
_MAX_SIGMA = 0.15
_MAX_ECCENTRICITY_RAD = 1.0  # from the camera
_CAMERA_LATENCY_S = 0.08
_MOVING_SAMPLE_INTERVAL_S = 0.4  # closer samples of a moving target or head share their error


@dataclass
class TrialSamples:
    """The samples collected for one stimulus, as parallel lists."""

    stimulus: Stimulus
    observations: list[Observation] = field(default_factory=list)
    positions: list[NormalisedPoint] = field(default_factory=list)  # of the target
    times_s: list[float] = field(default_factory=list)  # from the end of the prompts

    def add_sample(self, observation: Observation, position: NormalisedPoint, t_s: float) -> None:
        """Append one sample to the three lists."""
        self.observations.append(observation)
        self.positions.append(position)
        self.times_s.append(t_s)


class SampleCollector:
    """The state machine that presents `stimuli` in order, advanced by one `update` per frame.

    A fixation target waits for the gaze to rest, or to oscillate about a fixed centre. A blink or
    a saccade restarts it, and it is skipped after 6 s. The whole sequence times out after 10 s
    without usable eyes.

    Attributes
    ----------
    trials : list of TrialSamples
        One for each completed stimulus; empty of samples if the stimulus was skipped.
    attention_results : list of bool
        Whether each completed attention check was passed.
    progress : float
        The completed fraction of the current stimulus.
    invalid_duration_s : float
        The time since the last usable observation.
    """

    def __init__(self, stimuli: Sequence[Stimulus]) -> None:
        self.stimuli = stimuli
        self.trials: list[TrialSamples] = []
        self.attention_results: list[bool] = []
        self.invalid_duration_s = 0.0
        self._timeout_elapsed_s = 0.0  # invalid time since the last collected sample
        self._previous_t_s = math.inf
        self._start_trial()

    @property
    def is_complete(self) -> bool:
        """Whether every stimulus has been presented."""
        return len(self.trials) == len(self.stimuli)

    @property
    def has_timed_out(self) -> bool:
        """Whether collection was abandoned because no usable eyes were observed."""
        return self._timeout_elapsed_s >= _NO_FACE_TIMEOUT_S and not self.is_complete

    @property
    def is_finished(self) -> bool:
        """Whether collection has ended, by completion or by timeout."""
        return self.is_complete or self.has_timed_out

    @property
    def current_stimulus(self) -> Stimulus:
        """The stimulus to display; the last one after completion."""
        return self.stimuli[min(len(self.trials), len(self.stimuli) - 1)]

    @property
    def is_prompting(self) -> bool:
        """Whether the prompts of the current stimulus are to be displayed."""
        return self._elapsed_s < 0

    def get_target_position(self, lookahead_s: float = 0.0) -> NormalisedPoint:
        """Return the target position `lookahead_s` after the latest frame."""
        return self.current_stimulus.get_position(self._elapsed_s + lookahead_s)

    def update(self, observation: Observation | None, t_s: float) -> NormalisedPoint | None:
        """Process one frame, and return its gaze label, or None if the gaze is not known."""
        if self.is_finished:
            return None
        usable = observation if observation and _is_usable(observation) else None
        self._advance_timers(t_s, is_valid=usable is not None)
        if self.is_prompting:
            return None
        match self.current_stimulus.stimulus_type:
            case StimulusType.FIXATION:
                label = self._update_fixation(observation, usable)
            case StimulusType.ATTENTION:
                label = None
                self._update_attention_check()
            case _:
                label = self._update_movement(usable)
        if label is not None:
            self._timeout_elapsed_s = 0.0
        return label

    def submit_response(self, direction: ArrowDirection | None) -> None:
        """Complete the current attention check, if any; None is a missing response."""
        stimulus = self.current_stimulus
        if not self.is_finished and stimulus.stimulus_type is StimulusType.ATTENTION:
            self.attention_results.append(direction is stimulus.arrow_direction)
            self._finish_trial()

    def _start_trial(self) -> None:
        self.progress = 0.0
        self._trial = TrialSamples(self.current_stimulus)
        self._elapsed_s = -self.current_stimulus.prompt_duration_s
        self._onset_s: float | None = None
        self._rest_detector = RestDetector()
        self._oscillation_detector = OscillationDetector()

    def _finish_trial(self) -> None:
        self.trials.append(self._trial)
        self._start_trial()

    def _advance_timers(self, t_s: float, is_valid: bool) -> None:
        if self._onset_s is None:
            self._onset_s = t_s - self._elapsed_s
        self._elapsed_s = t_s - self._onset_s
        interval_s = max(t_s - self._previous_t_s, 0.0)
        self._previous_t_s = t_s
        if is_valid:
            self.invalid_duration_s = 0.0
            return
        self.invalid_duration_s += interval_s
        # The user may have to leave the camera's view to reach a light switch.
        if Prompt.CHANGE_LIGHT not in self.current_stimulus.prompts:
            self._timeout_elapsed_s += interval_s

    def _update_attention_check(self) -> None:
        self.progress = min(self._elapsed_s / self.current_stimulus.duration_s, 1.0)
        if self.progress == 1:
            self.submit_response(None)

    def _update_movement(self, observation: Observation | None) -> NormalisedPoint | None:
        stimulus = self.current_stimulus
        label = None
        if observation is not None and self._elapsed_s > _REACTION_TIME_S:
            label = stimulus.get_position(self._elapsed_s - _CAMERA_LATENCY_S)
            times_s = self._trial.times_s
            if not times_s or self._elapsed_s - times_s[-1] >= _MOVING_SAMPLE_INTERVAL_S:
                self._trial.add_sample(observation, label, self._elapsed_s)
        self.progress = min(self._elapsed_s / stimulus.duration_s, 1.0)
        if self.progress == 1:
            self._finish_trial()
        return label

    def _update_fixation(
        self, observation: Observation | None, usable: Observation | None
    ) -> NormalisedPoint | None:
        stimulus = self.current_stimulus
        is_at_rest = self._rest_detector.update(usable, self._elapsed_s)
        # σ̂ may be too high at one extreme of an oscillation, which must not restart the target.
        is_oscillating = self._oscillation_detector.update(observation, self._elapsed_s)
        is_on_target = (is_at_rest or is_oscillating) and self._elapsed_s >= _REACTION_TIME_S
        if not is_on_target:
            self._trial = TrialSamples(stimulus)
            self.progress = 0.0
        if not is_on_target or usable is None:
            if self._elapsed_s >= _TARGET_TIMEOUT_S:
                self._trial = TrialSamples(stimulus)
                self._finish_trial()
            return None

        self._trial.add_sample(usable, stimulus.position, self._elapsed_s)
        times_s = self._trial.times_s
        self.progress = min((times_s[-1] - times_s[0]) / stimulus.duration_s, 1.0)
        if self.progress == 1 and len(times_s) >= _MIN_SAMPLE_COUNT:
            if is_oscillating:
                self._keep_central_samples()
            self._finish_trial()
        return stimulus.position

    def _keep_central_samples(self) -> None:
        trial = self._trial
        centre_rad = self._oscillation_detector.compute_centre_rad()
        self._trial = TrialSamples(trial.stimulus)
        for index in select_central_indices(trial.observations, centre_rad, _CENTRAL_SAMPLE_COUNT):
            self._trial.add_sample(
                trial.observations[index], trial.positions[index], trial.times_s[index]
            )


def _is_usable(observation: Observation) -> bool:
    return bool(
        observation.network_output.sigma.min() < _MAX_SIGMA
        and norm(compute_gaze_rad(observation)) < _MAX_ECCENTRICITY_RAD
    )
