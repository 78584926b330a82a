import io
from dataclasses import replace

import pytest

from gazecore.calibration import ProfileMismatch
from gazedemo.cli.notices import NoticePrinter
from helpers.outputs import create_sample


def collect_notices(samples):
    stream = io.StringIO()
    printer = NoticePrinter(stream)
    for sample in samples:
        printer.report_sample(sample)
    return stream.getvalue().splitlines()


@pytest.mark.parametrize(
    "fields",
    [*({"mismatch": mismatch} for mismatch in ProfileMismatch), {"needs_recentring": True}],
)
def test_condition_is_reported_once_for_each_profile(profile, fields):
    normal = create_sample(profile)
    affected = replace(normal, **fields)
    recalibrated = replace(affected, profile=profile.with_metadata())
    assert collect_notices([normal]) == []
    assert len(collect_notices([affected, normal, affected])) == 1
    assert len(collect_notices([affected, recalibrated, recalibrated])) == 2
