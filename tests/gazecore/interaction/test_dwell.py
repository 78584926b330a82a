from dataclasses import replace
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import Dwell, DwellConfig, DwellStatus, Target
from gazecore.interaction import create_grid
from helpers.gaze_traces import FPS, add_nystagmus, expand_segments, insert_outliers
from helpers.samples import create_point

TARGETS = create_grid(800, 400, 2, 1, 0)
ON_LEFT = create_point(200, 200)
ON_RIGHT = create_point(600, 200)
BLINK = create_point(200, 200, 2500)


class Click(NamedTuple):
    name: str
    t_s: float


def replay_points(points, dwell=None, fps=FPS, targets=TARGETS):
    dwell = dwell or Dwell()
    return [dwell.update(point, index / fps, targets) for index, point in enumerate(points)]


def find_clicks(points, dwell=None, fps=FPS, targets=TARGETS):
    states = enumerate(replay_points(points, dwell, fps, targets))
    return [Click(state.target.name, index / fps) for index, state in states if state.clicked]


def compute_final_state(*segments):
    return replay_points(expand_segments(*segments))[-1]


@pytest.mark.parametrize("fps", [5, 30, 60])
def test_steady_fixation_clicks_once_after_one_second(fps):
    (click,) = find_clicks(expand_segments((ON_LEFT, 5), fps=fps), fps=fps)
    assert click.name == "1"
    assert click.t_s == pytest.approx(1.0, abs=1.01 / fps)


def test_continued_fixation_is_refractory():
    assert compute_final_state((ON_LEFT, 5)).status is DwellStatus.REFRACTORY


@pytest.mark.parametrize(("duration_s", "expected"), [(0.2, 0.0), (0.63, 0.5)])
def test_progress_starts_after_lock_on(duration_s, expected):
    assert compute_final_state((ON_LEFT, duration_s)).progress == pytest.approx(expected, abs=1e-6)


def test_multiplier_extends_dwell():
    targets = [replace(TARGETS[0], dwell_multiplier=2.5)]
    (click,) = find_clicks(expand_segments((ON_LEFT, 5)), targets=targets)
    assert click.t_s == pytest.approx(2.2, abs=0.04)


def test_blink_holds_progress():
    state = compute_final_state((ON_LEFT, 0.63), (BLINK, 0.3))
    assert state.status is DwellStatus.LOW_CONFIDENCE
    assert state.progress == pytest.approx(0.5)


@pytest.mark.parametrize(("gap", "expected_count"), [((BLINK, 0.3), 1), ((None, 1.0), 0)])
def test_only_long_gap_restarts_dwell(gap, expected_count):
    assert len(find_clicks(expand_segments((ON_LEFT, 0.7), gap, (ON_LEFT, 0.5)))) == expected_count


@pytest.mark.parametrize(
    ("gap", "expected_count"), [((BLINK, 1), 1), ((None, 1), 1), ((ON_RIGHT, 0.4), 2)]
)
def test_second_click_requires_gaze_to_leave_target(gap, expected_count):
    assert len(find_clicks(expand_segments((ON_LEFT, 1.2), gap, (ON_LEFT, 2)))) == expected_count


def test_blink_does_not_discard_time_away_from_clicked_target():
    away = [(ON_RIGHT, 0.2), (BLINK, 0.2), (ON_RIGHT, 0.2)]
    assert len(find_clicks(expand_segments((ON_LEFT, 1.2), *away, (ON_LEFT, 2)))) == 2


def test_refractory_period_delays_next_click():
    points = expand_segments((ON_LEFT, 1.1), (ON_RIGHT, 4))
    first, second = find_clicks(points, Dwell(DwellConfig(refractory_s=1.5)))
    assert second.t_s - first.t_s == pytest.approx(2.5, abs=0.07)


