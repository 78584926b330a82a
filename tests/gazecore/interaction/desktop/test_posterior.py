import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore import Target
from gazecore.interaction.desktop import CandidateKind
from gazecore.interaction.desktop.layout import create_toolbar
from gazecore.interaction.desktop.posterior import compute_posterior
from helpers.control_driver import SCREEN
from helpers.samples import create_point

CONTROLS = [Target("", 32 * (index % 55), 32 * (index // 55), 24, 24) for index in range(300)]


@given(st.builds(create_point, st.floats(-3e3, 5e3), st.floats(-3e3, 5e3), st.floats(1, 900)))
def test_posterior_sums_to_one_and_keeps_unlisted_candidate(point):
    candidates = compute_posterior(point, CONTROLS, create_toolbar(SCREEN), SCREEN)
    assert sum(candidate.probability for candidate in candidates) == pytest.approx(1)
    assert [candidate.kind for candidate in candidates].count(CandidateKind.UNLISTED) == 1


def test_larger_sigma_spreads_posterior():
    narrow, wide = (
        compute_posterior(create_point(332, 76, sigma_px), CONTROLS, (), SCREEN)[0]
        for sigma_px in (5, 40)
    )
    assert narrow.target.centre == (332, 76)
    assert narrow.probability > 0.95
    assert wide.probability < 0.2


def test_control_under_toolbar_is_no_candidate():
    toolbar = create_toolbar(SCREEN)
    covered_control = Target("close", 1880, 20, 24, 24)
    candidates = compute_posterior(create_point(1890, 30, 20), [covered_control], toolbar, SCREEN)
    assert covered_control not in [candidate.target for candidate in candidates]
    assert candidates[0].target == toolbar[0]
