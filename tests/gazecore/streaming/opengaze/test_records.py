import pytest

from gazecore.streaming.opengaze.records import RecordEncoder
from helpers.outputs import FPS, create_sample

HIGH_SIGMA_PX = 300.0  # above the default threshold


def encode_group(samples, group):
    encoder = RecordEncoder()
    return [encoder.encode_sample(sample, "")[group] for sample in samples]


@pytest.mark.parametrize("first_sigma", [30.0, HIGH_SIGMA_PX])
def test_fixation_follows_sample_confidence_above_default_threshold(profile, first_sigma):
    samples = [create_sample(profile, 0, sigma=first_sigma)]
    samples += [create_sample(profile, index, sigma=HIGH_SIGMA_PX) for index in range(1, 10)]
    records = encode_group(samples, "POG_FIX")
    assert {record["FPOGID"] for record in records} == {1}
    assert records[-1]["FPOGD"] == pytest.approx(9 / FPS)


def test_saccade_increments_fixation_id(profile):
    samples = [create_sample(profile, index, x=x) for index, x in enumerate([200, 200, 1500, 1500])]
    assert [record["FPOGID"] for record in encode_group(samples, "POG_FIX")] == [1, 1, 2, 2]


def test_rejected_sample_repeats_position_and_fixation(profile):
    samples = [create_sample(profile, x=480), create_sample(profile, 1, x=1500, is_confident=False)]
    accepted, rejected = encode_group(samples, "POG_FIX")
    assert accepted["FPOGX"] == 0.25
    assert accepted["FPOGV"] == 1
    assert rejected == {**accepted, "FPOGV": 0}
