import numpy as np
import pytest

from gazetrain.data.datasets.renders import read_renders
from gazetrain.tasks.gate_check import find_gate_failures, measure_rejection_rates


@pytest.fixture(scope="module")
def subjects(shard_directory):
    return list(read_renders(shard_directory))


@pytest.fixture(scope="module")
def shipped_rates(tracker, subjects):
    return measure_rejection_rates(tracker.model, subjects[:8], np.random.default_rng(0))


def test_condition_without_frames_is_omitted(shipped_rates):
    assert shipped_rates.keys() == {"open", "covered", "behind sunglasses"}


@pytest.mark.parametrize(
    "condition",
    [
        "open",
        "covered",
        pytest.param(
            "behind sunglasses",
            marks=pytest.mark.xfail(reason="the model card lists this failure", strict=True),
        ),
    ],
)
def test_shipped_model_passes_gate_check(shipped_rates, condition):
    assert find_gate_failures({condition: shipped_rates[condition]}) == []


def test_gate_check_fails_if_eyes_labelled_closed_are_accepted(tracker, subjects):
    samples = subjects[0].samples.copy()
    samples["opening_mm"] = 0
    mislabelled_subject = subjects[0]._replace(samples=samples)
    rates = measure_rejection_rates(tracker.model, [mislabelled_subject], np.random.default_rng(0))
    (failure,) = find_gate_failures(rates)
    assert "the eyes are closed" in failure


def test_gate_check_fails_if_every_eye_is_rejected():
    failures = find_gate_failures({"open": 100.0, "closed": 100.0})
    assert failures == [
        "the gate rejects 100.0% of frames in which the eyes are open; the maximum is 75%"
    ]


def test_gate_check_fails_below_95_percent():
    (failure,) = find_gate_failures({"covered": 95.0, "behind sunglasses": 94.9})
    assert "behind sunglasses" in failure
