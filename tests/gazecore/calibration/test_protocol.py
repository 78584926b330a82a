import numpy as np
import pytest

from gazecore.calibration import (
    CalibrationMethod,
    RecordingProtocol,
    StimulusType,
    create_calibration_stimuli,
    create_recording_stimuli,
    create_target_grid,
)


@pytest.mark.parametrize(
    ("enum_type", "expected"),
    [
        (CalibrationMethod, ["5 points", "9 points", "16 points", "smooth pursuit"]),
        (RecordingProtocol, ["random points", "grid", "pursuit"]),
        (StimulusType, ["look", "head movement", "pursuit", "attention"]),
    ],
)
def test_enum_values_match_stored_values(enum_type, expected):
    assert [member.value for member in enum_type] == expected


@pytest.mark.parametrize("side_count", [2, 3, 4])
def test_grid_positions_are_unique(side_count):
    assert len(set(create_target_grid(side_count))) == side_count**2


@pytest.mark.parametrize(
    ("method", "count"), list(zip(CalibrationMethod, (5, 9, 16, 1), strict=True))
)
def test_head_movement_adds_one_stimulus(method, count):
    assert len(create_calibration_stimuli(method, head_movement=True)) == count + 1
    assert len(create_calibration_stimuli(method)) == count


def test_recording_has_prompt_and_attention_checks_in_each_block():
    rng = np.random.default_rng(0)
    stimuli = create_recording_stimuli(RecordingProtocol.GRID, True, True, True, rng)
    assert sum(stimulus.prompt_duration_s > 0 for stimulus in stimuli) == 5
    assert sum(stimulus.arrow_direction is not None for stimulus in stimuli) == 10
