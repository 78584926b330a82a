"""Calibrates a rendered user, and simulates dwell clicks through the whole pipeline."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from gazecore import Dwell, Profile, Target, Tracker, calibrate
from gazecore.calibration import SampleCollector, concatenate_trials, create_calibration_stimuli
from gazecore.interaction import create_grid
from gazecore.processing import Pipeline
from gazetrain.simulation.behaviour import Disturbance
from gazetrain.simulation.user import RenderedUser

_TARGET_GAP_PX = 20
_CLICK_TIMEOUT_S = 5.0


@dataclass
class ClickCounts:
    """The clicks on the intended target and on others, by the disturbance at the time."""

    correct: Counter[Disturbance] = field(default_factory=Counter)
    incorrect: Counter[Disturbance] = field(default_factory=Counter)


def calibrate_user(user: RenderedUser, tracker: Tracker) -> Profile:
    """Return the profile from the app's calibration protocol."""
    collector = SampleCollector(create_calibration_stimuli())
    pipeline = Pipeline(tracker)
    while not collector.is_finished:
        target_px = np.multiply(collector.get_target_position(), user.screen.size_px)
        user.set_gaze_target(target_px.tolist())
        sample = pipeline.process(user.render_next_frame())
        collector.update(sample.seen, sample.frame.t_s)
    return calibrate(*concatenate_trials(collector.trials, user.screen), user.screen)


def simulate_clicks(
    user: RenderedUser,
    pipeline: Pipeline,
    dwell: Dwell,
    duration_s: float,
    grid_shape: tuple[int, int],
    rng: np.random.Generator,
) -> ClickCounts:
    """Fixate random targets of a grid for `duration_s`, each until any click or a timeout."""
    targets = create_grid(*user.screen.size_px, *grid_shape, _TARGET_GAP_PX)
    counts = ClickCounts()
    end_s = user.t_s + duration_s
    deadline_s = user.t_s
    intended_target: Target | None = None
    clicked_target: Target | None = None
    while user.t_s < end_s:
        if clicked_target or user.t_s >= deadline_s:
            excluded = (intended_target, clicked_target)
            candidates = [target for target in targets if target not in excluded]
            intended_target = candidates[rng.integers(len(candidates))]
            deadline_s = user.t_s + _CLICK_TIMEOUT_S
            user.set_gaze_target(intended_target.centre)
        sample = pipeline.process(user.render_next_frame())
        state = dwell.update(sample.filtered, sample.frame.t_s, targets)
        clicked_target = state.target if state.clicked else None
        if clicked_target:
            counter = counts.correct if clicked_target == intended_target else counts.incorrect
            counter[user.disturbance] += 1
    return counts