@pytest.mark.parametrize("point", [create_point(200, 200, 180), create_point(395, 200, 60)])
def test_gate_blocks_point_that_ungated_dwell_clicks(point):
    points = expand_segments((point, 3))
    assert find_clicks(points) == []
    assert len(find_clicks(points, Dwell(gated=False))) == 1


@given(st.floats(0, 10), st.booleans(), st.lists(st.sampled_from([None, BLINK]), min_size=1))
def test_missing_face_and_closed_eyes_never_click(threshold, gated, points):
    dwell = Dwell(DwellConfig(threshold=threshold), gated=gated)
    points = expand_segments(*((point, 1.5) for point in points), fps=10)
    assert find_clicks(points, dwell, 10, [Target("all", -1e6, -1e6, 2e6, 2e6)]) == []


@pytest.mark.parametrize(
    ("threshold", "is_confident", "expected"),
    [(1.0, False, DwellStatus.LOW_CONFIDENCE), (0.0, True, DwellStatus.OPEN)],
)
def test_pipeline_decision_overrides_threshold(threshold, is_confident, expected):
    dwell = Dwell(DwellConfig(threshold=threshold))
    assert dwell.update(ON_LEFT, 0.0, TARGETS, is_confident).status is expected


def test_config_change_applies_to_running_dwell():
    config = DwellConfig()
    dwell = Dwell(config)
    config.duration_s = 1.8
    (click,) = find_clicks(expand_segments((ON_LEFT, 3)), dwell)
    assert click.t_s == pytest.approx(2.0, abs=0.04)


def test_reset_discards_refractory_state():
    dwell = Dwell()
    dwell.start_refractory(ON_LEFT, 0.0)
    dwell.reset()
    assert dwell.update(ON_LEFT, 0.1, TARGETS).status is DwellStatus.OPEN


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_single_frame_on_neighbour_keeps_progress(fps):
    points = [*expand_segments((ON_LEFT, 0.7), fps=fps), ON_RIGHT, ON_LEFT]
    *_, before, during, after = replay_points(points, fps=fps)
    assert during.target == TARGETS[0]
    assert after.progress == before.progress > 0


def test_periodic_outliers_only_delay_click():
    (click,) = find_clicks(insert_outliers(expand_segments((ON_LEFT, 3)), ON_RIGHT, period=10))
    assert click.name == "1"
    assert click.t_s < 1.3


def test_nystagmus_across_target_edge_clicks_only_fixated_target():
    points = [add_nystagmus(create_point(320, 200), index / FPS) for index in range(20 * FPS)]
    (click,) = find_clicks(points)
    assert click.name == "1"
    assert click.t_s < 4


@pytest.mark.parametrize("run_length", [1, 2, 3, 4, 5, 8])
def test_gaze_split_evenly_between_targets_never_clicks(run_length):
    assert find_clicks(([ON_LEFT] * run_length + [ON_RIGHT] * run_length) * 100) == []


def test_marginal_target_with_excursions_is_not_clicked():
    marginal_point = create_point(410, 200)  # its probability on the right target is 0.69
    assert find_clicks(insert_outliers(expand_segments((marginal_point, 9)), ON_LEFT, 10)) == []


def test_glance_at_other_target_restarts_dwell():
    assert find_clicks(expand_segments((ON_LEFT, 0.9), (ON_RIGHT, 0.2), (ON_LEFT, 0.9))) == []


def test_saccade_from_unfinished_dwell_adds_no_latency():
    (click,) = find_clicks(expand_segments((ON_LEFT, 0.8), (ON_RIGHT, 2)))
    assert click.name == "2"
    assert click.t_s == pytest.approx(1.8, abs=0.04)


def test_noise_after_click_does_not_accumulate_on_neighbour():
    noisy_fixation = expand_segments((ON_LEFT, 0.4), (ON_RIGHT, 0.1)) * 40
    clicks = find_clicks(expand_segments((ON_LEFT, 1.2)) + noisy_fixation)
    assert [click.name for click in clicks] == ["1"]
