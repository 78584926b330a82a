import pytest

from helpers.samples import VALIDATION_POINTS


@pytest.fixture(scope="session")
def validation_observations(tracker, user):
    return [tracker.observe(user.render_frame(position)) for position in VALIDATION_POINTS]
